// The networks among which a model of sequences is chosen: a few reservoirs side by side, each
// pooled over time in one or more ways.
#ifndef MERE_CLASSIFY_FAMILY_H
#define MERE_CLASSIFY_FAMILY_H

#include "base/text.h"
#include "classify/trial.h"
#include "task/job.h"

enum { MERE_RESERVOIRS = 8, MERE_POOLINGS = 5 };

typedef struct {
    size_t length, channels;                       // of a typical sequence
    size_t neurons[MERE_RESERVOIRS];               // 0 for one that is not used
    size_t votes[MERE_RESERVOIRS][MERE_POOLINGS];  // the weight of each block of features
} mere_ensemble;

// Whether a block suits such sequences, and differs from those before it.
bool mere_ensemble_offers(const mere_ensemble *ensemble, size_t reservoir, size_t pooling);

// The features of a block, or 0 if it has no votes. They come in the order of `votes`.
size_t mere_ensemble_width(const mere_ensemble *ensemble, size_t reservoir, size_t pooling);

// Gives the reservoirs that have votes so many neurons in all, or a usual number for 0.
void mere_ensemble_size(mere_ensemble *ensemble, size_t neurons);

mere_spec *mere_ensemble_network(const mere_ensemble *ensemble);
void mere_ensemble_describe(const mere_ensemble *ensemble, mere_text *text);

// Chooses from the training examples alone.
mere_status mere_ensemble_choose(const mere_job *job, mere_ensemble *ensemble);

#endif
