// Fits a ridge readout. Outputs whose targets are missing from the same rows are fitted together,
// in one pass over the data.
#include "evaluate/significance.h"
#include "linalg/span.h"
#include "readout/fast/downdate.h"
#include "readout/fast/mixed_precision.h"
#include "readout/gather.h"
#include "readout/penalty.h"
#include "readout/rollout.h"

#include <string.h>

// Past this, one fold is enough to pay for: each costs ten times the final solution.
enum { MOST_FEATURES_FOR_ALL_FOLDS = 1500 };

typedef struct {
    const mere_model *model;
    const mere_training *training;
    const mere_solution *solution;
    mere_regression regression;
    const mere_choices *choices;  // NULL if the penalty is given
    bool factored;
    bool *wants_rollouts;
    mere_folds folds;
    mere_gram_sums parts[MERE_MOST_FOLDS + 1];
} group;

// Leaves the sums of all rows in the first part.
static mere_status find_penalties(group *g) {
    if (!g->choices) {
        return MERE_OK;
    }
    MERE_TRY(mere_report(g->training->options.progress, "choosing the penalty", 0));
    return mere_penalty_by_folds(&g->regression, g->parts, g->folds.plan.folds, NULL, *g->choices);
}

static mere_status fit_from_sums(group *g) {
    MERE_TRY(
        mere_gram_sums_require(g->folds.plan.folds + 2, g->model->features, g->model->outputs));
    const mere_sorter sorter = mere_folds_sorter(&g->folds);
    const double given = g->solution->penalties->values[0];
    const mere_mixed_fit fit = {g->model,      g->training,    sorter,
                                g->folds.rows, &g->regression, given};
    if (!g->choices && !g->factored && mere_mixed_fit_pays(&fit)) {
        bool solved = false;
        MERE_TRY(mere_fit_mixed(&fit, g->solution, &solved));
        if (solved) {
            return MERE_OK;
        }
    }
    MERE_TRY(mere_gather_sums_as(g->model, g->training, sorter, g->factored, g->parts));
    MERE_TRY(find_penalties(g));
    return mere_solution_solve(g->solution, g->model, &g->regression, g->parts);
}

// ---- Fewer rows than features. The weights lie in the rows' span, and the penalty is the same in
// any orthonormal basis, so the same fit can be made on the rows' coordinates.

typedef struct {
    mere_span span;  // of the gathered rows
    mere_place *places;
    double *mean;
    double *coordinates;  // rows of one part, for the sums
    double *weights;
} dual;

// Measures the features from the last row, which leaves the span with no room for a constant.
static void find_mean(const dual *d, bool intercept) {
    const mere_span *span = &d->span;
    const double *last = span->vectors + (span->count - 1) * span->stride;
    for (size_t r = 0; intercept && r < span->count; r++) {
        double *row = span->vectors + r * span->stride;
        for (size_t j = 0; j < span->stride; j++) {
            d->mean[j] += row[j] / (double)span->count;
            row[j] -= j < span->length ? last[j] : 0;
        }
    }
}

static mere_status sum_coordinates(group *g, const dual *d, size_t part) {
    const mere_span *span = &d->span;
    mere_gram_sums *sums = &g->parts[part];
    MERE_TRY(mere_gram_sums_init_as(sums, span->count, g->model->outputs, g->factored));
    size_t count = 0;
    for (size_t r = 0; r < span->count; r++) {
        if (mere_part_of(&g->folds, d->places[r].series, d->places[r].row) == part) {
            double *row = d->coordinates + count++ * sums->width;
            mere_span_coordinates(span, r, row);
            memcpy(row + span->count, span->vectors + r * span->stride + span->length,
                   (1 + g->model->outputs) * sizeof *row);
        }
    }
    mere_gram_sums_add_rows(sums, count, d->coordinates);
    return MERE_OK;
}

