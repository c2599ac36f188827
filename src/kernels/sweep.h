// One row's work of recursive least squares, in a single pass over its matrix B.
#ifndef MERE_KERNELS_SWEEP_H
#define MERE_KERNELS_SWEEP_H

#include "kernels/target.h"

// All arrays are of the target's reals, and `width` long unless they say otherwise.
typedef struct {
    size_t rows, width;
    void *matrix;  // rows x width
    void *seen;    // one for each row

    // Unless `earlier_gains` is NULL, B first becomes scale (B - seen' earlier_gains).
    const void *earlier_gains;
    double scale;

    const void *features;
    void *gains;
} mere_sweep;

typedef struct {
    // Sets seen = B features and gains = B' seen. Returns the sum of the squares of B.
    double (*run)(const mere_sweep *sweep);
} mere_sweep_kernels;

MERE_DECLARE_KERNELS(sweep)

#endif
