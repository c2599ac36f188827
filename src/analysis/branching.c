#include "analysis/branching.h"

#include "base/random.h"
#include "layers/spiking/spiking.h"
#include "model/advance.h"

enum {
    USUAL_WARMUP = 100,
    LONGEST_USUAL_WINDOW = 20,
    MOST_TRIALS = 10000000,
    FIRST_ROUND = 2000,  // of trials; each later round takes three times as many as all before it
    MOST_ROUNDS = 4,
    MOST_STEPS = 1000000,
    HALVINGS = 80,
    TRIES = 64,        // to find a neuron that has not just fired
    FIRST_FITTED = 2,  // the law of a branching process holds only from a few spikes on
};
static const double critical_margin = 0.1;

// ---- Settings

static mere_status find_layer(const mere_model *model, size_t *index) {
    if (*index != MERE_ONLY_SPIKING_LAYER) {
        return mere_find_spiking(model, *index) ? MERE_OK : MERE_EINVAL;
    }
    size_t found = 0;
    for (size_t i = 0, count = mere_model_about(model).layer_count; i < count; i++) {
        if (mere_is_spiking(mere_model_find_layer(model, i))) {
            *index = i;
            found++;
        }
    }
    if (found == 0) {
        return mere_fail(MERE_EINVAL, "criticality is measured on spikes, and the model has no "
                                      "spiking layer");
    }
    return found == 1
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the model has %zu spiking layers: choose a layer", found);
}

// The steps from a spike to those that it causes. A filtered spike arrives over the synapse's time,
// and one that lifts a voltage brings the next spike forward by some part of the membrane's time.
static double generation_time(const mere_layer *layer) {
    const mere_spiking_options *given = layer->options;
    const mere_time_scales scales = mere_spiking_time_scales(layer);
    return fmax(fmax(scales.synapse, scales.membrane / 5), 1 / (double)given->micro_steps);
}

static size_t usual_window(const mere_layer *layer) {
    return (size_t)fmin(fmax(round(generation_time(layer)), 1), LONGEST_USUAL_WINDOW);
}

static mere_status check_count(const char *name, size_t value, size_t least, size_t most) {
    return value >= least && value <= most
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "\"%s\" must be from %zu to %zu, not %zu", name, least,
                           most, value);
}

mere_status mere_settle_criticality(const mere_model *model, const mere_series *series,
                                    const mere_criticality_options *given,
                                    mere_criticality_options *settled) {
    *settled = given ? *given : (mere_criticality_options){MERE_CRITICALITY_DEFAULTS};
    if (!model || !series->inputs) {
        return mere_fail(MERE_EINVAL, "the model or the inputs are NULL");
    }
    MERE_TRY(find_layer(model, &settled->layer));
    MERE_TRY(model->feedback ? mere_model_check_ready(model) : MERE_OK);
    if (settled->warmup == MERE_AUTO_WARMUP) {
        settled->warmup = mere_min(USUAL_WARMUP, series->rows / 5);
    }
    if (series->rows < 2 || settled->warmup > series->rows - 2) {
        return mere_fail(MERE_EINVAL,
                         "2 rows are needed after the warm-up of %zu, but there are "
                         "%zu in all",
                         settled->warmup, series->rows);
    }
    if (settled->window == 0) {
        settled->window = usual_window(mere_model_find_layer(model, settled->layer));
    }
    MERE_TRY(settled->trials == MERE_UNTIL_SETTLED
                 ? MERE_OK
                 : check_count("trials", settled->trials, 1, MOST_TRIALS));
    MERE_TRY(check_count("moves", settled->moves, 0, MERE_MOVE_GAIN));
    MERE_TRY(check_count("window", settled->window, 1, MOST_STEPS));
    return check_count("longest", settled->longest, 1, MOST_STEPS);
}

// ---- One avalanche

typedef struct {
    const mere_model *model;
    const mere_layer *layer;
    const mere_series *series;
    const mere_criticality_options *options;
    mere_state *running, *plain, *disturbed;
    mere_random random;
    bool follows;  // avalanches to their ends, as only the first round does

    double direct, direct_squares;        // sums of the spikes that differed within the window
    size_t surest_size, surest_duration;  // up to these, no avalanche is unfinished
} experiment;

// Steps both copies, and counts the spikes that differ, other than those of one neuron.
static mere_status step_both(const experiment *e, size_t row, size_t ignored, size_t *differing) {
    const mere_layer *layer = e->layer;
    MERE_TRY(mere_advance_row(e->model, &e->plain->memory, e->series, row % e->series->rows));
    MERE_TRY(mere_advance_row(e->model, &e->disturbed->memory, e->series, row % e->series->rows));
    const void *a = mere_spiking_counts(layer, &e->plain->memory);
    const void *b = mere_spiking_counts(layer, &e->disturbed->memory);
    *differing = 0;
    for (size_t i = 0; i < layer->neurons; i++) {
        const double gap = mere_real_get(layer->target, a, i) - mere_real_get(layer->target, b, i);
        *differing += i == ignored ? 0 : (size_t)fabs(gap);
    }
    return MERE_OK;
}

