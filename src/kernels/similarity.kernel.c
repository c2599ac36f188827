#include "kernels/similarity.h"
#include "kernels/elementary.h"

enum { TOGETHER = 4 };  // vectors whose sums hide each other's latency

// Distances are summed as they are, since |a|^2 - 2 a b + |b|^2 cancels away from the origin.
INLINE vec term(bool distance, vec a, vec b) {
    return distance ? (a - b) * (a - b) : a * b;
}

INLINE void sum_one_stream(bool distance, size_t count, size_t width, const real *vectors,
                           const real *in, real *out) {
    vec sums[TOGETHER] = {{0}};
    const size_t whole = width - width % VECTOR;
    for (size_t j = 0; j < whole; j += VECTOR) {
        UNROLL for (size_t k = 0; k < count; k++) {
            sums[k] += term(distance, load(in + j), load(vectors + k * width + j));
        }
    }
    UNROLL for (size_t k = 0; k < count; k++) {
        out[k] = sum_lanes(sums[k]);
        for (size_t j = whole; j < width; j++) {
            out[k] += term(distance, splat(in[j]), splat(vectors[k * width + j]))[0];
        }
    }
}

INLINE void sum_some(bool distance, size_t count, size_t width, const real *vectors, const real *in,
                     real *out, size_t lanes) {
    if (lanes == 1) {
        sum_one_stream(distance, count, width, vectors, in, out);
        return;
    }
    for (size_t lane = 0; lane < lanes; lane += VECTOR) {
        vec sums[TOGETHER] = {{0}};
        for (size_t j = 0; j < width; j++) {
            const vec features = load(in + j * lanes + lane);
            UNROLL for (size_t k = 0; k < count; k++) {
                sums[k] += term(distance, features, splat(vectors[k * width + j]));
            }
        }
        UNROLL for (size_t k = 0; k < count; k++) {
            store(out + k * lanes + lane, sums[k]);
        }
    }
}

INLINE void sum_all(bool distance, const mere_similarity *s, const real *in, real *out,
                    size_t lanes) {
    const real *vectors = s->vectors;
    size_t k = 0;
    for (; k + TOGETHER <= s->count; k += TOGETHER) {
        sum_some(distance, TOGETHER, s->width, vectors + k * s->width, in, out + k * lanes, lanes);
    }
    for (; k < s->count; k++) {
        sum_some(distance, 1, s->width, vectors + k * s->width, in, out + k * lanes, lanes);
    }
}

INLINE vec shaped(const mere_similarity *s, vec sum) {
    if (s->kernel == MERE_KERNEL_RBF) {
        return vector_exp(sum * (real)-s->gamma);
    }
    const vec base = sum * (real)s->gamma + (real)s->offset;
    if (s->kernel == MERE_KERNEL_SIGMOID) {
        return vector_tanh(base);
    }
    vec power = base;
    for (size_t d = 1; d < s->degree; d++) {
        power *= base;
    }
    return power;
}

static void apply(const mere_similarity *s, const void *in, void *out, size_t lanes) {
    real *values = out;
    if (s->kernel == MERE_KERNEL_RBF) {
        sum_all(true, s, in, values, lanes);
    } else {
        sum_all(false, s, in, values, lanes);
    }
    if (s->kernel == MERE_KERNEL_LINEAR) {
        return;
    }
    size_t left = s->count * lanes;
    for (; left >= VECTOR; left -= VECTOR, values += VECTOR) {
        store(values, shaped(s, load(values)));
    }
    store_some(values, shaped(s, load_some(values, left)), left);
}

MERE_DEFINE_KERNELS(similarity) = {.apply = apply};
