// The kernel functions of support-vector regression.
#ifndef MERE_KERNELS_SIMILARITY_H
#define MERE_KERNELS_SIMILARITY_H

#include "kernels/target.h"

typedef struct {
    mere_svr_kernel kernel;
    double gamma, offset;
    size_t degree;
    size_t count, width;
    void *vectors;  // count x width reals
} mere_similarity;

typedef struct {
    // Writes how alike one step's features are to each of the vectors.
    void (*apply)(const mere_similarity *similarity, const void *in, void *out, size_t lanes);
} mere_similarity_kernels;

MERE_DECLARE_KERNELS(similarity)

#endif
