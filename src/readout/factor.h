// Factored sums: the Gram matrix as R'R, where R comes from the rows themselves by Householder's
// reflections. They take the same memory, and twice the arithmetic.
//
// `gram` holds R by columns, with that of the 1 moved to the front. `squares` holds only the part
// of each target that no weights could explain.
#ifndef MERE_READOUT_FACTOR_H
#define MERE_READOUT_FACTOR_H

#include "linalg/triangular.h"
#include "readout/gram_sums.h"

static inline mere_triangle mere_factor_triangle(const mere_gram_sums *sums) {
    return (mere_triangle){sums->features + 1, sums->width, sums->gram, sums->work};
}

// The features + 1 values for one entry of the rows.
const double *mere_factor_column(const mere_gram_sums *sums, size_t entry);

// These serve the functions of the same names in gram.h.
void mere_factor_add_rows(mere_gram_sums *sums, size_t count, const double *rows);
void mere_factor_merge(mere_gram_sums *sums, const mere_gram_sums *other);
double mere_factor_sum(const mere_gram_sums *sums, size_t entry);
double mere_factor_squares(const mere_gram_sums *sums, size_t entry);

#endif
