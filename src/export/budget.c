// The search for the best model within a budget of memory.
#include "classify/small.h"
#include "data/examples.h"
#include "evaluate/score.h"
#include "export/export.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_TRIES = 7,
    GLANCE = 8,
    MOST_COMPACT = 64,   // neurons, beyond which fine-tuning is slow
    SIZING_SAMPLE = 100  // sequences are enough to learn a model's size
};

// So much of the budget is as good as all of it, and so much accuracy leaves nothing to gain.
static const double full = 0.96;
static const double near_perfect = 0.99;

typedef struct {
    const mere_model *model;
    const mere_memory_budget *budget;
} search;

typedef struct {
    mere_model *model;  // NULL if there is none
    size_t neurons;
    double usage;  // the greatest share that it takes of any limit
    mere_export_report report;
} candidate;

// Makes a model of so many neurons from the data.
typedef mere_status maker(const search *s, const mere_data *data, size_t neurons,
                          mere_model **made);

// What rounding does to a neuron, as mere_shrink_options counts it.
static const double roundings[] = {[MERE_I16] = 1e-3, [MERE_I8] = 1e-2};

static mere_status shrunk(const search *s, const mere_data *data, size_t neurons,
                          mere_model **made) {
    const mere_shrink_options options = {
        MERE_SHRINK_DEFAULTS,    .neurons = neurons,
        .seed = s->budget->seed, .progress = s->budget->progress,
        .force = true,           .rounding = roundings[s->budget->precision]};
    return mere_task_shrink(s->model, data, &options, made, NULL);
}

// Takes a description, and fits it for the same task as the search's model.
static mere_status fit_anew(const search *s, const mere_data *data, mere_spec *network,
                            mere_model **made) {
    const mere_task_options *task = mere_model_task(s->model);
    const mere_task_settings settings = {
        .test_fraction = mere_was_fitted_to(s->model, data) ? task->test_fraction : 0,
        .description = network,
        .seed = s->budget->seed,
        .has_seed = true,
        .input_names = task->input_names,
        .missing = task->missing,
        .progress = s->budget->progress};
    mere_data sequences = *data;
    sequences.sample_rate = mere_sample_rate(s->model);
    mere_status status = mere_spec_check(network);
    status = status == MERE_OK ? mere_task_fit(&sequences, &settings, made, NULL) : status;
    mere_spec_free(network);
    MERE_TRY(status);
    ((mere_task_options *)mere_model_task(*made))->label_type = task->label_type;
    return MERE_OK;
}

static mere_status compact(const search *s, const mere_data *data, size_t neurons,
                           mere_model **made) {
    return fit_anew(s, data, mere_compact_reservoir(neurons, data->inputs), made);
}

static mere_status tuned(const search *s, const mere_data *data, size_t neurons,
                         mere_model **made) {
    const mere_finetune_options options = {MERE_FINETUNE_DEFAULTS, .seed = s->budget->seed,
                                           .progress = s->budget->progress, .force = true};
    MERE_TRY(compact(s, data, neurons, made));
    return mere_task_finetune(*made, data, &options, NULL);
}

static double share(size_t bytes, size_t limit) {
    return limit ? (double)bytes / (double)limit : 0;
}

static mere_status weigh(const search *s, const mere_model *model, const mere_data *data,
                         candidate *weighed) {
    const mere_memory_budget *budget = s->budget;
    const mere_export_options options = {
        budget->precision,         true, data, .progress = budget->progress, .force = true,
        .arduino = budget->arduino};
    mere_exported code;
    weighed->report = (mere_export_report){0};
    const mere_status status = mere_export_code(model, &options, &code, &weighed->report);
    mere_exported_release(&code);
    const mere_footprint *taken = &weighed->report.footprint;
    weighed->usage = fmax(fmax(share(taken->flash_bytes, budget->flash_bytes),
                               share(taken->ram_bytes, budget->ram_bytes)),
                          share(taken->weight_bytes, budget->weight_bytes));
    return status;
}

