#include "kernels/filters.h"
#include "kernels/simd.h"

// Keeps a decaying state out of the subnormal numbers, which are slow.
static const real trickle = (real)1e-20;

static void record(const mere_line *line, const mere_view *in, size_t feature) {
    real *ring = line->ring;
    real *latest = line->latest;
    const size_t stride = in->stride / sizeof(real);
    const real *values = (const real *)in->data + feature;
    const real leak = (real)line->leak;
    const bool difference = line->difference;
    const bool smooths = line->leak < 1;
    const size_t size = line->size;
    real before = line->first ? *values : latest[0];
    real made = latest[1];
    for (size_t t = 0, steps = in->steps, at = line->position; t < steps; t++) {
        const real heard = difference ? values[t * stride] - before : values[t * stride];
        before = values[t * stride];
        made = smooths ? (1 - leak) * made + (leak * heard + trickle) : heard;
        ring[at] = made;
        if (at < MERE_FILTER_STEPS) {
            ring[size + at] = made;
        }
        at = at + 1 == size ? 0 : at + 1;
    }
    latest[0] = before;
    latest[1] = made;
}

// The sums of a tile of steps fill half the registers.
enum { PANEL_VECTORS = MERE_PANEL / VECTOR, TILE = (VECTOR_BYTES == 64 ? 16 : 8) / PANEL_VECTORS };

INLINE void convolve_tile(const mere_panels *panels, size_t panel, const void *const *taps,
                          size_t first, size_t steps, real *out, size_t stride) {
    vec sums[TILE][PANEL_VECTORS];
    UNROLL for (size_t t = 0; t < steps; t++) {
        UNROLL for (size_t v = 0; v < PANEL_VECTORS; v++) {
            sums[t][v] = splat(0);
        }
    }
    for (size_t k = panels->starts[panel]; k < panels->starts[panel + 1]; k++) {
        const real *tap = (const real *)taps[panels->taps[k]] + first;
        const real *weights = (const real *)panels->weights + k * MERE_PANEL;
        __asm__("" : "+r"(tap));  // gcc would spend a register on each step's offset
        UNROLL for (size_t t = 0; t < steps; t++) {
            UNROLL for (size_t v = 0; v < PANEL_VECTORS; v++) {
                sums[t][v] += load(weights + v * VECTOR) * tap[t];
            }
        }
    }
    out += first * stride;
    UNROLL for (size_t t = 0; t < steps; t++, out += stride) {
        __asm__("" : "+r"(out));
        UNROLL for (size_t v = 0; v < PANEL_VECTORS; v++) {
            store(out + v * VECTOR, sums[t][v]);
        }
    }
}

static void convolve_panel(mere_panels panels, size_t panel, const void *const *taps, size_t steps,
                           real *out, size_t stride) {
    size_t t = 0;
    for (; t + TILE <= steps; t += TILE) {
        convolve_tile(&panels, panel, taps, t, TILE, out, stride);
    }
    for (; TILE > 4 && t + 4 <= steps; t += 4) {
        convolve_tile(&panels, panel, taps, t, TILE > 4 ? 4 : 1, out, stride);
    }
    for (; t < steps; t++) {
        convolve_tile(&panels, panel, taps, t, 1, out, stride);
    }
}

static void convolve(const mere_panels *panels, const void *const *taps, const mere_view *out) {
    const size_t stride = out->stride / sizeof(real);
    const size_t whole = out->width / MERE_PANEL;
    real *rows = (real *)out->data;
    for (size_t p = 0; p < whole; p++) {
        convolve_panel(*panels, p, taps, out->steps, rows + p * MERE_PANEL, stride);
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