static mere_status follow(experiment *e, size_t row, size_t neuron,
                          mere_criticality_report *report) {
    const size_t window = e->options->window;
    const mere_spiking_options *given = e->layer->options;
    // such a neuron has yet to fire the added spike, which takes a micro step
    const bool pending = given->neuron == MERE_LIF_FIRE_FIRST;
    size_t differing = 0;
    if (pending && given->micro_steps == 1) {
        MERE_TRY(step_both(e, row++, neuron, &differing));
    }
    size_t size = 1;
    size_t duration = 1;
    double direct = 0;
    size_t step = 0;
    for (; step < mere_max(e->follows ? e->options->longest : 0, window) &&
           step + 1 < duration + window;
         step++) {
        MERE_TRY(step_both(e, row + step, pending && step == 0 ? neuron : SIZE_MAX, &differing));
        direct += step < window ? (double)differing : 0;
        size += differing;
        duration = differing ? step + 2 : duration;
    }
    e->direct += direct;
    e->direct_squares += direct * direct;
    report->trials++;
    if (!e->follows) {
        return MERE_OK;
    }
    if (step + 1 < duration + window) {
        report->unfinished++;
        e->surest_size = mere_min(e->surest_size, size - 1);
        e->surest_duration = mere_min(e->surest_duration, duration - 1);
    }
    report->sizes[report->avalanches] = size;
    report->durations[report->avalanches++] = duration;
    return MERE_OK;
}

// `row` is the next to be fed.
static mere_status disturb(experiment *e, size_t row, mere_criticality_report *report) {
    MERE_TRY(mere_state_copy(e->plain, e->running));
    MERE_TRY(mere_state_copy(e->disturbed, e->running));
    for (int i = 0; i < TRIES; i++) {
        const size_t neuron = mere_random_below(&e->random, e->layer->neurons);
        if (mere_spiking_add_spike(e->layer, &e->disturbed->memory, neuron)) {
            return follow(e, row, neuron, report);
        }
    }
    return MERE_OK;
}

// ---- The whole run

static mere_status drive(experiment *e, size_t trials, mere_criticality_report *report) {
    const mere_criticality_options *options = e->options;
    const size_t rows = e->series->rows - options->warmup;
    MERE_TRY(mere_reset(e->model, e->running));
    for (size_t row = 0; row < options->warmup; row++) {
        MERE_TRY(mere_advance_row(e->model, &e->running->memory, e->series, row));
    }
    double total = 0;
    double ancestors = 0;
    double descendants = 0;
    double before = 0;
    for (size_t t = 0, trial = 0; t < rows; t++) {
        const size_t row = options->warmup + t;
        MERE_TRY(mere_advance_row(e->model, &e->running->memory, e->series, row));
        const double now = mere_spiking_total(e->layer, &e->running->memory);
        total += now;
        ancestors += before;
        descendants += before > 0 ? now : 0;
        before = now;
        for (; trial * rows < (t + 1) * trials; trial++) {
            MERE_TRY(
                mere_report(options->progress, "adding spikes", (double)trial / (double)trials));
            MERE_TRY(disturb(e, row + 1, report));
        }
    }
    const mere_spiking_options *given = e->layer->options;
    report->input_strength = given->input_strength;
    report->firing_rate =
        total / ((double)rows * (double)given->micro_steps * (double)e->layer->neurons);
    report->activity_ratio = ancestors > 0 ? descendants / ancestors : NAN;
    return MERE_OK;
}

static size_t generations_in(const mere_layer *layer, size_t window) {
    const mere_spiking_options *given = layer->options;
    const bool starts_late = given->neuron == MERE_LIF_FIRE_FIRST && given->micro_steps > 1;
    const double steps = (double)window - (starts_late ? 1 / (double)given->micro_steps : 0);
    return (size_t)fmin(fmax(round(steps / generation_time(layer)), 1), MOST_STEPS);
}

// The r for which r + r^2 + ..., over so many generations, is `total`.
static double per_generation(double total, size_t generations) {
    if (generations == 1 || !(total > 0)) {
        return total;
    }
    double low = 0;
    double high = total;
    for (int i = 0; i < HALVINGS; i++) {
        const double r = (low + high) / 2;
        const double sum =
            r == 1 ? (double)generations : r * expm1((double)generations * log(r)) / (r - 1);
        *(sum < total ? &low : &high) = r;
    }
    return high;
}

// Three standard errors, since the trials are looked at several times.
int mere_side_of(double ratio, double error, double level) {
    return (ratio - 3 * error > level) - (ratio + 3 * error < level);
}

mere_regime mere_regime_of(const mere_criticality_report *report) {
    const int low =
        mere_side_of(report->perturbation_ratio, report->perturbation_error, 1 - critical_margin);
    const int high =
        mere_side_of(report->perturbation_ratio, report->perturbation_error, 1 + critical_margin);
    return report->trials == 0   ? MERE_SATURATED
           : low < 0             ? MERE_SUBCRITICAL
           : high > 0            ? MERE_SUPERCRITICAL
           : low > 0 && high < 0 ? MERE_CRITICAL
                                 : MERE_UNDECIDED;
}

