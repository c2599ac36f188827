// Fine-tuning: fits the weights of a model's neurons to its task.
#ifndef MERE_FINETUNE_LEVENBERG_MARQUARDT_H
#define MERE_FINETUNE_LEVENBERG_MARQUARDT_H

#include "finetune/split.h"

// Whether derivatives reach from the features to all the neurons.
mere_status mere_can_finetune(const mere_model *model, bool *can);

typedef struct {
    const mere_holdout *holdout;
    double reference;     // the validation error to reach
    double useful_share;  // only a result whose error is at most this share of the start's is kept
    bool wants_margin;    // go on for some steps once the reference has been passed
    size_t seed;
    const mere_progress *progress;
    const char *stage;
} mere_finetuning;

// Moves the weights of a model that can be fine-tuned, and leaves its readout to be fitted. After a
// failure the model is only fit to be freed.
mere_status mere_levenberg_marquardt(mere_model *model, const mere_finetuning *how);

#endif
