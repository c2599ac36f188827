// Moves one stream between a view and rows of doubles, or between views.
#ifndef MERE_KERNELS_TRANSFER_H
#define MERE_KERNELS_TRANSFER_H

#include "kernels/target.h"
#include "kernels/view.h"

// Data that was stored as floats has the mark of a missing value as a float.
static inline bool mere_is_mark(double value, double mark) {
    return value == mark || value == (double)(float)mark;
}

// `scaling` is NULL, or each feature's mean followed by each feature's deviation.
typedef struct {
    // Scales rows into a lane. A NaN, or the mark unless that is NaN, takes the value in `known`,
    // one step that is kept up to date; it stays NaN if `known` is NULL. Returns the index of the
    // first value that is infinite or too large, or SIZE_MAX.
    size_t (*load)(const mere_view *to, size_t lane, const double *rows, const double *scaling,
                   double mark, const mere_view *known);

    // Unscales a lane into rows. Returns the first step that is not finite, or SIZE_MAX.
    size_t (*store)(double *rows, const mere_view *from, size_t lane, const double *scaling);

    // These take one step of each view.
    void (*copy)(const mere_view *to, size_t to_lane, const mere_view *from, size_t from_lane);

    // The largest difference between two single streams, relative to their largest value.
    double (*distance)(const mere_view *a, const mere_view *b);
} mere_transfer_kernels;

MERE_DECLARE_KERNELS(transfer)

#endif
