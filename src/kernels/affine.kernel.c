#include "kernels/affine.h"
#include "kernels/simd.h"

INLINE size_t column_at(const void *columns, size_t entry, bool wide) {
    return wide ? ((const uint32_t *)columns)[entry] : ((const uint16_t *)columns)[entry];
}

INLINE size_t true_row(const mere_affine *affine, size_t packed) {
    return affine->order ? packed - packed % MERE_WINDOW + affine->order[packed] : packed;
}

// ---- One stream: a slice's rows lie side by side in the lanes.

#if VECTOR_BYTES > MERE_BITS
#define PART_BYTES MERE_BITS  // a whole slice: 8 reals
#else
#define PART_BYTES VECTOR_BYTES
#endif
typedef real part __attribute__((vector_size(PART_BYTES), may_alias));
#define PART_ROWS (sizeof(part) / sizeof(real))
#define PARTS (MERE_SLICE / PART_ROWS)

// Scalar loads beat the gather instructions. Narrow indices come in pairs, to spare the load ports.
INLINE part gather(const real *x, const void *columns, size_t entry, bool wide) {
    part gathered = {0};
    UNROLL for (size_t r = 0; r < PART_ROWS; r += 2) {
        uint32_t pair = 0;
        memcpy(&pair, (const uint16_t *)columns + entry + r, sizeof pair);
        gathered[r] = x[wide ? column_at(columns, entry + r, true) : pair & UINT16_MAX];
        gathered[r + 1] = x[wide ? column_at(columns, entry + r + 1, true) : pair >> 16];
    }
    return gathered;
}

INLINE void add_sparse(part *sums, const mere_term *term, const real *x, size_t slice, bool wide) {
    const real *values = term->values;
    const size_t end = term->starts[slice + 1];
    for (size_t entry = term->starts[slice]; entry < end; entry += MERE_SLICE) {
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            const size_t at = entry + p * PART_ROWS;
            sums[p] += *(const part *)(values + at) * gather(x, term->columns, at, wide);
        }
    }
}

INLINE void add_dense(part *sums, const mere_term *term, const real *x, size_t slice) {
    const part *values = (const part *)term->values + slice * term->cols * PARTS;
    size_t j = 0;
    if (term->cols >= 8) {
        // separate sums hide the latency of each addition
        part more[4][PARTS] = {0};
        for (; j + 4 <= term->cols; j += 4) {
            UNROLL for (size_t k = 0; k < 4 * PARTS; k++) {
                more[k / PARTS][k % PARTS] += values[j * PARTS + k] * x[j + k / PARTS];
            }
        }
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            sums[p] += (more[0][p] + more[1][p]) + (more[2][p] + more[3][p]);
        }
    }
    for (; j < term->cols; j++) {
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            sums[p] += values[j * PARTS + p] * x[j];
        }
    }
}

static void one_stream(const mere_affine *affine, const void *const *x, real *restrict out,
                       size_t first, size_t end) {
    for (size_t row = first; row < end; row += MERE_SLICE) {
        const size_t slice = row / MERE_SLICE;
        part sums[PARTS];
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            sums[p] = ((const part *)affine->bias)[slice * PARTS + p];
        }
        for (size_t t = 0; t < affine->term_count; t++) {
            const mere_term *term = &affine->terms[t];
            if (!term->starts) {
                add_dense(sums, term, x[t], slice);
            } else if (term->wide) {
                add_sparse(sums, term, x[t], slice, true);
            } else {
                add_sparse(sums, term, x[t], slice, false);
            }
        }
        const bool whole = !affine->order && row + MERE_SLICE <= end;
        real spilled[MERE_SLICE];
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            const part sum = sums[p];
            memcpy((whole ? out + row : spilled) + p * PART_ROWS, &sum, sizeof sum);
        }
        for (size_t r = 0; !whole && r < MERE_SLICE && row + r < end; r++) {
            out[true_row(affine, row + r)] = spilled[r];
        }
    }
}

// ---- Many streams: they lie side by side in the lanes, so nothing is gathered. A tile is 8
// vectors of sums: 8 rows one vector wide, or 4 rows two vectors wide.

enum { TILE = 8 };

