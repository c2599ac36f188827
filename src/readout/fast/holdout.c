#include "readout/fast/holdout.h"

#include "evaluate/significance.h"
#include "layers/readouts/ridge.h"
#include "linalg/dense.h"
#include "readout/gather.h"
#include "readout/penalty.h"
#include "readout/solutions.h"

#include <string.h>

enum { BATCH_ROWS = 128 };

bool mere_suits_holdout(const mere_model *model) {
    return model->readout && model->readout->ops == &mere_ridge_ops && !model->feedback &&
           !mere_spec_has(model->readout->spec, "penalty");
}

typedef struct {
    mere_model *model;
    const mere_training *training;
    const mere_thinned_fit *plan;
    mere_folds folds;
    mere_series *series;  // the part of each that a pass runs
    mere_state *border;   // where a lone series' folds begin; NULL if there are several
    double share;         // of the rows before the folds, that is fitted

    mere_regression regression;
    mere_gram_sums sums;
    mere_solution solution;
    double penalties[MERE_PENALTIES];
    double *weights, *biases;  // a solution for each penalty
    double *predictions;
    double errors[MERE_PENALTIES][MERE_MOST_FOLDS], scored;
    double worth[MERE_MOST_SAMPLED_COLUMNS];
} holdout;

static size_t border_of(const holdout *h, size_t series) {
    return h->folds.borders[series * MERE_MOST_FOLDS];
}

static size_t fitted_part(const void *context, size_t series, size_t row) {
    const holdout *h = context;
    return mere_even_place(row + series) < h->share &&
                   mere_targets_known(&h->plan->scored, &h->series[series], row)
               ? 0
               : MERE_NO_PART;
}

static mere_status gather(holdout *h) {
    mere_training early = *h->training;
    for (size_t s = 0; s < early.count; s++) {
        h->series[s] = early.series[s];
        h->series[s].rows = border_of(h, s);
    }
    early.series = h->series;
    early.end = h->border;
    const size_t complete = mere_targets_complete(&h->plan->scored, h->series, early.count);
    h->share = (double)h->plan->fitted_rows / fmax((double)complete, 1);
    MERE_TRY(mere_gather_sums(h->model, &early, (mere_sorter){fitted_part, h, 1}, &h->sums));
    return mere_gram_sums_rows(&h->sums) > 1
               ? MERE_OK
               : mere_fail(MERE_ENUMERIC, "no rows before the validation have all their targets");
}

static mere_status solve_path(holdout *h) {
    const size_t count = h->regression.count;
    const double trace = mere_penalty_scales(&h->regression, &h->sums, 1, (double)count, h->worth);
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        h->penalties[k] = mere_penalty_at(trace, k);
    }
    mere_equations equations;
    mere_status status = mere_equations_init(&equations, &h->sums, &h->regression);
    if (status == MERE_OK) {
        status = mere_solve_path(h->model->features, equations.gram, count, equations.cross,
                                 MERE_PENALTIES, h->penalties, h->weights);
    }
    mere_equations_release(&equations);
    return status;
}

// Leaves the solutions as the readout would hold them.
static mere_status solve(holdout *h) {
    const size_t count = h->regression.count;
    const size_t features = h->model->features;
    MERE_TRY(solve_path(h));
    double *mean = h->predictions;
    mere_gram_sums_mean(&h->sums, mean);
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        double *weights = h->weights + k * count * features;
        mere_solution_set(&h->solution, h->model, &h->regression, weights, mean);
        for (size_t c = 0; c < count; c++) {
            const size_t output = h->regression.outputs[c];
            memcpy(weights + c * features, h->solution.weights->values + output * features,
                   features * sizeof *weights);
            h->biases[k * count + c] = h->solution.bias->values[output];
        }
    }
    return MERE_OK;
}

static void score_row(holdout *h, size_t series, size_t row, const double *predictions) {
    const size_t part = mere_part_of(&h->folds, series, row);
    if (part == 0 || !mere_targets_known(&h->plan->scored, &h->training->series[series], row)) {
        return;
    }
    const size_t outputs = h->model->outputs;
    const size_t count = h->regression.count;
    const double *scaling = h->model->output_scaling;
    const double *limits = mere_ridge_limits(h->model->readout);
    for (size_t c = 0; c < count; c++) {
        const size_t m = h->regression.outputs[c];
        const double raw = mere_training_targets(h->training, outputs, series, row)[m];
        const double target = scaling ? (raw - scaling[m]) / scaling[outputs + m] : raw;
        const double low = limits ? limits[m] : -INFINITY;
        const double high = limits ? limits[outputs + m] : INFINITY;
        for (size_t k = 0; k < MERE_PENALTIES; k++) {
            const double value = predictions[k * count + c] + h->biases[k * count + c];
            const double error = (value < low ? low : value > high ? high : value) - target;
            h->errors[k][part - 1] += h->worth[c] * error * error;
        }
    }
    h->scored++;
}

