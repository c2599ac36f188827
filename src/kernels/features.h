// Kernels that rearrange and multiply features.
#ifndef MERE_KERNELS_FEATURES_H
#define MERE_KERNELS_FEATURES_H

#include "kernels/target.h"
#include "kernels/view.h"

// The products out[i] = in[i + left] in[i + right], for i = first, first + every, ... below end.
typedef struct {
    size_t first, end, every;
    ptrdiff_t left, right;
} mere_products;

typedef struct {
    void (*fill)(const mere_view *out, double value);
    void (*multiply)(const mere_view *out, const mere_view *in, const mere_products *products);
} mere_features_kernels;

MERE_DECLARE_KERNELS(features)

#endif
