// Least mean squares: each row moves the weights along itself, in proportion to its errors.
#ifndef MERE_KERNELS_LMS_H
#define MERE_KERNELS_LMS_H

#include "kernels/target.h"

// All arrays are of the target's reals.
typedef struct {
    size_t width, outputs;
    void *weights;  // outputs x width
    double rate;
    bool normalised;  // the rate is divided by each row's sum of squares
} mere_lms_rule;

typedef struct {
    // Learns from `count` rows in turn, and turns their targets into the errors from before.
    void (*learn)(const mere_lms_rule *rule, size_t count, const void *rows, void *errors);
} mere_lms_kernels;

MERE_DECLARE_KERNELS(lms)

#endif