static mere_status solve_dual(group *g, dual *d) {
    const size_t rows = d->span.count;
    const size_t features = d->span.length;
    MERE_TRY(mere_gather_rows(g->model, g->training, mere_folds_sorter(&g->folds),
                              &(mere_kept_rows){d->span.vectors, d->places, .shift = d->mean}));
    find_mean(d, g->regression.intercept);
    MERE_TRY(mere_span_init(&d->span));
    for (size_t part = 0; part <= g->folds.plan.folds; part++) {
        MERE_TRY(sum_coordinates(g, d, part));
    }
    MERE_TRY(find_penalties(g));
    MERE_TRY(mere_regression_solve(&g->regression, g->parts, g->solution->penalties->values,
                                   d->coordinates));
    for (size_t m = 0; m < g->regression.count; m++) {
        memcpy(d->weights + m * features, d->coordinates + m * rows, rows * sizeof *d->weights);
    }
    MERE_TRY(mere_span_expand(&d->span, g->regression.count, d->weights));
    mere_solution_set(g->solution, g->model, &g->regression, d->weights, d->mean);
    return MERE_OK;
}

static mere_status fit_from_rows(group *g) {
    const size_t rows = g->folds.rows;
    const size_t features = g->model->features;
    const size_t beside = 1 + g->model->outputs;
    const size_t width = features + beside;
    const double values =
        (double)rows * (double)(width + (g->folds.plan.folds + 3) * (rows + beside));
    MERE_TRY(mere_require_memory(values * sizeof(double), "the rows of a ridge fit"));
    dual d = {.span = {rows, features, width, mere_alloc(rows * width, sizeof(double)), NULL},
              .places = mere_alloc(rows, sizeof(mere_place)),
              .mean = mere_alloc(width, sizeof(double)),
              .coordinates = mere_alloc(rows * (rows + beside), sizeof(double)),
              .weights = mere_alloc(g->regression.count * features, sizeof(double))};
    const bool made = d.span.vectors && d.places && d.mean && d.coordinates && d.weights;
    const mere_status status = made ? solve_dual(g, &d) : MERE_ENOMEM;
    mere_span_release(&d.span);
    free(d.span.vectors);
    free(d.places);
    free(d.mean);
    free(d.coordinates);
    free(d.weights);
    return status;
}

// ---- Groups

static mere_status divide_rows(group *g) {
    const size_t *output = g->regression.outputs;
    MERE_TRY(mere_ridge_folds(&g->folds, g->training, g->model->outputs, output, 0));
    if (g->folds.rows == 0) {
        return mere_refuse_empty_target(*output);
    }
    if (!g->choices) {
        return MERE_OK;
    }
    // fits that are to be compared need the same folds
    const bool large = !g->training->validation &&
                       mere_min(g->folds.rows, g->model->features) > MOST_FEATURES_FOR_ALL_FOLDS;
    free(g->folds.borders);
    return mere_ridge_folds(&g->folds, g->training, g->model->outputs, output,
                            large ? 1 : MERE_MOST_FOLDS);
}

// Whether validation wanted the least penalties that the Gram matrix can carry, for a target that
// is nearly free of noise. Fits that are only to be compared are not worth a second pass, and a
// layer that must see each row once cannot have one.
static bool wants_more_digits(const group *g) {
    if (g->factored || !g->choices || g->training->validation || g->model->in_order ||
        !mere_may_go_orthogonal(g->model)) {
        return false;
    }
    const double least_share = 2e-13;  // of the trace: the last four penalties of the path
    const double clean_error = 1e-8;   // in NRMSE squared
    double trace = 0;
    bool wanted = false;
    const bool sound = mere_checked_trace(g->parts, &g->regression, &trace) == MERE_OK;
    for (size_t m = 0; sound && m < g->regression.count; m++) {
        const size_t output = g->regression.outputs[m];
        const double error = mere_typical_error(g->choices->errors[output]);
        wanted |= g->choices->penalties[output] < least_share * trace && error < clean_error;
    }
    return wanted;
}

static mere_status fit_divided(group *g, bool *again) {
    const mere_status status =
        g->folds.rows < g->model->features ? fit_from_rows(g) : fit_from_sums(g);
    const bool wanted = status == MERE_OK && wants_more_digits(g);
    // in a closed loop, a better step can be a worse forecast
    *again = wanted && !mere_training_loops(g->model, g->training);
    *g->wants_rollouts |= wanted && !*again;
    for (size_t part = 0; part < MERE_LENGTH(g->parts); part++) {
        mere_gram_sums_release(&g->parts[part]);
    }
    return status;
}

