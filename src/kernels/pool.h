// Pooling over time.
#ifndef MERE_KERNELS_POOL_H
#define MERE_KERNELS_POOL_H

#include "kernels/target.h"
#include "kernels/view.h"

// `out`, `before` and `in` are width x lanes. Each lane has a gain: 1 starts afresh from `in`, and
// 0 keeps `before`.
typedef void mere_pooling(void *out, const void *before, const void *in, const void *gains,
                          size_t width, size_t lanes);

typedef struct {
    mere_pooling *mean;     // moves that share of the way to `in`
    mere_pooling *maximum;  // takes the greater, whatever the gain between 0 and 1

    // Either of them in place, over some steps of one stream that follow `seen` others.
    void (*run)(bool greatest, void *pooled, const mere_view *in, uint64_t seen);
} mere_pool_kernels;

MERE_DECLARE_KERNELS(pool)

#endif
