#include "kernels/monomials.h"
#include "kernels/simd.h"

INLINE void scale_one_stream(real *restrict out, real factor, const real *in, size_t count) {
    if (count < VECTOR) {
        for (size_t i = 0; i < count; i++) {
            out[i] = factor * in[i];
        }
        return;
    }
    for (size_t i = 0; i + VECTOR < count; i += VECTOR) {
        store(out + i, factor * load(in + i));
    }
    // the last vector may overlap the one before
    store(out + count - VECTOR, factor * load(in + count - VECTOR));
}

INLINE void scale_streams(real *restrict out, const real *factor, const real *in, size_t count,
                          size_t lanes) {
    for (size_t at = 0; at < count * lanes; at += lanes) {
        for (size_t s = 0; s < lanes; s += VECTOR) {
            store(out + at + s, load(factor + s) * load(in + at + s));
        }
    }
}

INLINE void expand_lanes(const mere_view *out, const mere_view *factors, const mere_view *shorter,
                         const uint32_t *tails, bool alone, size_t lanes) {
    const size_t width = factors->width;
    for (size_t t = 0; t < factors->steps; t++) {
        real *to = mere_view_step(out, t);
        const real *factor = mere_view_step(factors, t);
        const real *end = (const real *)mere_view_step(shorter, t) + shorter->width * lanes;
        for (size_t i = 0; i < width; i++, factor += lanes) {
            const size_t tail = tails[i];
            if (alone) {
                memcpy(to, factor, lanes * sizeof *to);
                to += lanes;
            }
            if (lanes == 1) {
                scale_one_stream(to, *factor, end - tail, tail);
            } else {
                scale_streams(to, factor, end - tail * lanes, tail, lanes);
            }
            to += tail * lanes;
        }
    }
}

static void expand(const mere_view *out, const mere_view *factors, const mere_view *shorter,
                   const uint32_t *tails, bool alone) {
    if (out->lanes == 1) {
        expand_lanes(out, factors, shorter, tails, alone, 1);
    } else if (out->lanes == VECTOR) {
        expand_lanes(out, factors, shorter, tails, alone, VECTOR);
    } else {
        expand_lanes(out, factors, shorter, tails, alone, 2 * VECTOR);
    }
}

INLINE vec chebyshev_of(vec x, size_t degree) {
    vec older = splat(1);
    vec newer = x;
    for (size_t d = 1; d < degree; d++) {
        const vec next = (x + x) * newer - older;
        older = newer;
        newer = next;
    }
    return newer;
}

static void chebyshev(const mere_view *out, const mere_view *in, size_t degree) {
    const size_t count = in->width * in->lanes;
    for (size_t t = 0; t < in->steps; t++) {
        const real *from = mere_view_step(in, t);
        real *to = mere_view_step(out, t);
        size_t at = 0;
        for (; at + VECTOR <= count; at += VECTOR) {
            store(to + at, chebyshev_of(load(from + at), degree));
        }
        if (at < count) {
            store_some(to + at, chebyshev_of(load_some(from + at, count - at), degree), count - at);
        }
    }
}

MERE_DEFINE_KERNELS(monomials) = {.expand = expand, .chebyshev = chebyshev};
