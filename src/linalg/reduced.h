// A symmetric matrix as A = Q B Q' with B a narrow band, after which (A + penalty I) x = b costs
// about n^2 for each further penalty, instead of n^3.
#ifndef MERE_LINALG_REDUCED_H
#define MERE_LINALG_REDUCED_H

#include "base/error.h"

typedef struct {
    size_t n;
    size_t reach;    // of the band, on each side of the diagonal
    double *matrix;  // the band, and Householder's reflectors beyond it
    double *factors;
} mere_reduced;

// The matrix's upper triangle is overwritten, and must outlast the result. Release that even after
// a failure.
mere_status mere_reduced_init(mere_reduced *reduced, size_t n, double *matrix);
void mere_reduced_release(mere_reduced *reduced);

// Multiplies each of `count` vectors by Q', or by Q to come `back`.
mere_status mere_reduced_rotate(const mere_reduced *reduced, bool back, size_t count,
                                double *vectors);

// Replaces each rotated vector b by the solution of (B + penalty I) x = b. It gives MERE_ENUMERIC
// if rounding has made that system indefinite.
mere_status mere_reduced_solve(const mere_reduced *reduced, double penalty, size_t count,
                               double *vectors);

mere_status mere_reduced_eigenvalues(const mere_reduced *reduced, double *values);

#endif
