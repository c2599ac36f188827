// Random orthogonal matrices.
#ifndef MERE_LINALG_ORTHOGONAL_H
#define MERE_LINALG_ORTHOGONAL_H

#include "base/error.h"
#include "base/random.h"

// Fills n x n values, uniformly over the orthogonal group. The number of threads changes no bit.
mere_status mere_random_orthogonal(size_t n, mere_random *random, const mere_progress *progress,
                                   double *values);

#endif
