// The arithmetic of leave-one-out cross-validation of ridge regression, in closed form (Rifkin and
// Lippert 2007). Only the upper triangle of a symmetric matrix is read or written.
#ifndef MERE_LINALG_LEAVE_OUT_H
#define MERE_LINALG_LEAVE_OUT_H

#include "base/error.h"

// Some columns of a table, each times a factor.
typedef struct {
    size_t rows, width, stride;
    const double *values;   // rows x stride
    const size_t *columns;  // width of them
    const double *factors;  // stride of them
} mere_table_view;

// kernel[i][j] = row i . row j. Single precision is twice as fast.
mere_status mere_kernel_of(const mere_table_view *table, mere_precision precision, double *kernel);

// Replaces an n x n matrix by its Cholesky factor, and `count` vectors b by the solutions for them.
// It is false if rounding has made the matrix indefinite.
bool mere_factor_and_solve(size_t n, double *matrix, size_t count, double *vectors);

// Inverts that factor, so that entry (i, j) of the matrix's inverse is the product of its rows i
// and j, and writes the diagonal of those entries.
bool mere_inverse_diagonal(size_t n, double *factor, double *diagonal);

// From that factor: v' matrix^-1 v for each of `count` vectors, which are `stride` apart and are
// destroyed.
void mere_leverages(size_t n, const double *factor, size_t count, size_t stride, double *vectors,
                    double *leverages);

#endif
