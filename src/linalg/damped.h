// Damped least squares with a Jacobian in single precision: the step of Levenberg and Marquardt.
// Each step is only a proposal that is tried in double precision, so rounding here costs no
// accuracy.
#ifndef MERE_LINALG_DAMPED_H
#define MERE_LINALG_DAMPED_H

#include "base/error.h"

// J has a column for each unknown, made of `parts` stretches of `length` values.
typedef struct {
    size_t unknowns;  // the caller may set it to fewer than there is room for
    size_t parts, length, rank;
    float *columns;  // unknowns x parts x length, which the caller fills in
    float *basis;    // length x rank, orthonormal, which the caller fills in
    float *coordinates, *rounded;
    double *normal, *factor, *work;
} mere_damped;

// Release it even after a failure.
mere_status mere_damped_init(mere_damped *system, size_t unknowns, size_t parts, size_t length,
                             size_t rank);
void mere_damped_release(mere_damped *system);

// Takes the basis's span out of each stretch, forms J'J, and returns the mean of its diagonal.
// Single precision is twice as fast, but its rounding drowns a damping below about 1e-6 of that.
double mere_damped_prepare(mere_damped *system, bool precise);

// Factorises J'J + damping I, unless rounding has made it indefinite.
bool mere_damped_factor(mere_damped *system, double damping);

// Adds (J'J + damping I)^-1 (J' residual - damping step) to `step`.
void mere_damped_refine(const mere_damped *system, double damping, const float *residual,
                        float *step);

#endif
