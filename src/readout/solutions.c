#include "readout/solutions.h"

#include "linalg/symmetric.h"
#include "readout/gather.h"
#include "readout/orthogonal.h"

#include <float.h>
#include <string.h>

mere_status mere_solution_init(mere_solution *solution, const mere_model *model) {
    *solution =
        (mere_solution){mere_matrix_dense(model->outputs, model->features),
                        mere_matrix_dense(model->outputs, 1), mere_matrix_dense(model->outputs, 1)};
    for (size_t m = 0; solution->penalties && m < model->outputs; m++) {
        solution->penalties->values[m] =
            ((const mere_ridge_options *)model->readout->options)->penalty;
    }
    return solution->weights && solution->bias && solution->penalties ? MERE_OK : MERE_ENOMEM;
}

void mere_solution_release(mere_solution *solution) {
    mere_matrix_free(solution->weights);
    mere_matrix_free(solution->bias);
    mere_matrix_free(solution->penalties);
}

void mere_solution_set(const mere_solution *solution, const mere_model *model,
                       const mere_regression *regression, const double *weights,
                       const double *mean) {
    const size_t n = model->features;
    for (size_t m = 0; m < regression->count; m++) {
        const size_t output = regression->outputs[m];
        double bias = mean[n + 1 + output];
        for (size_t i = 0; i < n; i++) {
            bias -= weights[m * n + i] * mean[i];
            solution->weights->values[output * n + i] =
                weights[m * n + i] * mere_feature_factor(model, i);
        }
        const mere_prior prior = mere_prior_of(model, output, output);
        solution->weights->values[output * n + prior.feature] += prior.weight;
        solution->bias->values[output] = regression->intercept ? bias : 0;
    }
}

static mere_status solve_alike(const mere_regression *regression, const mere_gram_sums *moments,
                               double penalty, double *weights) {
    if (moments->work) {
        return mere_orthogonal_solve(regression, moments, penalty, weights);
    }
    const size_t n = moments->features;
    mere_equations equations;
    mere_status status = mere_equations_init(&equations, moments, regression);
    if (status == MERE_OK) {
        memcpy(weights, equations.cross, regression->count * n * sizeof *weights);
        status = mere_symmetric_solve(n, equations.gram, penalty, regression->count, weights);
    }
    mere_equations_release(&equations);
    return status;
}

static double least_above(const mere_regression *regression, const double *penalties, double last) {
    double least = NAN;
    for (size_t m = 0; m < regression->count; m++) {
        const double penalty = penalties[regression->outputs[m]];
        least = penalty > last ? fmin(least, penalty) : least;
    }
    return least;
}

mere_status mere_regression_solve(const mere_regression *regression, const mere_gram_sums *moments,
                                  const double *penalties, double *weights) {
    const size_t n = moments->features;
    size_t *outputs = mere_alloc(regression->count, sizeof *outputs);
    double *found = mere_alloc(regression->count * n, sizeof *found);
    mere_status status = outputs && found ? MERE_OK : MERE_ENOMEM;
    double penalty = least_above(regression, penalties, -1);
    while (status == MERE_OK && !isnan(penalty)) {
        mere_regression alike = {outputs, 0, regression->intercept, regression->standardised};
        for (size_t m = 0; m < regression->count; m++) {
            outputs[alike.count] = regression->outputs[m];
            alike.count += penalties[regression->outputs[m]] == penalty;
        }
        status = solve_alike(&alike, moments, penalty, found);
        for (size_t m = 0, k = 0; m < regression->count; m++) {
            if (penalties[regression->outputs[m]] == penalty) {
                memcpy(weights + m * n, found + k++ * n, n * sizeof *weights);
            }
        }
        penalty = least_above(regression, penalties, penalty);
    }
    free(found);
    free(outputs);
    return status;
}

mere_status mere_solution_solve(const mere_solution *solution, const mere_model *model,
                                const mere_regression *regression, const mere_gram_sums *moments) {
    double *mean = mere_alloc(moments->width + regression->count * model->features, sizeof *mean);
    if (!mean) {
        return MERE_ENOMEM;
    }
    mere_gram_sums_mean(moments, mean);
    double *weights = mean + moments->width;
    const mere_status status =
        mere_regression_solve(regression, moments, solution->penalties->values, weights);
    if (status == MERE_OK) {
        mere_solution_set(solution, model, regression, weights, mean);
    }
    free(mean);
    return status;
}

static bool representable(const mere_matrix *matrix, mere_precision precision) {
    bool all = true;
    for (size_t k = 0; k < mere_matrix_entries(matrix); k++) {
        all &= fabs(matrix->values[k]) <= (precision == MERE_F32 ? FLT_MAX : DBL_MAX);
    }
    return all;
}

mere_status mere_solution_install(const mere_solution *solution, mere_model *model) {
    if (!representable(solution->weights, model->target.precision) ||
        !representable(solution->bias, model->target.precision)) {
        return mere_fail(MERE_ENUMERIC, "ridge: the weights overflow; standardise the data");
    }
    mere_spec *spec = model->readout->spec;
    MERE_TRY(mere_spec_hold(spec, "weights", mere_matrix_share(solution->weights)));
    MERE_TRY(mere_spec_hold(spec, "bias", mere_matrix_share(solution->bias)));
    mere_spec_drop(spec, "chosen_penalty");
    if (!mere_spec_has(spec, "penalty")) {
        MERE_TRY(mere_spec_hold(spec, "chosen_penalty", mere_matrix_share(solution->penalties)));
    }
    return mere_layer_repack(model->readout);
}
