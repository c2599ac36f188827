// Symmetric matrices of sums of products, and the penalised systems that are made from them.
// Arrays are row-major. Only the upper triangle of a symmetric matrix is read or written.
#ifndef MERE_LINALG_SYMMETRIC_H
#define MERE_LINALG_SYMMETRIC_H

#include "base/error.h"

// gram[i][j] += the sum over `count` rows of row[i] row[j], for i < leading and i <= j < width.
void mere_gram_add(size_t leading, size_t width, size_t count, const double *rows, double *gram);
void mere_gram_subtract(size_t leading, size_t width, size_t count, const double *rows,
                        double *gram);

// products = vectors A, for count x n vectors and an n x n matrix whose rows are `stride` apart.
void mere_symmetric_multiply(size_t n, const double *matrix, size_t stride, size_t count,
                             const double *vectors, double *products);

// Replaces each of `count` vectors b by the solution of (A + penalty I) x = b, for a positive
// semidefinite A, which is destroyed. Directions in which the system is singular to rounding are
// damped instead of amplified.
mere_status mere_symmetric_solve(size_t n, double *matrix, double penalty, size_t count,
                                 double *vectors);

#endif