static mere_status score_rows(void *context, const mere_row *rows, size_t count) {
    holdout *h = context;
    const size_t features = h->model->features;
    const size_t width = MERE_PENALTIES * h->regression.count;
    const size_t offset = h->border ? border_of(h, 0) : 0;
    for (size_t run = 0; count > 0; rows += run, count -= run) {
        for (run = 1; run < mere_min(count, BATCH_ROWS) &&
                      rows[run].values == rows->values + run * features;) {
            run++;
        }
        mere_dense_product(MERE_A_BT, run, width, features, rows->values, h->weights,
                           h->predictions);
        for (size_t r = 0; r < run; r++) {
            score_row(h, rows[r].series, offset + rows[r].row, h->predictions + r * width);
        }
    }
    return MERE_OK;
}

static void forget_scores(void *context) {
    holdout *h = context;
    memset(h->errors, 0, sizeof h->errors);
    h->scored = 0;
}

static mere_status score(holdout *h) {
    mere_stream stream = mere_training_stream(h->training);
    stream.series = h->series;
    stream.training = false;
    stream.consumer = (mere_consumer){score_rows, forget_scores, h, BATCH_ROWS};
    for (size_t s = 0; s < stream.count; s++) {
        h->series[s] = h->training->series[s];
        h->series[s].rows *= border_of(h, s) < h->series[s].rows;
    }
    if (h->border && h->series->rows > 0) {
        h->series->inputs += border_of(h, 0) * h->model->inputs;
        h->series->rows -= border_of(h, 0);
        stream.start = h->border;
        stream.skip = 0;
    }
    return mere_stream_run(h->model, &stream);
}

// An output that is not scored counts as its mean where it is missing.
static mere_status install(const holdout *h, double penalty) {
    mere_regression each = h->regression;
    size_t *outputs = mere_alloc(h->model->outputs, sizeof *outputs);
    if (!outputs) {
        return MERE_ENOMEM;
    }
    for (each.count = 0; each.count < h->model->outputs; each.count++) {
        outputs[each.count] = each.count;
        h->solution.penalties->values[each.count] = penalty;
    }
    each.outputs = outputs;
    const mere_status status = mere_solution_solve(&h->solution, h->model, &each, &h->sums);
    free(outputs);
    return status == MERE_OK ? mere_solution_install(&h->solution, h->model) : status;
}

static mere_status take_best(holdout *h) {
    double errors[MERE_PENALTIES];
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        const double error = mere_typical_error(h->errors[k]);
        errors[k] = isnan(error + h->penalties[k]) ? INFINITY : error;
    }
    const size_t best = mere_best_penalty(errors, MERE_PENALTIES);
    if (isinf(errors[best])) {
        return mere_fail(MERE_ENUMERIC, "no penalty gives a finite error");
    }
    for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
        h->training->validation[fold] = h->errors[best][fold] / h->scored;
    }
    return h->plan->installs ? install(h, h->penalties[best]) : MERE_OK;
}

static mere_status validate(holdout *h) {
    const mere_model *model = h->model;
    const size_t width = MERE_PENALTIES * h->regression.count;
    MERE_TRY(mere_gram_sums_require(2, model->features, model->outputs));
    h->series = mere_alloc(h->training->count, sizeof *h->series);
    h->weights = mere_alloc(width * model->features, sizeof *h->weights);
    h->biases = mere_alloc(width, sizeof *h->biases);
    h->predictions =
        mere_alloc(BATCH_ROWS * width + model->features + model->outputs, sizeof *h->predictions);
    if (!h->series || !h->weights || !h->biases || !h->predictions) {
        return MERE_ENOMEM;
    }
    MERE_TRY(mere_solution_init(&h->solution, model));
    MERE_TRY(h->training->count == 1 ? mere_state_new(model, &h->border) : MERE_OK);
    MERE_TRY(mere_ridge_folds(&h->folds, h->training, model->outputs, h->regression.outputs,
                              MERE_MOST_FOLDS));
    MERE_TRY(gather(h));
    MERE_TRY(solve(h));
    MERE_TRY(score(h));
    return take_best(h);
}

mere_status mere_validate_thinned(mere_model *model, const mere_training *training,
                                  const mere_thinned_fit *plan) {
    if (!mere_suits_holdout(model)) {
        return mere_fail(MERE_EINVAL, "only a ridge readout that chooses its penalty, and is not "
                                      "fed back, can be fitted to a part of the rows");
    }
    MERE_TRY(mere_train_up_to_readout(model, training));
    const bool intercept = ((const mere_ridge_options *)model->readout->options)->intercept;
    holdout h = {model, training, plan,
                 .regression = {plan->scored.columns, plan->scored.count, intercept,
                                model->output_scaling != NULL}};
    const mere_status status = validate(&h);
    mere_solution_release(&h.solution);
    mere_gram_sums_release(&h.sums);
    mere_state_free(h.border);
    free(h.folds.borders);
    free(h.series);
    free(h.weights);
    free(h.biases);
    free(h.predictions);
    return status;
}
