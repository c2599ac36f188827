// Fine-tuning: fits the weights of a model's neurons to its task.
#ifndef MERE_FINETUNE_LEVENBERG_MARQUARDT_H
#define MERE_FINETUNE_LEVENBERG_MARQUARDT_H

#include "shrink/candidate.h"

// Whether derivatives reach from the features to all the neurons.
mere_status mere_can_finetune(const mere_model *model, bool *can);

// Tunes a copy of a model that can be tuned, and judges it. The caller frees that copy, even after
// a failure. `stage` is for progress reports. Only a result whose error is at most
// `useful_share` of the start's will be kept.
mere_status mere_levenberg_marquardt(const mere_problem *problem, const char *stage,
                                     const mere_model *start, double useful_share,
                                     mere_candidate *tuned);

#endif
