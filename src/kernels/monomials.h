// Kernels that make polynomial features.
#ifndef MERE_KERNELS_MONOMIALS_H
#define MERE_KERNELS_MONOMIALS_H

#include "kernels/target.h"
#include "kernels/view.h"

typedef struct {
    // For each factor i in turn, writes the factor itself if `alone`, and then its products with
    // the last tails[i] features of `shorter`.
    void (*expand)(const mere_view *out, const mere_view *factors, const mere_view *shorter,
                   const uint32_t *tails, bool alone);

    // The Chebyshev polynomial of the first kind of each feature; degree >= 1.
    void (*chebyshev)(const mere_view *out, const mere_view *in, size_t degree);
} mere_monomials_kernels;

MERE_DECLARE_KERNELS(monomials)

#endif
