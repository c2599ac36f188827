// The symmetric rank-k update that makes a Gram matrix, which is most of a ridge fit. OpenBLAS's
// dsyrk packs every row twice, and is up to twice as slow on AVX-512 below a thousand columns.
#ifndef MERE_KERNELS_GRAM_H
#define MERE_KERNELS_GRAM_H

#include "kernels/target.h"

enum { MERE_GRAM_STEP = 8 };  // columns

// gram[i][j] += sign x the sum over `count` rows of row[i] row[j], for i < leading and i <= j.
typedef struct {
    size_t leading, width, count;
    double sign;
    const double *rows;
    double *gram;
} mere_gram_update;

// It takes doubles in either precision's build.
typedef struct {
    // Does the columns j from `first`, a multiple of MERE_GRAM_STEP, to `end`.
    void (*add)(const mere_gram_update *update, size_t first, size_t end);
} mere_gram_kernels;

MERE_DECLARE_KERNELS(gram)

#endif
