#include "kernels/features.h"
#include "kernels/simd.h"

static void fill(const mere_view *out, double value) {
    const size_t count = out->width * out->lanes;
    for (size_t t = 0; t < out->steps; t++) {
        real *row = mere_view_step(out, t);
        for (size_t i = 0; i < count; i++) {
            row[i] = (real)value;
        }
    }
}

INLINE void multiply_row(real *restrict out, const real *restrict in, mere_products products,
                         size_t lanes) {
    for (size_t i = products.first; i < products.end; i += products.every) {
        const real *left = in + ((ptrdiff_t)i + products.left) * (ptrdiff_t)lanes;
        const real *right = in + ((ptrdiff_t)i + products.right) * (ptrdiff_t)lanes;
        if (lanes == 1) {
            out[i] = *left * *right;
            continue;
        }
        for (size_t s = 0; s < lanes; s += VECTOR) {
            store(out + i * lanes + s, load(left + s) * load(right + s));
        }
    }
}

static void multiply(const mere_view *out, const mere_view *in, const mere_products *products) {
    for (size_t t = 0; t < in->steps; t++) {
        if (in->lanes == 1) {
            multiply_row(mere_view_step(out, t), mere_view_step(in, t), *products, 1);
        } else {
            multiply_row(mere_view_step(out, t), mere_view_step(in, t), *products, in->lanes);
        }
    }
}

MERE_DEFINE_KERNELS(features) = {.fill = fill, .multiply = multiply};
