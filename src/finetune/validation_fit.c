#include "finetune/validation_fit.h"

#include "layers/trace.h"
#include "readout/gather.h"
#include "readout/path.h"

#include <string.h>

enum { PENALTIES = (MERE_PENALTIES + 1) / 2 };  // every other one of the path

mere_status mere_neural_features(const mere_model *model, bool **neural) {
    mere_tracer tracer;
    const mere_status status =
        mere_trace(model->body, model->feedback ? model->outputs : 0, true, &tracer);
    *neural = status == MERE_OK ? mere_alloc(model->features, sizeof **neural) : NULL;
    for (size_t f = 0; *neural && f < model->features; f++) {
        (*neural)[f] = tracer.circuit.nodes[tracer.outputs[f].node].neural;
    }
    mere_tracer_release(&tracer);
    return *neural ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_validation_fit_init(mere_validation_fit *ridge, const mere_holdout *holdout,
                                     const mere_model *model) {
    const size_t rows = mere_max(holdout->training.count, holdout->validation.count);
    *ridge = (mere_validation_fit){
        .holdout = holdout,
        .grain = fmax(model->target.precision == MERE_F32 ? 1e-12 : 1e-13,
                      holdout->rounding * holdout->rounding),
        .held_out = mere_alloc(holdout->validation.count * model->features, sizeof(double)),
        .path = mere_alloc(PENALTIES * model->outputs * model->features, sizeof(double)),
        .predicted = mere_alloc(rows * model->outputs, sizeof(double))};
    MERE_TRY(ridge->held_out && ridge->path && ridge->predicted
                 ? mere_neural_features(model, &ridge->neural)
                 : MERE_ENOMEM);
    return mere_projection_init(&ridge->fit, holdout->training.count, model->features,
                                model->outputs);
}

void mere_validation_fit_release(mere_validation_fit *ridge) {
    mere_projection_release(&ridge->fit);
    free(ridge->held_out);
    free(ridge->path);
    free(ridge->predicted);
    free(ridge->neural);
}

double mere_validation_fit_least_penalty(const mere_validation_fit *ridge) {
    const mere_projection *fit = &ridge->fit;
    double total = 0;
    double count = 0;
    for (size_t f = 0; f < fit->width; f++) {
        total += ridge->neural[f] ? fit->gram[f * fit->width + f] : 0;
        count += ridge->neural[f];
    }
    return ridge->grain * (total > 0 ? total / count : (double)fit->rows);
}

mere_status mere_validation_fit_best(mere_validation_fit *ridge, double *error, double *penalty) {
    const mere_subset *validation = &ridge->holdout->validation;
    mere_projection *fit = &ridge->fit;
    const size_t size = fit->outputs * fit->width;
    const double least = mere_validation_fit_least_penalty(ridge);
    const double trace = least / mere_penalty_at(1, MERE_PENALTIES - 1);  // so that it ends there
    double penalties[PENALTIES];
    double errors[PENALTIES];
    for (size_t k = 0; k < PENALTIES; k++) {
        penalties[k] = mere_penalty_at(trace, 2 * k);
    }
    memcpy(fit->factor, fit->gram, fit->width * fit->width * sizeof *fit->factor);
    MERE_TRY(mere_solve_path(fit->width, fit->factor, fit->outputs, fit->cross, PENALTIES,
                             penalties, ridge->path));
    mere_projection_centre(fit, validation->count, ridge->held_out);
    for (size_t k = 0; k < PENALTIES; k++) {
        memcpy(fit->weights, ridge->path + k * size, size * sizeof *fit->weights);
        mere_projection_predict(fit, validation->count, ridge->held_out, ridge->predicted);
        errors[k] =
            isnan(penalties[k]) ? INFINITY : mere_subset_error(validation, ridge->predicted);
    }
    const size_t best = mere_best_penalty(errors, PENALTIES);
    *error = errors[best];
    *penalty = isinf(*error) ? least : penalties[best];
    return MERE_OK;
}

static mere_status gather(const mere_subset *subset, const mere_model *model, double *table) {
    MERE_TRY(mere_subset_features(subset, model, table));
    for (size_t f = 0; f < model->features; f++) {
        const double factor = mere_feature_factor(model, f);
        for (size_t i = 0; factor != 1 && i < subset->count; i++) {
            table[i * model->features + f] *= factor;
        }
    }
    return MERE_OK;
}

mere_status mere_validate_features(const mere_holdout *holdout, const mere_model *model,
                                   double *error, double *penalty) {
    *error = INFINITY;
    mere_validation_fit ridge;
    mere_status status = mere_validation_fit_init(&ridge, holdout, model);
    status = status == MERE_OK ? gather(&holdout->training, model, ridge.fit.table) : status;
    status = status == MERE_OK ? gather(&holdout->validation, model, ridge.held_out) : status;
    if (status == MERE_OK) {
        mere_projection_prepare(&ridge.fit, holdout->training.targets);
        status = mere_validation_fit_best(&ridge, error, penalty);
    }
    mere_validation_fit_release(&ridge);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
