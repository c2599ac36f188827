// Readouts: the trained last layer of a model.
#ifndef MERE_READOUTS_H
#define MERE_READOUTS_H

#include "spec.h"

// y = W z + bias, fitted by ridge regression.
typedef struct {
    const char *written;
    double penalty;
    mere_spec *penalty_scale;
    size_t favoured;
    bool intercept;
    bool bounded;
    size_t inputs, outputs;
    mere_spec *weights, *bias;
} mere_ridge_options;
#define mere_ridge(...) MERE_SPEC(ridge, #__VA_ARGS__, __VA_ARGS__)

#endif