static void release(candidate *c) {
    mere_model_free(c->model);
    c->model = NULL;
}

static mere_status try_size(const search *s, maker *make, const mere_data *data, size_t neurons,
                            candidate *made) {
    *made = (candidate){.neurons = neurons};
    mere_status status = make(s, data, neurons, &made->model);
    status = status == MERE_OK ? weigh(s, made->model, data, made) : status;
    if (status != MERE_OK) {
        release(made);
    }
    return status;
}

// Finds about the largest size that fits, from `first` on and below `limit`. Bytes grow about as a
// power of the size, which two tries reveal. If none fits, *best has only the least usage.
static mere_status find_size(const search *s, maker *make, const mere_data *data, size_t first,
                             size_t limit, candidate *best) {
    *best = (candidate){.usage = INFINITY};
    size_t low = 0;
    candidate before = {0};
    for (size_t tries = 0, size = first; low + 1 < limit && (tries < MOST_TRIES || !best->model);
         tries++) {
        candidate now;
        size = mere_min(mere_max(size, low + 1), limit - 1);
        MERE_TRY(try_size(s, make, data, size, &now));
        const double power =
            tries == 0 ? 1
                       : log(now.usage / before.usage) / log((double)size / (double)before.neurons);
        before = now;
        if (now.usage <= 1) {
            release(best);
            *best = now;
            low = size;
        } else {
            best->usage = best->model ? best->usage : fmin(best->usage, now.usage);
            release(&now);
            limit = size;
        }
        if (best->model && best->usage > full && size > MOST_COMPACT) {
            break;
        }
        size = (size_t)fmin((double)size * pow(before.usage, -1 / fmin(fmax(power, 0.3), 2)), 1e9);
    }
    return MERE_OK;
}

// ---- Classifiers, for which three kinds of model compete

typedef struct {
    mere_data fitted, held;  // the training sequences, less a fifth, and that fifth
    mere_series *series;
    const char **labels;
} holdout;