static double direct_variance(const experiment *e, double count) {
    return count > 1 ? fmax(e->direct_squares - e->direct * e->direct / count, 0) / (count - 1)
                     : NAN;
}

static void estimate(const experiment *e, mere_criticality_report *report) {
    const size_t generations = generations_in(e->layer, e->options->window);
    const double count = (double)report->trials;
    const double mean = count > 0 ? e->direct / count : NAN;
    const double error = sqrt(direct_variance(e, count) / count);
    report->perturbation_ratio = per_generation(mean, generations);
    report->perturbation_error =
        per_generation(mean + error, generations) - report->perturbation_ratio;
    report->regime = mere_regime_of(report);
}

static size_t first_round(const mere_criticality_options *options) {
    return options->trials == MERE_UNTIL_SETTLED ? FIRST_ROUND : options->trials;
}

static mere_status take_trials(experiment *e, mere_stopping stopping,
                               mere_criticality_report *report) {
    const bool sequential = e->options->trials == MERE_UNTIL_SETTLED && stopping != MERE_ONE_ROUND;
    bool open = true;
    for (int round = 0; open && round < (sequential ? MOST_ROUNDS : 1); round++) {
        e->follows = round == 0;
        MERE_TRY(drive(e, round == 0 ? first_round(e->options) : 3 * report->trials, report));
        estimate(e, report);
        open = stopping == MERE_UNTIL_REGIME ? report->regime == MERE_UNDECIDED
                                             : report->perturbation_error > 0 &&
                                                   mere_side_of(report->perturbation_ratio,
                                                                report->perturbation_error, 1) == 0;
    }
    return MERE_OK;
}

// Whether far more avalanches went on than in a branching process with this ratio and variance.
// Near criticality, that survives n generations with chance 2 / (variance (1 + 1/r + ... +
// 1/r^(n-1))).
static bool avalanches_outlast(const experiment *e, const mere_criticality_report *report) {
    const size_t window = e->options->window;
    const double ratio = report->perturbation_ratio + 3 * report->perturbation_error;
    const double within = (double)generations_in(e->layer, window);
    const double generations = fmax(within * (double)e->options->longest / (double)window, 1);
    const double sum = ratio == 1 ? generations : (1 - pow(ratio, -generations)) / (1 - 1 / ratio);
    // a window of several generations adds up their variances, and those of their descendants
    const double variance =
        direct_variance(e, (double)report->trials) / (within * (within + 1) * (2 * within + 1) / 6);
    const double survival = ratio > 0 ? 2 / (variance * sum) : 0;
    const double count = (double)report->avalanches;
    const double slack = 0.05;  // real layers are finite, and their neurons differ
    return (double)report->unfinished > (2 * survival + slack) * count + 1.5 * sqrt(count);
}

static mere_status conclude(const experiment *e, mere_criticality_report *report) {
    if ((report->regime == MERE_SUBCRITICAL || report->regime == MERE_CRITICAL) &&
        avalanches_outlast(e, report)) {
        report->regime = MERE_UNDECIDED;
    }
    MERE_TRY(mere_fit_power_law(report->sizes, report->avalanches, FIRST_FITTED, e->surest_size,
                                &report->size_law));
    return mere_fit_power_law(report->durations, report->avalanches, FIRST_FITTED,
                              e->surest_duration, &report->duration_law);
}

mere_status mere_measure_branching(const mere_model *model, const mere_series *series,
                                   const mere_criticality_options *settled, mere_stopping stopping,
                                   mere_criticality_report *report) {
    experiment e = {.model = model,
                    .layer = mere_model_find_layer(model, settled->layer),
                    .series = series,
                    .options = settled,
                    .random = mere_random_from(settled->seed),
                    .surest_size = SIZE_MAX,
                    .surest_duration = SIZE_MAX};
    *report =
        (mere_criticality_report){.layer = settled->layer,
                                  .warmup = settled->warmup,
                                  .window = settled->window,
                                  .sizes = mere_alloc(first_round(settled), sizeof(size_t)),
                                  .durations = mere_alloc(first_round(settled), sizeof(size_t))};
    mere_status status = report->sizes && report->durations ? MERE_OK : MERE_ENOMEM;
    status = status == MERE_OK ? mere_state_new(model, &e.running) : status;
    status = status == MERE_OK ? mere_state_new(model, &e.plain) : status;
    status = status == MERE_OK ? mere_state_new(model, &e.disturbed) : status;
    status = status == MERE_OK ? take_trials(&e, stopping, report) : status;
    status = status == MERE_OK ? conclude(&e, report) : status;
    mere_state_free(e.running);
    mere_state_free(e.plain);
    mere_state_free(e.disturbed);
    return status;
}
