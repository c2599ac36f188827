// Symmetric matrices of sums of products, and the penalised systems that are made from them.
// Arrays are row-major. Only the upper triangle of a symmetric matrix is read or written.
#ifndef MERE_LINALG_SYMMETRIC_H
#define MERE_LINALG_SYMMETRIC_H

#include "base/error.h"

// gram[i][j] += the sum over `count` rows of row[i] row[j], for i < leading and i <= j < width.
void mere_gram_add(size_t leading, size_t width, size_t count, const double *rows, double *gram);

// products = vectors A, for count x n vectors and an n x n matrix whose rows are `stride` apart.
void mere_symmetric_multiply(size_t n, const double *matrix, size_t stride, size_t count,
                             const double *vectors, double *products);

// Replaces each of `count` vectors b by the solution of (A + penalty I) x = b, for a positive
// semidefinite A, which is destroyed. Directions in which the system is singular to rounding are
// damped instead of amplified.
mere_status mere_symmetric_solve(size_t n, double *matrix, double penalty, size_t count,
                                 double *vectors);

// A = Q T Q' with T tridiagonal, after which each further penalty costs n^2 instead of n^3.
typedef struct {
    size_t n;
    const double *reflectors;
    double *diagonal, *beside, *factors;
} mere_tridiagonal;

// The matrix is overwritten, and must outlast the result. Release that even after a failure.
mere_status mere_tridiagonal_init(mere_tridiagonal *reduced, size_t n, double *matrix);
void mere_tridiagonal_release(mere_tridiagonal *reduced);

// Multiplies each of `count` vectors by Q', or by Q to come `back`.
mere_status mere_tridiagonal_rotate(const mere_tridiagonal *reduced, bool back, size_t count,
                                    double *vectors);

// Replaces each rotated vector b by the solution of (T + penalty I) x = b. It gives MERE_ENUMERIC
// if rounding has made that system indefinite.
mere_status mere_tridiagonal_solve(const mere_tridiagonal *reduced, double penalty, size_t count,
                                   double *vectors);

mere_status mere_tridiagonal_eigenvalues(const mere_tridiagonal *reduced, double *values);

#endif
