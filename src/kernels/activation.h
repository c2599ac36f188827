// The nonlinear half of a cell's step.
#ifndef MERE_KERNELS_ACTIVATION_H
#define MERE_KERNELS_ACTIVATION_H

#include "kernels/target.h"

// `keep` and `gain` hold a real for each neuron, or are both NULL for x' = f(v).
typedef struct {
    mere_activation function;
    void *keep, *gain;
    bool alike;  // for all neurons, so that the first few may stand for the rest
} mere_blend;

typedef struct {
    // v = keep * before + gain * f(v), for neurons first to end of one step. Softmax is taken over
    // just those neurons.
    void (*activate)(const mere_blend *blend, void *v, const void *before, size_t lanes,
                     size_t first, size_t end);
} mere_activation_kernels;

MERE_DECLARE_KERNELS(activation)

#endif
