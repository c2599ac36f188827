// Ridge regression from a QR factorisation of the rows. The normal equations square the features'
// condition number, and so lose half the digits that clean data could give; this loses none.
#ifndef MERE_READOUT_ORTHOGONAL_H
#define MERE_READOUT_ORTHOGONAL_H

#include "readout/equations.h"

// Writes count x features weights, from factored sums.
mere_status mere_orthogonal_solve(const mere_regression *regression, const mere_gram_sums *sums,
                                  double penalty, double *weights);

// Fits `fitted` with each of `count` penalties above 0, and writes each target's squared errors on
// `test`, `count` in a row. Both sums have one shift. `eigenvalues`, of the normal equations, may
// be NULL.
mere_status mere_orthogonal_path(const mere_regression *regression, const mere_gram_sums *fitted,
                                 const mere_gram_sums *test, size_t count, const double *penalties,
                                 double *errors, double *eigenvalues);

#endif