static mere_status fit_group(group g) {
    g.factored = mere_starts_orthogonal(g.model);
    mere_status status = divide_rows(&g);
    for (bool again = true; status == MERE_OK && again; g.factored = true) {
        status = fit_divided(&g, &again);
    }
    free(g.folds.borders);
    return status;
}

// Moves the outputs that are missing from the same rows as the first to the front, and counts them.
static size_t take_alike(const mere_training *training, size_t width, size_t *outputs,
                         size_t count) {
    for (size_t s = 0; s < training->count && count > 1; s++) {
        for (size_t row = mere_training_first(training, s);
             row < training->series[s].rows && count > 1; row++) {
            const double *targets = mere_training_targets(training, width, s, row);
            const bool missing = isnan(targets[outputs[0]]);
            for (size_t m = count - 1; m > 0; m--) {
                if ((bool)isnan(targets[outputs[m]]) != missing) {
                    const size_t other = outputs[m];
                    outputs[m] = outputs[--count];
                    outputs[count] = other;
                }
            }
        }
    }
    return count;
}

typedef struct {
    const mere_model *model;
    const mere_training *training;
    mere_solution solution;
    mere_output_group *groups;
    size_t count;
    bool wants_rollouts;
} grouped_fit;

static void find_groups(grouped_fit *f, size_t *outputs) {
    const mere_model *model = f->model;
    const bool intercept = ((const mere_ridge_options *)model->readout->options)->intercept;
    for (size_t m = 0; m < model->outputs; m++) {
        outputs[m] = m;
    }
    for (size_t done = 0, count = 0; done < model->outputs; done += count) {
        count = take_alike(f->training, model->outputs, outputs + done, model->outputs - done);
        f->groups[f->count++].regression =
            (mere_regression){outputs + done, count, intercept, model->output_scaling != NULL};
    }
}

static mere_status solve_groups(grouped_fit *f, const mere_choices *choices) {
    const size_t outputs = f->model->outputs;
    if (!mere_starts_orthogonal(f->model)) {
        MERE_TRY(mere_solve_around_gaps(f->model, f->training, choices, f->groups, f->count,
                                        &f->solution));
    }
    for (const mere_output_group *one = f->groups; one < f->groups + f->count; one++) {
        const group g = {f->model,        f->training,        &f->solution,
                         one->regression, .choices = choices, .wants_rollouts = &f->wants_rollouts};
        MERE_TRY(one->solved ? MERE_OK : fit_group(g));
    }
    for (size_t m = 0; choices && f->training->validation && m < outputs; m++) {
        for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
            f->training->validation[fold] += choices->errors[m][fold] / (double)outputs;
        }
    }
    return MERE_OK;
}

mere_status mere_train_ridge(mere_model *model, const mere_training *training) {
    const bool chooses = !mere_spec_has(model->readout->spec, "penalty");
    if (chooses && mere_starts_orthogonal(model) && mere_can_roll_out(model, training)) {
        return mere_fit_by_rollouts(model, training, INFINITY, &(mere_rollout_choice){0});
    }
    size_t *outputs = mere_alloc(model->outputs, sizeof *outputs);
    grouped_fit f = {model, training, .groups = mere_alloc(model->outputs, sizeof *f.groups)};
    mere_choices choices = {.errors = mere_alloc(model->outputs, sizeof *choices.errors)};
    mere_status status = outputs && f.groups && choices.errors
                             ? mere_solution_init(&f.solution, model)
                             : MERE_ENOMEM;
    if (status == MERE_OK) {
        find_groups(&f, outputs);
        choices.penalties = f.solution.penalties->values;
        status = solve_groups(&f, chooses ? &choices : NULL);
    }
    status = status == MERE_OK ? mere_solution_install(&f.solution, model) : status;
    mere_solution_release(&f.solution);
    free(choices.errors);
    free(f.groups);
    free(outputs);
    MERE_TRY(status);
    if (f.wants_rollouts && mere_can_roll_out(model, training)) {
        return mere_refit_by_rollouts(model, training);
    }
    return chooses && model->feedback ? mere_penalty_by_free_run(model, training) : MERE_OK;
}
