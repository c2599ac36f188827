// Fine-tuning: fits the weights of a model's neurons to its task.
#ifndef MERE_SHRINK_TUNE_H
#define MERE_SHRINK_TUNE_H

#include "shrink/candidate.h"

// Whether derivatives reach from the features to all the neurons.
mere_status mere_can_tune(const mere_model *model, bool *can);

// Improves a judged candidate that can be tuned, and judges it again. `stage` is for progress.
mere_status mere_tune(const mere_study *study, const char *stage, mere_candidate *candidate);

#endif
