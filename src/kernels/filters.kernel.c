#include "kernels/filters.h"
#include "kernels/simd.h"

// Keeps a decaying state out of the subnormal numbers, which are slow.
static const real trickle = (real)1e-20;

// Leaves in `made` what the line makes of each value. Only the smoothing is a recurrence.
static void prepare_values(const mere_line *line, const real *values, size_t stride, size_t steps,
                           real *restrict made) {
    real *latest = line->latest;
    real before = line->first ? *values : latest[0];
    for (size_t t = 0; t < steps; t++) {
        made[t] = values[t * stride];
    }
    for (size_t t = 0; line->difference && t < steps; t++) {
        made[t] -= before;
        before = values[t * stride];
    }
    const real leak = (real)line->leak;
    real smooth = latest[1];
    for (size_t t = 0; line->leak < 1 && t < steps; t++) {
        made[t] = smooth = (1 - leak) * smooth + (leak * made[t] + trickle);
    }
    latest[0] = values[(steps - 1) * stride];
    latest[1] = made[steps - 1];
}

// The steps go in unwrapped, since the ring is followed by a copy of its start.
static void record(const mere_line *line, const mere_view *in, size_t feature) {
    real *ring = line->ring;
    const size_t start = line->position;
    const size_t end = start + in->steps;
    prepare_values(line, (const real *)in->data + feature, in->stride / sizeof(real), in->steps,
                   ring + start);
    if (start < MERE_FILTER_STEPS) {
        const size_t stop = end < MERE_FILTER_STEPS ? end : MERE_FILTER_STEPS;
        memcpy(ring + line->size + start, ring + start, (stop - start) * sizeof(real));
    }
    if (end > line->size) {
        memcpy(ring, ring + line->size, (end - line->size) * sizeof(real));
    }
}

// The sums of a tile of steps fill half the registers.
enum { PANEL_VECTORS = MERE_PANEL / VECTOR, TILE = (VECTOR_BYTES == 64 ? 16 : 8) / PANEL_VECTORS };

// `count` panels from this one on, which read the same taps.
INLINE void convolve_tile(const mere_panels *panels, size_t panel, size_t count,
                          const void *const *taps, size_t first, size_t steps, real *out,
                          size_t stride) {
    const size_t vectors = count * PANEL_VECTORS;
    const size_t entries = panels->starts[panel + 1] - panels->starts[panel];
    vec sums[TILE * PANEL_VECTORS];
    UNROLL for (size_t i = 0; i < steps * vectors; i++) {
        sums[i] = splat(0);
    }
    for (size_t k = panels->starts[panel]; k < panels->starts[panel + 1]; k++) {
        const real *tap = (const real *)taps[panels->taps[k]] + first;
        const real *weights = (const real *)panels->weights + k * MERE_PANEL;
        __asm__("" : "+r"(tap));  // gcc would spend a register on each step's offset
        UNROLL for (size_t t = 0; t < steps; t++) {
            UNROLL for (size_t v = 0; v < vectors; v++) {
                const size_t at =
                    v / PANEL_VECTORS * entries * MERE_PANEL + v % PANEL_VECTORS * VECTOR;
                sums[t * vectors + v] += load(weights + at) * tap[t];
            }
        }
    }
    out += first * stride;
    UNROLL for (size_t t = 0; t < steps; t++, out += stride) {
        __asm__("" : "+r"(out));
        UNROLL for (size_t v = 0; v < vectors; v++) {
            store(out + v * VECTOR, sums[t * vectors + v]);
        }
    }
}

INLINE void convolve_panels(mere_panels panels, size_t panel, size_t count, const void *const *taps,
                            size_t steps, real *out, size_t stride) {
    const size_t tile = TILE / count;
    size_t t = 0;
    for (; t + tile <= steps; t += tile) {
        convolve_tile(&panels, panel, count, taps, t, tile, out, stride);
    }
    for (; tile > 4 && t + 4 <= steps; t += 4) {
        convolve_tile(&panels, panel, count, taps, t, tile > 4 ? 4 : 1, out, stride);
    }
    for (; t < steps; t++) {
        convolve_tile(&panels, panel, count, taps, t, 1, out, stride);
    }
}

