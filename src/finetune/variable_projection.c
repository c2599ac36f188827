#include "finetune/variable_projection.h"

#include <string.h>

enum { FIRST_PENALTY = 1000 };  // times the least

mere_status mere_varpro_init(mere_varpro *v, const mere_model *model, const mere_holdout *holdout) {
    *v = (mere_varpro){.least_error = INFINITY};
    MERE_TRY(mere_parameters_init(&v->parameters, model, &holdout->training));
    MERE_TRY(mere_forward_init(&v->validation, model, &v->parameters.tracer, &holdout->validation));
    MERE_TRY(mere_validation_fit_init(&v->ridge, holdout, model));
    v->residual =
        mere_alloc(model->outputs * (holdout->training.count + model->features), sizeof(float));
    v->best = mere_clone(v->parameters.start, v->parameters.count, sizeof *v->best);
    return v->residual && v->best ? MERE_OK : MERE_ENOMEM;
}

void mere_varpro_release(mere_varpro *v) {
    mere_forward_release(&v->validation);
    mere_parameters_release(&v->parameters);
    mere_validation_fit_release(&v->ridge);
    free(v->residual);
    free(v->best);
}

void mere_varpro_run(mere_varpro *v, const double *coordinates, float *tape) {
    mere_parameters_set(&v->parameters, coordinates);
    mere_forward_run(&v->parameters.training, v->ridge.fit.table, tape);
    mere_projection_prepare(&v->ridge.fit, v->ridge.holdout->training.targets);
}

double mere_varpro_loss(mere_varpro *v) {
    mere_projection *fit = &v->ridge.fit;
    if (!mere_projection_solve(fit, v->penalty)) {
        return INFINITY;
    }
    mere_projection_predict(fit, fit->rows, fit->table, v->ridge.predicted);
    const double *targets = v->ridge.holdout->training.targets;
    const double root = sqrt(v->penalty);
    float *residual = v->residual;
    double loss = 0;
    for (size_t m = 0; m < fit->outputs; m++) {
        for (size_t i = 0; i < fit->rows + fit->width; i++) {
            const size_t at = i * fit->outputs + m;
            const double value = i < fit->rows
                                     ? targets[at] - v->ridge.predicted[at]
                                     : -root * fit->weights[m * fit->width + i - fit->rows];
            *residual++ = (float)value;
            loss += value * value;
        }
    }
    return isfinite(loss) ? loss : INFINITY;
}

// The penalty keeps the readout's weights small, which single precision will be glad of. It gives
// way only where it makes up much of the loss.
double mere_varpro_settle(mere_varpro *v, bool keep) {
    const double least = mere_validation_fit_least_penalty(&v->ridge);
    v->penalty = v->penalty > 0 ? v->penalty : FIRST_PENALTY * least;
    const double loss = mere_varpro_loss(v);
    const mere_projection *fit = &v->ridge.fit;
    double squares = 0;
    for (size_t k = 0; k < fit->outputs * fit->width; k++) {
        squares += fit->weights[k] * fit->weights[k];
    }
    if (keep || v->penalty * squares < loss / 3 || v->penalty < 10 * least) {
        return loss;
    }
    v->penalty /= 10;
    return mere_varpro_loss(v);
}

mere_status mere_varpro_validate(mere_varpro *v, const double *coordinates, double *error) {
    double penalty = 0;
    mere_forward_run(&v->validation, v->ridge.held_out, NULL);
    MERE_TRY(mere_validation_fit_best(&v->ridge, error, &penalty));
    if (*error < v->least_error) {
        v->least_error = *error;
        memcpy(v->best, coordinates, v->parameters.count * sizeof *coordinates);
    }
    return MERE_OK;
}

mere_status mere_varpro_best_model(const mere_varpro *v, mere_model **tuned) {
    mere_parameters_set(&v->parameters, v->best);
    return mere_parameters_copy_model(&v->parameters, tuned);
}
