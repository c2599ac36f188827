// The real and vector types of one kernel build. Only *.kernel.c files include this.
#ifndef MERE_KERNELS_SIMD_H
#define MERE_KERNELS_SIMD_H

#include "kernels/target.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define MERE_JOIN_AGAIN(a, b) a##b
#define MERE_JOIN(a, b) MERE_JOIN_AGAIN(a, b)
#define MERE_DEFINE_KERNELS(family)                                                                \
    const mere_##family##_kernels MERE_JOIN(mere_##family##_, MERE_TARGET)

// for bodies that are specialised by constant arguments
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#if MERE_BITS == 64
typedef double real;
typedef uint64_t real_bits;
#define X86_SUFFIX pd
#else
typedef float real;
typedef uint32_t real_bits;
#define X86_SUFFIX ps
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define X86(operation) MERE_JOIN(_mm512_##operation##_, X86_SUFFIX)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(operation) MERE_JOIN(_mm256_##operation##_, X86_SUFFIX)
#else
#define VECTOR_BYTES 16
#define X86(operation) MERE_JOIN(_mm_##operation##_, X86_SUFFIX)
#endif

#define VECTOR ((size_t)VECTOR_BYTES * 8 / MERE_BITS)  // reals in a vector

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits vec_bits __attribute__((vector_size(VECTOR_BYTES)));

INLINE vec splat(real value) {
    return value - (vec){0};
}

INLINE vec load(const real *from) {
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(real *to, vec value) {
    memcpy(to, &value, sizeof value);
}

// For the tail of an array: count <= VECTOR, and the other lanes read as 0.
INLINE vec load_some(const real *from, size_t count) {
    vec value = {0};
    memcpy(&value, from, count * sizeof(real));
    return value;
}

INLINE void store_some(real *to, vec value, size_t count) {
    memcpy(to, &value, count * sizeof(real));
}

// Copies `count` < VECTOR reals of each row into a vector of its own, whose other lanes are 0.
INLINE void gather_tail(real *to, const real *rows, size_t stride, size_t steps, size_t count) {
    memset(to, 0, steps * sizeof(vec));
    for (size_t i = 0; i < count; i++) {
        for (size_t t = 0; t < steps; t++) {
            to[t * VECTOR + i] = rows[t * stride + i];
        }
    }
}

// `mask` is the result of a comparison, cast to vec_bits.
INLINE vec pick(vec_bits mask, vec if_true, vec if_false) {
    return (vec)((mask & (vec_bits)if_true) | (~mask & (vec_bits)if_false));
}

// These two pass a NaN on, so that divergence is seen.
INLINE vec at_most(vec value, vec limit) {
#if defined(__x86_64__)
    return X86(min)(limit, value);
#else
    return pick((vec_bits)(limit < value), limit, value);
#endif
}

INLINE vec at_least(vec value, vec limit) {
#if defined(__x86_64__)
    return X86(max)(limit, value);
#else
    return pick((vec_bits)(limit > value), limit, value);
#endif
}

INLINE real sum_lanes(vec value) {
    real sum = 0;
    UNROLL for (size_t i = 0; i < VECTOR; i++) {
        sum += value[i];
    }
    return sum;
}

INLINE real dot(const real *weights, const real *x, size_t count) {
    vec sums[4] = {0};
    size_t j = 0;
    for (; j + 4 * VECTOR <= count; j += 4 * VECTOR) {
        UNROLL for (size_t k = 0; k < 4; k++) {
            sums[k] += load(weights + j + k * VECTOR) * load(x + j + k * VECTOR);
        }
    }
    for (; j + VECTOR <= count; j += VECTOR) {
        sums[0] += load(weights + j) * load(x + j);
    }
    real rest = 0;
    for (; j < count; j++) {
        rest += weights[j] * x[j];
    }
    return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3])) + rest;
}

#endif
