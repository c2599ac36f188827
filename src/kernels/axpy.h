// Sums of scaled arrays.
#ifndef MERE_KERNELS_AXPY_H
#define MERE_KERNELS_AXPY_H

#include "kernels/target.h"

typedef struct {
    // out = y + scale x, for `count` reals. `out` may be `y`.
    void (*add)(void *out, const void *y, double scale, const void *x, size_t count);
} mere_axpy_kernels;

MERE_DECLARE_KERNELS(axpy)

#endif
