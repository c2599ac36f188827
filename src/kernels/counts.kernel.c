#include "kernels/counts.h"
#include "kernels/elementary.h"

// Whole numbers are added within a call, since their additions do not wait for each other.
#if MERE_BITS == 64
typedef int64_t tally __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef int32_t tally __attribute__((vector_size(VECTOR_BYTES)));
#endif

INLINE tally count_if_less(tally count, vec less, vec more) {
#if defined(__AVX512F__) && MERE_BITS == 32 && !defined(SIMDE_VERSION)
    // gcc would turn the mask into a vector first
    return (tally)_mm512_mask_sub_epi32((__m512i)count, _mm512_cmp_ps_mask(less, more, _CMP_LT_OQ),
                                        (__m512i)count, _mm512_set1_epi32(-1));
#else
    return count - (tally)(less < more);
#endif
}

INLINE vec load_part(const real *from, size_t count) {
    return count == VECTOR ? load(from) : load_some(from, count);
}

INLINE void add_to(real *counts, size_t used, tally count, vec last) {
    const vec sum = load_part(counts, used) + __builtin_convertvector(count, vec) + 0 * last;
    store_some(counts, sum, used);
}

// Some steps of one vector of inputs, of which the first `used` lanes are real.
typedef struct {
    const real *values;
    size_t stride, steps, used;
} column;

INLINE void count_levels(real *counts, const real *thresholds, size_t width, column in,
                         size_t levels) {
    vec limits[4];
    tally above[4];
    UNROLL for (size_t l = 0; l < levels; l++) {
        limits[l] = load_part(thresholds + l * width, in.used);
        above[l] = (tally){0};
    }
    vec value = {0};
    _Pragma("GCC unroll 2") for (size_t t = 0; t < in.steps; t++) {
        value = load(in.values + t * in.stride);
        UNROLL for (size_t l = 0; l < levels; l++) {
            above[l] = count_if_less(above[l], limits[l], value);
        }
    }
    UNROLL for (size_t l = 0; l < levels; l++) {
        add_to(counts + l * width, in.used, above[l], value);
    }
}

INLINE void count_column(real *counts, const real *thresholds, size_t levels, size_t width,
                         column in) {
    size_t l = 0;
    for (; l + 4 <= levels; l += 4) {
        count_levels(counts + l * width, thresholds + l * width, width, in, 4);
    }
    for (; l < levels; l++) {
        count_levels(counts + l * width, thresholds + l * width, width, in, 1);
    }
}

// The vector of inputs from `first` on, through `room` if it is not whole.
INLINE column column_at(const mere_view *in, size_t first, real *room) {
    const size_t stride = in->stride / sizeof(real);
    const real *values = (const real *)in->data + first;
    if (first + VECTOR <= in->width) {
        return (column){values, stride, in->steps, VECTOR};
    }
    gather_tail(room, values, stride, in->steps, in->width - first);
    return (column){room, VECTOR, in->steps, in->width - first};
}

static void above(void *counts, const void *thresholds, size_t levels, const mere_view *in) {
    real room[MERE_COUNTED_STEPS * VECTOR];
    for (size_t i = 0; i < in->width; i += VECTOR) {
        count_column((real *)counts + i, (const real *)thresholds + i, levels, in->width,
                     column_at(in, i, room));
    }
}

// A sum of logarithms is the logarithm of a product, whose exponent is kept apart.
INLINE void add_amplitudes(real *sums, real gain, column in) {
    const real_bits fraction = ((real_bits)1 << MANTISSA_BITS) - 1;
    vec product = splat(1);
    tally exponent = {0};
    vec value = {0};
    for (size_t t = 0; t < in.steps; t++) {
        value = load(in.values + t * in.stride);
        const vec_bits next = (vec_bits)(product * (1 + gain * at_least(value, -value)));
        exponent += (tally)(next >> MANTISSA_BITS) - EXPONENT_BIAS;
        product = (vec)((next & fraction) | (vec_bits)splat(1));
    }
    const vec logarithm =
        __builtin_convertvector(exponent, vec) * (real)M_LN2 + vector_log1p(product - 1);
    store_some(sums, load_part(sums, in.used) + logarithm + 0 * value, in.used);
}

static void amplitudes(void *sums, double gain, const mere_view *in) {
    real room[MERE_COUNTED_STEPS * VECTOR];
    for (size_t i = 0; i < in->width; i += VECTOR) {
        add_amplitudes((real *)sums + i, (real)gain, column_at(in, i, room));
    }
}

// Gives a competitor's steps as whole vectors, through `room` if they are not.
INLINE column competitor_of(column first, size_t offset, real *room) {
    first.values += offset;
    if (first.used == VECTOR) {
        return first;
    }
    gather_tail(room, first.values, first.stride, first.steps, first.used);
    return (column){room, VECTOR, first.steps, first.used};
}

// A competitor wins at all the steps at which it does not fall short of the extreme.
INLINE void count_wins(real *counts, size_t competitors, size_t groups, column first) {
    real room[MERE_COUNTED_STEPS * VECTOR];
    vec highest[MERE_COUNTED_STEPS];
    vec lowest[MERE_COUNTED_STEPS];
    const size_t steps = first.steps;
    for (size_t t = 0; t < steps; t++) {
        vec high = splat((real)MERE_COUNT_MARGIN);
        vec low = -high;
        for (size_t r = 0; first.used == VECTOR && r < competitors; r++) {
            const vec value = load(first.values + t * first.stride + r * groups);
            high = at_least(value, high);
            low = at_most(value, low);
        }
        highest[t] = high;
        lowest[t] = low;
    }
    for (size_t r = 0; first.used < VECTOR && r < competitors; r++) {
        const column in = competitor_of(first, r * groups, room);
        for (size_t t = 0; t < steps; t++) {
            highest[t] = at_least(load(in.values + t * VECTOR), highest[t]);
            lowest[t] = at_most(load(in.values + t * VECTOR), lowest[t]);
        }
    }
    const tally all = (tally){0} + (int32_t)steps;
    for (size_t r = 0; r < competitors; r++) {
        const column in = competitor_of(first, r * groups, room);
        tally below = {0};
        tally over = {0};
        vec value = {0};
        _Pragma("GCC unroll 4") for (size_t t = 0; t < steps; t++) {
            value = load(in.values + t * in.stride);
            below = count_if_less(below, value, highest[t]);
            over = count_if_less(over, lowest[t], value);
        }
        add_to(counts + r * groups, in.used, all - below, value);
        add_to(counts + (competitors + r) * groups, in.used, all - over, value);
    }
}

static void wins(void *counts, size_t competitors, const mere_view *in) {
    const size_t groups = in->width / competitors;
    const size_t stride = in->stride / sizeof(real);
    const real *values = (const real *)in->data;
    size_t g = 0;
    for (; g + VECTOR <= groups; g += VECTOR) {
        count_wins((real *)counts + g, competitors, groups,
                   (column){values + g, stride, in->steps, VECTOR});
    }
    if (g < groups) {
        count_wins((real *)counts + g, competitors, groups,
                   (column){values + g, stride, in->steps, groups - g});
    }
}

static void divide(void *shares, const void *counts, size_t count, double steps) {
    const real gain = 1 / (real)steps;
    for (size_t k = 0; k < count; k++) {
        ((real *)shares)[k] = gain * ((const real *)counts)[k];
    }
}

MERE_DEFINE_KERNELS(counts) = {
    .above = above, .wins = wins, .amplitudes = amplitudes, .divide = divide};