INLINE void tile_sparse(vec *sums, const mere_term *term, const real *x, size_t row, size_t vectors,
                        bool wide) {
    const real *values = term->values;
    const size_t end = term->starts[row / MERE_SLICE + 1];
    for (size_t entry = term->starts[row / MERE_SLICE] + row % MERE_SLICE; entry < end;
         entry += MERE_SLICE) {
        UNROLL for (size_t k = 0; k < TILE; k++) {
            const size_t at = entry + k / vectors;
            const size_t source = column_at(term->columns, at, wide) * vectors + k % vectors;
            sums[k] += values[at] * load(x + source * VECTOR);
        }
    }
}

INLINE void tile_dense(vec *sums, const mere_term *term, const real *x, size_t row,
                       size_t vectors) {
    const real *values =
        (const real *)term->values + (row - row % MERE_SLICE) * term->cols + row % MERE_SLICE;
    for (size_t j = 0; j < term->cols; j++) {
        UNROLL for (size_t k = 0; k < TILE; k++) {
            sums[k] += values[j * MERE_SLICE + k / vectors] *
                       load(x + (j * vectors + k % vectors) * VECTOR);
        }
    }
}

INLINE void many_streams(const mere_affine *affine, const void *const *x, real *restrict out,
                         size_t first, size_t end, size_t vectors) {
    for (size_t row = first; row < end; row += TILE / vectors) {
        vec sums[TILE];
        UNROLL for (size_t k = 0; k < TILE; k++) {
            sums[k] = splat(((const real *)affine->bias)[row + k / vectors]);
        }
        for (size_t t = 0; t < affine->term_count; t++) {
            const mere_term *term = &affine->terms[t];
            if (!term->starts) {
                tile_dense(sums, term, x[t], row, vectors);
            } else if (term->wide) {
                tile_sparse(sums, term, x[t], row, vectors, true);
            } else {
                tile_sparse(sums, term, x[t], row, vectors, false);
            }
        }
        if (!affine->order && row + TILE / vectors <= end) {
            UNROLL for (size_t k = 0; k < TILE; k++) {
                store(out + (row * vectors + k) * VECTOR, sums[k]);
            }
            continue;
        }
        UNROLL for (size_t k = 0; k < TILE; k++) {
            if (row + k / vectors < end) {
                const size_t place = true_row(affine, row + k / vectors) * vectors + k % vectors;
                store(out + place * VECTOR, sums[k]);
            }
        }
    }
}

// ---- Few rows, such as a readout: a dot product for each.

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

INLINE void add_dots(real *out, const real *weights, const real *x, size_t count, size_t vectors) {
    vec sums[TILE] = {0};
    size_t j = 0;
    for (; j + TILE / vectors <= count; j += TILE / vectors) {
        UNROLL for (size_t k = 0; k < TILE; k++) {
            sums[k] += weights[j + k / vectors] * load(x + (j * vectors + k) * VECTOR);
        }
    }
    UNROLL for (size_t v = 0; v < vectors; v++) {
        vec sum = load(out + v * VECTOR);
        for (size_t rest = j; rest < count; rest++) {
            sum += weights[rest] * load(x + (rest * vectors + v) * VECTOR);
        }
        UNROLL for (size_t k = v; k < TILE; k += vectors) {
            sum += sums[k];
        }
        store(out + v * VECTOR, sum);
    }
}

static void few_rows(const mere_affine *affine, const void *const *x, real *out, size_t lanes) {
    for (size_t row = 0; row < affine->rows; row++, out += lanes) {
        for (size_t s = 0; s < lanes; s++) {
            out[s] = ((const real *)affine->bias)[row];
        }
        for (size_t t = 0; t < affine->term_count; t++) {
            const size_t cols = affine->terms[t].cols;
            const real *weights = (const real *)affine->terms[t].values + row * cols;
            if (lanes == 1) {
                *out += dot(weights, x[t], cols);
            } else if (lanes == VECTOR) {
                add_dots(out, weights, x[t], cols, 1);
            } else {
                add_dots(out, weights, x[t], cols, 2);
            }
        }
    }
}

static void apply(const mere_affine *affine, const void *const *x, void *out, size_t lanes,
                  size_t first, size_t end) {
    if (affine->thin) {
        few_rows(affine, x, out, lanes);
    } else if (lanes == 1) {
        one_stream(affine, x, out, first, end);
    } else if (lanes == VECTOR) {
        many_streams(affine, x, out, first, end, 1);
    } else {
        many_streams(affine, x, out, first, end, 2);
    }
}

MERE_DEFINE_KERNELS(affine) = {.apply = apply};