static int in_data_order(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

// Holds the last fifth of each class. Neighbours in a file are often overlapping windows of one
// recording, and a random fifth would favour the model that best remembers those.
static void deal(const mere_data *data, const mere_examples *examples, size_t count,
                 size_t *members, holdout *h) {
    size_t fitted = 0;
    size_t held = count;
    for (size_t own = 0; own <= examples->outputs; own++) {
        size_t found = 0;
        for (size_t k = 0; k < count; k++) {
            members[found] = examples->indices[k];
            found += mere_example_class(examples, k) == own;
        }
        qsort(members, found, sizeof *members, in_data_order);
        for (size_t k = 0; k < found; k++) {
            const size_t place = k < found - (found + 3) / 5 ? fitted++ : --held;
            h->series[place] = data->series[members[k]];
            h->labels[place] = data->labels[members[k]];
        }
    }
    h->fitted = (mere_data){h->series, fitted, data->inputs, .labels = h->labels};
    h->held = (mere_data){h->series + held, count - held, data->inputs, .labels = h->labels + held};
}

// Some sequences of each class, which are enough to learn a model's size.
static mere_data sizing_sample(const holdout *h) {
    return h->held.count >= SIZING_SAMPLE ? h->held : h->fitted;
}

static mere_status hold_out(const search *s, const mere_data *data, holdout *h) {
    mere_examples examples;
    mere_status status = mere_examples_for(&examples, s->model, data);
    const size_t count = status == MERE_OK && examples.scored == MERE_SCORED_HELD_OUT
                             ? examples.training
                             : data->count;
    h->series = status == MERE_OK ? mere_alloc(count, sizeof *h->series) : NULL;
    h->labels = h->series ? mere_alloc(count, sizeof *h->labels) : NULL;
    size_t *members = h->labels ? mere_alloc(count + 1, sizeof *members) : NULL;
    status = status == MERE_OK && !members ? MERE_ENOMEM : status;
    if (status == MERE_OK) {
        deal(data, &examples, count, members, h);
    }
    free(members);
    mere_examples_release(&examples);
    return status;
}

static mere_status validate(const search *s, maker *make, const holdout *h, size_t neurons,
                            double *accuracy) {
    mere_model *model = NULL;
    mere_task_report report;
    mere_status status = make(s, &h->fitted, neurons, &model);
    status =
        status == MERE_OK ? mere_task_score(model, &h->held, s->budget->progress, &report) : status;
    *accuracy = status == MERE_OK ? report.test.accuracy : 0;
    mere_model_free(model);
    return status;
}

// That of a shrunk model's own readout, by leave-one-out.
static double own_accuracy(const candidate *c) {
    return c->model ? mere_model_task(c->model)->validation : 0;
}

// Replaces the best so far by the best few of a bank's filters, if those are more accurate. *source
// is then the bank.
static mere_status try_filters(const search *among, const mere_data *data, candidate *best,
                               search *source) {
    // a short filter takes about a third of the bytes of the automatic model's
    const size_t first = best->model ? 3 * best->neurons : 8;
    const size_t limit = mere_model_about(among->model).neurons;
    candidate challenger;
    const mere_status status = find_size(among, shrunk, data, first, limit, &challenger);
    if (best->model ? own_accuracy(&challenger) > own_accuracy(best)
                    : challenger.usage < best->usage) {
        const candidate beaten = *best;
        *best = challenger;
        challenger = beaten;
        *source = *among;
    }
    release(&challenger);
    // shrinking refuses too few sequences, which may still do for a reservoir
    return status == MERE_EINVAL ? MERE_OK : status;
}

// Replaces it by a fine-tuned reservoir, if that does better on the held sequences than `to_beat`.
static mere_status try_reservoir(const search *s, const mere_data *data, const holdout *h,
                                 candidate *best, double to_beat) {
    const mere_data sample = sizing_sample(h);
    candidate challenger;
    const mere_status status = find_size(s, compact, &sample, 16, MOST_COMPACT + 1, &challenger);
    release(&challenger);
    MERE_TRY(status);
    best->usage = best->model ? best->usage : fmin(best->usage, challenger.usage);
    // A draw goes to the filters, since one fine-tuning says little of the next. But a chip's time
    // and battery are scarce too, so it goes to a reservoir that saves a quarter of the work.
    if (best->model) {
        const bool saves = 4 * challenger.report.footprint.multiply_adds <=
                           3 * best->report.footprint.multiply_adds;
        to_beat += (saves ? -1 : 1) * sqrt(to_beat * (1 - to_beat) / (double)h->held.count);
    }
    double accuracy = 1;
    MERE_TRY(best->model && challenger.neurons
                 ? validate(s, tuned, h, challenger.neurons, &accuracy)
                 : MERE_OK);
    for (size_t size = challenger.neurons; size > 0 && accuracy > to_beat; size--) {
        MERE_TRY(try_size(s, tuned, data, size, &challenger));
        if (challenger.usage <= 1) {
            release(best);
            *best = challenger;
            break;
        }
        release(&challenger);
    }
    return MERE_OK;
}

// A shrunk model's own accuracy is flattered by the choice of its features, so against a reservoir
// it is validated anew.
static mere_status meet_reservoir(const search *s, const search *source, const mere_data *data,
                                  candidate *best) {
    holdout h = {0};
    mere_status status = hold_out(s, data, &h);
    // where no class can spare a sequence, nothing could show that a reservoir is better
    double to_beat = best->model ? 1 : 0;
    if (status == MERE_OK && best->model && h.held.count > 0) {
        status = validate(source, shrunk, &h, best->neurons, &to_beat);
    }
    if (status == MERE_OK && to_beat < near_perfect) {
        status = try_reservoir(s, data, &h, best, to_beat);
    }
    free(h.series);
    free(h.labels);
    return status;
}

static mere_status challenge(const search *s, const mere_data *data, candidate *best) {
    mere_model *bank = NULL;
    search source = *s;
    mere_status status = MERE_OK;
    if (own_accuracy(best) < near_perfect) {
        status = fit_anew(s, data, mere_short_filters(mere_model_task(s->model)->steps), &bank);
        status = status == MERE_OK ? try_filters(&(search){bank, s->budget}, data, best, &source)
                                   : status;
    }
    status = status == MERE_OK ? meet_reservoir(s, &source, data, best) : status;
    mere_model_free(bank);
    return status;
}

// ---- The call

// A large model's code is slow to run, so a few sequences first show whether it could fit.
static mere_status weigh_whole(const search *s, const mere_data *data, candidate *whole) {
    mere_data few = *data;
    few.count = mere_has_answers(data) ? mere_min(data->count, GLANCE) : data->count;
    MERE_TRY(weigh(s, s->model, &few, whole));
    if (few.count == data->count) {
        return MERE_OK;
    }
    if (whole->usage <= 1) {
        return weigh(s, s->model, data, whole);
    }
    mere_task_report report;
    MERE_TRY(mere_task_score(s->model, data, s->budget->progress, &report));
    whole->report.original = report.test;
    return MERE_OK;
}

static mere_status find_best(const search *s, const mere_data *data, candidate *best,
                             mere_score *original) {
    const size_t neurons = mere_model_about(s->model).neurons;
    candidate whole = {.neurons = neurons};
    MERE_TRY(weigh_whole(s, data, &whole));
    *original = whole.report.original;
    if (whole.usage <= 1) {
        *best = whole;
        return mere_model_copy(s->model, &best->model);
    }
    mere_status status =
        find_size(s, shrunk, data, (size_t)(0.8 * (double)neurons / whole.usage), neurons, best);
    // shrinking refuses to go below a model's least size
    status = status == MERE_EINVAL && (data->labels || isfinite(best->usage)) ? MERE_OK : status;
    best->usage = best->model ? best->usage : fmin(best->usage, whole.usage);
    return status == MERE_OK && data->labels ? challenge(s, data, best) : status;
}

mere_status mere_shrink_to_fit(const mere_model *model, const mere_data *data,
                               const mere_memory_budget *budget, mere_model **small,
                               mere_export_report *report) {
    *small = NULL;
    if (!model || !data || !budget ||
        !(budget->flash_bytes || budget->ram_bytes || budget->weight_bytes)) {
        return mere_fail(MERE_EINVAL,
                         "a model, data and a limit on flash, RAM or weights are needed");
    }
    candidate best = {0};
    mere_score original = MERE_NO_SCORE;
    mere_status status = find_best(&(search){model, budget}, data, &best, &original);
    if (status == MERE_OK && !best.model) {
        status = mere_fail(MERE_EINVAL,
                           "no model fits the budget: the smallest takes %.3g times as much",
                           best.usage);
    }
    if (status != MERE_OK) {
        release(&best);
        return status;
    }
    const bool classifies = !isnan(original.accuracy);
    const mere_score after = best.report.exported;
    snprintf(best.report.summary, sizeof best.report.summary,
             "From %zu neurons to %zu. On %zu %s, the exported code has %s %.3g, and the original "
             "%.3g.%s",
             mere_model_about(model).neurons, mere_model_about(best.model).neurons, after.rows,
             mere_takes_sequences(model) ? "sequences" : "rows", classifies ? "accuracy" : "NRMSE",
             classifies ? after.accuracy : after.nrmse,
             classifies ? original.accuracy : original.nrmse,
             best.report.worse ? " Rounding costs so much that export will need force." : "");
    best.report.original = original;
    if (report) {
        *report = best.report;
    }
    *small = best.model;
    return MERE_OK;
}
