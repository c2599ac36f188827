// The search for the best model within a budget of memory.
#include "data/examples.h"
#include "evaluate/score.h"
#include "export/export.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_TRIES = 7,
    GLANCE = 8,
    MOST_COMPACT = 64,   // neurons, beyond which fine-tuning a dense reservoir is slow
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

// A dense reservoir with slow and fast neurons, whose mean state is read out.
static mere_status compact(const search *s, const mere_data *data, size_t neurons,
                           mere_model **made) {
    const mere_task_options *task = mere_model_task(s->model);
    mere_spec *cell =
        mere_esn(neurons, .weights = mere_sparse(.radius = 0.9, .density = 1),
                 .input_weights = mere_uniform(1.2 / sqrt(fmin((double)data->inputs, 24))),
                 .leak = mere_log_uniform(.low = 0.05, .high = 1));
    mere_spec *network = mere_network(mere_list(cell, mere_pool(), mere_ridge()));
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

// ---- Classifiers, for which two kinds of model compete

typedef struct {
    mere_data fitted, held;  // the training sequences, less a fifth, and that fifth
    mere_series *series;
    const char **labels;
} holdout;

static mere_status hold_out(const search *s, const mere_data *data, holdout *h) {
    mere_examples examples;
    const mere_status status = mere_examples_for(&examples, s->model, data);
    const size_t count = status == MERE_OK && examples.scored == MERE_SCORED_HELD_OUT
                             ? examples.training
                             : data->count;
    h->series = status == MERE_OK ? mere_alloc(count, sizeof *h->series) : NULL;
    h->labels = h->series ? mere_alloc(count, sizeof *h->labels) : NULL;
    for (size_t k = 0; h->labels && k < count; k++) {
        h->series[k] = data->series[examples.indices[k]];
        h->labels[k] = data->labels[examples.indices[k]];
    }
    mere_examples_release(&examples);
    MERE_TRY(status == MERE_OK && !h->labels ? MERE_ENOMEM : status);
    h->fitted = h->held =
        (mere_data){h->series, count - count / 5, data->inputs, .labels = h->labels};
    h->held.series += h->fitted.count;
    h->held.labels += h->fitted.count;
    h->held.count = count / 5;
    return MERE_OK;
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

// Replaces the best so far by a fine-tuned reservoir, if that validates better.
static mere_status challenge(const search *s, const mere_data *data, const holdout *h,
                             candidate *best) {
    double to_beat = 0;
    MERE_TRY(best->model ? validate(s, shrunk, h, best->neurons, &to_beat) : MERE_OK);
    if (to_beat >= near_perfect) {
        return MERE_OK;
    }
    mere_data sample = h->fitted;
    sample.count = mere_min(sample.count, SIZING_SAMPLE + 4 * s->model->outputs);
    candidate challenger;
    const mere_status status = find_size(s, compact, &sample, 16, MOST_COMPACT + 1, &challenger);
    release(&challenger);
    MERE_TRY(status);
    best->usage = best->model ? best->usage : fmin(best->usage, challenger.usage);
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
    if (status == MERE_OK && data->labels) {
        holdout h = {0};
        status = hold_out(s, data, &h);
        status = status == MERE_OK ? challenge(s, data, &h, best) : status;
        free(h.series);
        free(h.labels);
    }
    return status;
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
