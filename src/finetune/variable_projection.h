// The squared error as a function of the neurons' weights alone: the ridge readout is solved anew
// wherever they are tried (Golub and Pereyra 1973).
#ifndef MERE_FINETUNE_VARIABLE_PROJECTION_H
#define MERE_FINETUNE_VARIABLE_PROJECTION_H

#include "finetune/parameters.h"
#include "finetune/validation_fit.h"

typedef struct {
    mere_parameters parameters;
    mere_forward validation;
    mere_validation_fit ridge;
    double penalty;  // of the readout; 0 until it is settled

    // For each output: the errors of the latest solution, and then its penalised weights.
    float *residual;

    double *best;  // the coordinates that have validated best
    double least_error;
} mere_varpro;

// Release it even after a failure.
mere_status mere_varpro_init(mere_varpro *v, const mere_model *model, const mere_holdout *holdout);
void mere_varpro_release(mere_varpro *v);

// Runs the training pieces at these coordinates. `tape` may be NULL.
void mere_varpro_run(mere_varpro *v, const double *coordinates, float *tape);

// Solves the readout of the latest run, and gives the sum of the squared residuals, or infinity.
double mere_varpro_loss(mere_varpro *v);

// The same, after it has set or lowered the penalty. With `keep`, it is not lowered.
double mere_varpro_settle(mere_varpro *v, bool keep);

// Validates the latest run, which was at these coordinates, and notes them if they are the best.
// That unsolves the readout.
mere_status mere_varpro_validate(mere_varpro *v, const double *coordinates, double *error);

// The model with the best coordinates. The caller frees it, even after a failure.
mere_status mere_varpro_best_model(const mere_varpro *v, mere_model **tuned);

#endif
