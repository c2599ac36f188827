// A ridge readout that is fitted to a holdout's training rows, and tried on its validation rows.
#ifndef MERE_FINETUNE_VALIDATION_FIT_H
#define MERE_FINETUNE_VALIDATION_FIT_H

#include "finetune/split.h"
#include "linalg/projection.h"

typedef struct {
    const mere_holdout *holdout;
    double grain;         // the share of the features' variance that is lost to rounding
    mere_projection fit;  // whose table takes the training features, times their factors
    double *held_out;     // takes the validation features likewise
    double *predicted;    // room for the outputs of either subset
    double *path;         // the weights for each penalty
    bool *neural;         // whether each feature depends on neurons
} mere_validation_fit;

// Release it even after a failure.
mere_status mere_validation_fit_init(mere_validation_fit *ridge, const mere_holdout *holdout,
                                     const mere_model *model);
void mere_validation_fit_release(mere_validation_fit *ridge);

// The least penalty at which the prepared fit is safe from rounding.
double mere_validation_fit_least_penalty(const mere_validation_fit *ridge);

// Of a prepared fit, whose validation features it centres: the least error along the penalty path.
mere_status mere_validation_fit_best(mere_validation_fit *ridge, double *error, double *penalty);

// All of that for a model's features. The error is infinite if it diverges.
mere_status mere_validate_features(const mere_holdout *holdout, const mere_model *model,
                                   double *error, double *penalty);

// Says for each feature whether it depends on neurons. The caller frees *neural.
mere_status mere_neural_features(const mere_model *model, bool **neural);

#endif
