#include "kernels/sweep.h"
#include "kernels/simd.h"

// They are read a second time from the nearest caches, and share the loads of the vectors.
enum { ROWS_AT_ONCE = 4 };

typedef struct {
    vec earlier[ROWS_AT_ONCE], dots[ROWS_AT_ONCE], squares[ROWS_AT_ONCE];
} sums;

INLINE void look(const mere_sweep *s, real *rows, size_t count, bool update, size_t at,
                 size_t length, sums *so_far) {
    const vec features = load_some((const real *)s->features + at, length);
    const vec gains = update ? load_some((const real *)s->earlier_gains + at, length) : features;
    UNROLL for (size_t r = 0; r < count; r++) {
        vec value = load_some(rows + r * s->width + at, length);
        if (update) {
            value = (real)s->scale * (value - so_far->earlier[r] * gains);
            store_some(rows + r * s->width + at, value, length);
        }
        so_far->dots[r] += value * features;
        so_far->squares[r] += value * value;
    }
}

INLINE void add_gains(const mere_sweep *s, const real *rows, size_t count, const vec *seen,
                      size_t at, size_t length) {
    vec gains = load_some((real *)s->gains + at, length);
    UNROLL for (size_t r = 0; r < count; r++) {
        gains += seen[r] * load_some(rows + r * s->width + at, length);
    }
    store_some((real *)s->gains + at, gains, length);
}

INLINE double take_rows(const mere_sweep *s, size_t first, size_t count, bool update) {
    real *rows = (real *)s->matrix + first * s->width;
    real *seen = (real *)s->seen + first;
    const size_t whole = s->width / VECTOR * VECTOR;
    sums so_far = {0};
    UNROLL for (size_t r = 0; r < count; r++) {
        so_far.earlier[r] = splat(update ? seen[r] : 0);
    }
    for (size_t at = 0; at < whole; at += VECTOR) {
        look(s, rows, count, update, at, VECTOR, &so_far);
    }
    look(s, rows, count, update, whole, s->width - whole, &so_far);
    vec dots[ROWS_AT_ONCE];
    vec squares = {0};
    UNROLL for (size_t r = 0; r < count; r++) {
        seen[r] = sum_lanes(so_far.dots[r]);
        dots[r] = splat(seen[r]);
        squares += so_far.squares[r];
    }
    for (size_t at = 0; at < whole; at += VECTOR) {
        add_gains(s, rows, count, dots, at, VECTOR);
    }
    add_gains(s, rows, count, dots, whole, s->width - whole);
    return sum_lanes(squares);
}

INLINE double take_all(const mere_sweep *s, bool update) {
    double squares = 0;
    size_t first = 0;
    for (; first + ROWS_AT_ONCE <= s->rows; first += ROWS_AT_ONCE) {
        squares += take_rows(s, first, ROWS_AT_ONCE, update);
    }
    for (; first < s->rows; first++) {
        squares += take_rows(s, first, 1, update);
    }
    return squares;
}

static double run(const mere_sweep *sweep) {
    const mere_sweep s = *sweep;  // which the stores then cannot alias
    memset(s.gains, 0, s.width * sizeof(real));
    return s.earlier_gains ? take_all(&s, true) : take_all(&s, false);
}

MERE_DEFINE_KERNELS(sweep) = {.run = run};
