// Symmetric matrices of sums of products, and the penalised systems that are made from them.
// Arrays are row-major. Only the upper triangle of a symmetric matrix is read or written.
#ifndef MERE_LINALG_SYMMETRIC_H
#define MERE_LINALG_SYMMETRIC_H

#include "base/error.h"

// gram[i][j] += the sum over `count` rows of row[i] row[j], for i < leading and i <= j < width.
void mere_gram_add(size_t leading, size_t width, size_t count, const double *rows, double *gram);
void mere_gram_subtract(size_t leading, size_t width, size_t count, const double *rows,
                        double *gram);

// Multiplies each of `count` vectors v by the upper triangle U of an n x n matrix A whose rows are
// `stride` apart. That is half the work of A v, and v'A v = 2 v'U v less the diagonal's share.
void mere_triangle_multiply(size_t n, const double *matrix, size_t stride, size_t count,
                            double *vectors);

// Replaces each of `count` vectors b by the solution of (A + penalty I) x = b, for a positive
// semidefinite A, which is destroyed. Directions in which the system is singular to rounding are
// damped instead of amplified.
mere_status mere_symmetric_solve(size_t n, double *matrix, double penalty, size_t count,
                                 double *vectors);

// Solves the same system for more vectors, from what that left in the matrix.
mere_status mere_symmetric_solve_again(size_t n, const double *matrix, size_t count,
                                       double *vectors);

#endif
