// Products and eigenvalues of dense row-major matrices.
#ifndef MERE_LINALG_DENSE_H
#define MERE_LINALG_DENSE_H

#include "base/error.h"

typedef enum { MERE_A_B, MERE_AT_B, MERE_A_BT } mere_product_form;

// Writes a rows x cols product, each entry a sum of `inner` terms. `out` is neither factor.
void mere_dense_product(mere_product_form form, size_t rows, size_t cols, size_t inner,
                        const double *a, const double *b, double *out);

// Replaces a symmetric matrix by its eigenvectors, one in each row. The values go upwards.
mere_status mere_symmetric_eigen(size_t n, double *matrix, double *values);

#endif