static void convolve_panel(mere_panels panels, size_t panel, const void *const *taps, size_t steps,
                           real *out, size_t stride) {
    convolve_panels(panels, panel, 1, taps, steps, out, stride);
}

// A panel of one vector loads a value for each product. Two that read the same taps share those.
enum { TOGETHER = PANEL_VECTORS == 1 ? 2 : 1 };

static bool pairs_with_next(const mere_panels *panels, size_t panel) {
    const size_t *starts = panels->starts + panel;
    const size_t entries = starts[1] - starts[0];
    return starts[2] - starts[1] == entries &&
           memcmp(panels->taps + starts[0], panels->taps + starts[1], entries * sizeof(uint32_t)) ==
               0;
}

static void convolve(const mere_panels *panels, const void *const *taps, const mere_view *out) {
    const size_t stride = out->stride / sizeof(real);
    const size_t whole = out->width / MERE_PANEL;
    real *rows = (real *)out->data;
    for (size_t p = 0; p < whole; p++) {
        if (TOGETHER > 1 && p + 1 < whole && pairs_with_next(panels, p)) {
            convolve_panels(*panels, p, TOGETHER, taps, out->steps, rows + p * MERE_PANEL, stride);
            p++;
        } else {
            convolve_panel(*panels, p, taps, out->steps, rows + p * MERE_PANEL, stride);
        }
    }
    if (out->width % MERE_PANEL) {
        real rest[MERE_FILTER_STEPS * MERE_PANEL];
        convolve_panel(*panels, whole, taps, out->steps, rest, MERE_PANEL);
        for (size_t i = 0; i < out->width % MERE_PANEL; i++) {
            for (size_t t = 0; t < out->steps; t++) {
                rows[t * stride + whole * MERE_PANEL + i] = rest[t * MERE_PANEL + i];
            }
        }
    }
}

// Several vectors take turns, since each step waits for the one before.
INLINE void oscillate_some(const real *factors, real *state, size_t padded, real *drives,
                           size_t stride, size_t steps, size_t vectors) {
    vec re[4];
    vec im[4];
    UNROLL for (size_t v = 0; v < vectors; v++) {
        re[v] = load(state + v * VECTOR);
        im[v] = load(state + padded + v * VECTOR);
    }
    for (size_t t = 0; t < steps; t++, drives += stride) {
        UNROLL for (size_t v = 0; v < vectors; v++) {
            const real *own = factors + v * VECTOR;
            const vec drive = load(drives + v * VECTOR) + trickle;
            const vec next =
                load(own + 2 * padded) * drive - load(own + padded) * im[v] + load(own) * re[v];
            im[v] = load(own + 3 * padded) * drive + load(own + padded) * re[v] + load(own) * im[v];
            re[v] = next;
            store(drives + v * VECTOR, next);
        }
    }
    UNROLL for (size_t v = 0; v < vectors; v++) {
        store(state + v * VECTOR, re[v]);
        store(state + padded + v * VECTOR, im[v]);
    }
}

static void oscillate(const void *all_factors, void *all_state, const mere_view *drives) {
    const real *factors = all_factors;
    real *state = all_state;
    real *rows = (real *)drives->data;
    const size_t width = drives->width;
    const size_t steps = drives->steps;
    const size_t padded = (width + MERE_PANEL - 1) / MERE_PANEL * MERE_PANEL;
    const size_t stride = drives->stride / sizeof(real);
    size_t i = 0;
    for (; i + 4 * VECTOR <= width; i += 4 * VECTOR) {
        oscillate_some(factors + i, state + i, padded, rows + i, stride, steps, 4);
    }
    for (; i + VECTOR <= width; i += VECTOR) {
        oscillate_some(factors + i, state + i, padded, rows + i, stride, steps, 1);
    }
    if (i < width) {
        real rest[MERE_FILTER_STEPS * VECTOR];
        gather_tail(rest, rows + i, stride, steps, width - i);
        oscillate_some(factors + i, state + i, padded, rest, VECTOR, steps, 1);
        for (size_t k = 0; i + k < width; k++) {
            for (size_t t = 0; t < steps; t++) {
                rows[t * stride + i + k] = rest[t * VECTOR + k];
            }
        }
    }
}

MERE_DEFINE_KERNELS(filters) = {.record = record, .convolve = convolve, .oscillate = oscillate};
