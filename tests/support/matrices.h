// Dense matrices for the tests of initialisers.
#ifndef TESTS_SUPPORT_MATRICES_H
#define TESTS_SUPPORT_MATRICES_H

#include "support/check.h"

// From all the eigenvalues, so only for a matrix whose eigenvalues withstand rounding.
double plain_radius(size_t n, const double *dense);

// The dense weights of a spec, which it takes over. The caller frees them.
double *filled(mere_spec *weights, size_t rows, size_t cols, uint64_t seed);

#endif
