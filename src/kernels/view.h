// A view of some steps of some parallel streams, in the model's precision.
#ifndef MERE_KERNELS_VIEW_H
#define MERE_KERNELS_VIEW_H

#include <stddef.h>

// Feature i of stream s at step t is real number i * lanes + s, counted from data + t * stride.
typedef struct {
    char *data;
    size_t steps, width, lanes;
    size_t stride;   // bytes from one step to the next
    size_t feature;  // bytes from one feature to the next
} mere_view;

static inline void *mere_view_step(const mere_view *view, size_t step) {
    return view->data + step * view->stride;
}

static inline mere_view mere_view_features(const mere_view *view, size_t first, size_t count) {
    mere_view part = *view;
    part.data += first * view->feature;
    part.width = count;
    return part;
}

static inline mere_view mere_view_steps(const mere_view *view, size_t first, size_t count) {
    mere_view part = *view;
    part.data += first * view->stride;
    part.steps = count;
    return part;
}

// Copies all of `from` into the first steps and features of `to`.
void mere_view_copy(const mere_view *to, const mere_view *from);

#endif
