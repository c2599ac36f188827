#include "kernels/axpy.h"
#include "kernels/simd.h"

static void add(void *out, const void *y, double scale, const void *x, size_t count) {
    real *to = out;
    const real *base = y;
    const real *step = x;
    size_t i = 0;
    for (; i + VECTOR <= count; i += VECTOR) {
        store(to + i, load(base + i) + (real)scale * load(step + i));
    }
    for (; i < count; i++) {
        to[i] = base[i] + (real)scale * step[i];
    }
}

MERE_DEFINE_KERNELS(axpy) = {.add = add};
