// The derivative of every scored output with respect to the weights, by walking back through time.
#ifndef MERE_FINETUNE_JACOBIAN_H
#define MERE_FINETUNE_JACOBIAN_H

#include "finetune/forward.h"

typedef struct {
    const mere_forward *forward;
    const float *tape;
    const double *readout;  // outputs x features, on the features times their factors
    size_t outputs;

    const uint32_t *columns;  // of each parameter, or MERE_FIXED to leave it out
    const double *units;      // of each column: the change of its parameter that counts as 1
    size_t count;

    // A walk stops once its derivatives have fallen to this share of their greatest size.
    double cutoff;
} mere_jacobian;

// Writes count x outputs stretches of `length`: one value for each scored row, then zeros.
mere_status mere_jacobian_fill(const mere_jacobian *jacobian, size_t length, float *out);

#endif
