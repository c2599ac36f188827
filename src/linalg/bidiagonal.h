// A matrix as A = Q B P' with B upper bidiagonal, after which the least |A x - b|^2 + penalty |x|^2
// costs about n^2 for each penalty, and A is never squared (Elden 1977).
#ifndef MERE_LINALG_BIDIAGONAL_H
#define MERE_LINALG_BIDIAGONAL_H

#include "base/error.h"

typedef struct {
    size_t rows, cols, sides;  // rows >= cols
    double *matrix;            // column-major: A, then the right-hand sides
    double *diagonal;          // the start of one block
} mere_bidiagonal;

// For one whose other fields are set. The matrix is overwritten, and must outlast the result.
// Release that even after a failure.
mere_status mere_bidiagonal_init(mere_bidiagonal *reduced);
void mere_bidiagonal_release(mere_bidiagonal *reduced);

// Writes the solution for each of `count` penalties above 0, and within that for each side,
// `stride` apart.
mere_status mere_bidiagonal_solve(const mere_bidiagonal *reduced, size_t count,
                                  const double *penalties, double *solutions, size_t stride);

// The eigenvalues of A'A.
mere_status mere_bidiagonal_eigenvalues(const mere_bidiagonal *reduced, double *values);

#endif
