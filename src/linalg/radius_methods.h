// The ways to find the spectral radius of one strongly connected, sparse block whose largest entry
// is about 1. Each gives NaN where it has no answer, and fails only if memory is short or it is
// cancelled.
#ifndef MERE_LINALG_RADIUS_METHODS_H
#define MERE_LINALG_RADIUS_METHODS_H

#include "linalg/matrix.h"

typedef struct {
    int workers;  // at most
    const mere_progress *progress;
} mere_radius_job;

typedef mere_status (*mere_radius_method)(const mere_matrix *block, const mere_radius_job *job,
                                          double *radius);

// From products with vectors, for a block of at least MERE_LEAST_FOR_ARNOLDI rows.
enum { MERE_LEAST_FOR_ARNOLDI = 48 };
mere_status mere_radius_by_arnoldi(const mere_matrix *block, const mere_radius_job *job,
                                   double *radius);

// For a block whose entries have one sign and lie near the diagonal, but for a few.
mere_status mere_radius_by_bisection(const mere_matrix *block, double *radius);

#endif
