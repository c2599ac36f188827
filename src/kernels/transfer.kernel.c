#include "kernels/transfer.h"
#include "kernels/simd.h"

#include <float.h>
#include <math.h>

static size_t load_lane(const mere_view *to, size_t lane, const double *rows, const double *scaling,
                        double mark, const mere_view *known) {
    const double largest = MERE_BITS == 64 ? DBL_MAX : FLT_MAX;
    const size_t width = to->width;
    const size_t lanes = to->lanes;
    real *last = known ? (real *)known->data + lane : NULL;
    for (size_t t = 0; t < to->steps; t++, rows += width) {
        real *step = (real *)mere_view_step(to, t) + lane;
        for (size_t i = 0; i < width; i++) {
            const double value = scaling ? (rows[i] - scaling[i]) / scaling[width + i] : rows[i];
            const bool missing = isnan(value) || mere_is_mark(rows[i], mark);
            if (!missing && fabs(value) > largest) {
                return t * width + i;
            }
            step[i * lanes] = !missing ? (real)value : last ? last[i * lanes] : (real)NAN;
            if (last) {
                last[i * lanes] = step[i * lanes];
            }
        }
    }
    return SIZE_MAX;
}

static bool all_finite(const double *values, size_t count) {
    // adding 1 to an exponent of all ones carries into the sign; integers let the loop vectorise
    const uint64_t exponent = 0x7ff0000000000000U;
    uint64_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, values + i, sizeof bits);
        carries |= (bits & exponent) + ((uint64_t)1 << 52);
    }
    return carries >> 63 == 0;
}

INLINE void widen(double *restrict row, const real *restrict step, size_t width, size_t lanes) {
    for (size_t i = 0; i < width; i++) {
        row[i] = step[i * lanes];
    }
}

// Whole vectors are stored, since that keeps more lines on their way when the rows are not in
// cache.
INLINE void widen_lane(double *restrict row, const real *restrict step, size_t width,
                       size_t lanes) {
    typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
    enum { AT_ONCE = VECTOR_BYTES / sizeof(double) };
    size_t i = 0;
    for (; i + AT_ONCE <= width; i += AT_ONCE) {
        doubles some = {0};
        UNROLL for (size_t k = 0; k < AT_ONCE; k++) {
            some[k] = step[(i + k) * lanes];
        }
        memcpy(row + i, &some, sizeof some);
    }
    widen(row + i, step + i * lanes, width - i, lanes);
}

static size_t store_lane(double *rows, const mere_view *from, size_t lane, const double *scaling) {
    const size_t width = from->width;
    for (size_t t = 0; t < from->steps; t++) {
        const real *step = (const real *)mere_view_step(from, t) + lane;
        double *row = rows + t * width;
        if (from->lanes == 1) {
            widen(row, step, width, 1);
        } else {
            widen_lane(row, step, width, from->lanes);
        }
        for (size_t i = 0; scaling && i < width; i++) {
            row[i] = row[i] * scaling[width + i] + scaling[i];
        }
    }
    if (all_finite(rows, from->steps * width)) {
        return SIZE_MAX;
    }
    size_t step = 0;
    while (all_finite(rows + step * width, width)) {
        step++;
    }
    return step;
}

static void copy_lane(const mere_view *to, size_t to_lane, const mere_view *from,
                      size_t from_lane) {
    if (to->lanes == 1 && from->lanes == 1) {
        memcpy(to->data, from->data, from->width * sizeof(real));
        return;
    }
    for (size_t i = 0; i < from->width; i++) {
        ((real *)to->data)[i * to->lanes + to_lane] =
            ((const real *)from->data)[i * from->lanes + from_lane];
    }
}

static double distance(const mere_view *a, const mere_view *b) {
    real difference = 0;
    real size = 0;
    for (size_t i = 0; i < a->width; i++) {
        const real left = ((const real *)a->data)[i];
        const real right = ((const real *)b->data)[i];
        const real apart = left > right ? left - right : right - left;
        const real magnitude = left < 0 ? -left : left;
        if (!isfinite(apart)) {
            return INFINITY;
        }
        difference = apart > difference ? apart : difference;
        size = magnitude > size ? magnitude : size;
    }
    return difference == 0 ? 0 : (double)difference / fmax(size, difference);
}

MERE_DEFINE_KERNELS(transfer) = {
    .load = load_lane, .store = store_lane, .copy = copy_lane, .distance = distance};
