// Vector tanh and exp, accurate to a few units in the last place. Only kernels include this.
//
// Both write e^2x as 2^k (even + odd) / (even - odd), where even and odd are the halves of a Padé
// approximant in the remainder of x over ln(2) / 2. So each needs a single division.
#ifndef MERE_KERNELS_ELEMENTARY_H
#define MERE_KERNELS_ELEMENTARY_H

#include "kernels/simd.h"

#include <math.h>

#if MERE_BITS == 64
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023, TANH_SATURATES = 20, EXP_LIMIT = 700 };
#else
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127, TANH_SATURATES = 10, EXP_LIMIT = 85 };
#endif

typedef struct {
    vec half_power, even, odd;
} exp_parts;

INLINE exp_parts split_exp_of_twice(vec x) {
    // adding this rounds to a whole number k, and leaves k - 1 + bias in the lowest bits
    const real rounder = (real)((real_bits)3 << (MANTISSA_BITS - 1)) + EXPONENT_BIAS - 1;
    const vec rounded = x * (real)(2 / M_LN2) + rounder;
    const vec r = x - (rounded - rounder) * (real)(M_LN2 / 2);
    const vec square = r * r;
    exp_parts parts = {.half_power = (vec)((vec_bits)rounded << MANTISSA_BITS)};
#if MERE_BITS == 64
    parts.even = ((square + 210) * square + 4725) * square + 10395;
    parts.odd = ((square * 21 + 1260) * square + 10395) * r;
#else
    parts.even = square * 6 + 15;
    parts.odd = (square + 15) * r;
#endif
    return parts;
}

INLINE vec clamp_to(vec x, real limit) {
    return at_most(at_least(x, splat(-limit)), splat(limit));
}

INLINE vec vector_tanh(vec x) {
    const exp_parts e = split_exp_of_twice(clamp_to(x, TANH_SATURATES));
    const vec sum = e.even + e.odd;
    return ((e.half_power - (real)0.5) * sum + e.odd) / ((e.half_power + (real)0.5) * sum - e.odd);
}

// Arguments beyond EXP_LIMIT count as that limit.
INLINE vec vector_exp(vec x) {
    const exp_parts e = split_exp_of_twice(clamp_to(x, EXP_LIMIT) * (real)0.5);
    return (e.half_power + e.half_power) * ((e.even + e.odd) / (e.even - e.odd));
}

// log(1 + x) for 0 <= x <= 1, as 2 atanh(s) with s <= 1/3
INLINE vec vector_log1p(vec x) {
    const vec s = x / (x + 2);
    const vec square = s * s;
    vec series = {0};
    UNROLL for (int term = MERE_BITS / 4 - 1; term >= 0; term--) {
        series = series * square + (real)2 / (real)(2 * term + 1);
    }
    return s * series;
}

// Softmax, which is not a function of one value, is left to the caller.
INLINE vec vector_activation(mere_activation function, vec v) {
    const vec zero = {0};
    switch (function) {
    case MERE_TANH:
        return vector_tanh(v);
    case MERE_SIGMOID:
        return 1 / (1 + vector_exp(-v));
    case MERE_RELU:
        return at_least(v, zero);
    case MERE_SOFTPLUS:
        return at_least(v, zero) + vector_log1p(vector_exp(at_most(v, -v)));
    default:
        return v;
    }
}

#endif
