#include "kernels/affine.h"
#include "kernels/simd.h"

// The column of entry k of a slice's row of entries. A sparse product is bound by its loads, so
// narrow indices come four at a time.
INLINE size_t column_at(const void *columns, size_t entry, size_t k, bool wide) {
    if (wide) {
        return ((const uint32_t *)columns)[entry + k];
    }
    uint64_t four = 0;
    memcpy(&four, (const uint16_t *)columns + entry + k - k % 4, sizeof four);
    return k % 4 == 1 ? (uint32_t)four >> 16 : (four >> 16 * (k % 4)) & UINT16_MAX;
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
typedef real part __attribute__((vector_size(PART_BYTES), aligned(sizeof(real)), may_alias));
#define PART_ROWS (sizeof(part) / sizeof(real))
#define PARTS (MERE_SLICE / PART_ROWS)

enum { LONG_ROW = 8, CHAINS = PARTS > 2 ? 2 : 4 };

// One term's share of some slices: to = from + M x. `to` may be `from`.
typedef struct {
    const part *from;
    part *to;
    size_t first, end;
} sweep;

INLINE real load_as_integer(const real *from) {
    union {
        real_bits bits;
        real value;
    } loaded;
    memcpy(&loaded, from, sizeof loaded);
    __asm__("" : "+r"(loaded.bits));
    return loaded.value;
}

// Scalar loads beat the gather instructions. AVX-512 fills a lane under a mask, of which it has
// only seven, and can take a value from the integer unit, which has loads to spare.
INLINE part gather(const real *x, const void *columns, size_t entry, size_t first, bool wide) {
    const bool masks = VECTOR_BYTES == 64 && MERE_BITS == 64;
    part gathered = (masks ? x[column_at(columns, entry, first, wide)] : 0) - (part){0};
    UNROLL for (size_t r = masks; r < PART_ROWS; r++) {
        const real *operand = x + column_at(columns, entry, first + r, wide);
        gathered[r] = masks && r % 4 == 3 ? load_as_integer(operand) : *operand;
    }
    return gathered;
}

INLINE void add_sparse(sweep s, mere_term term, const real *x, bool wide) {
    size_t entry = term.starts[s.first];
    for (size_t slice = s.first; slice < s.end; slice++, s.from += PARTS, s.to += PARTS) {
        part sums[PARTS];
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            sums[p] = s.from[p];
        }
        for (const size_t end = term.starts[slice + 1]; entry < end; entry += MERE_SLICE) {
            UNROLL for (size_t p = 0; p < PARTS; p++) {
                const part gathered = gather(x, term.columns, entry, p * PART_ROWS, wide);
                sums[p] += ((const part *)((const real *)term.values + entry))[p] * gathered;
            }
        }
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            s.to[p] = sums[p];
        }
    }
}

// In a long row, several `chains` of sums hide the latency of each addition.
INLINE void add_dense(sweep s, const part *values, size_t cols, const real *x, size_t chains) {
    values += s.first * cols * PARTS;
    for (size_t slice = s.first; slice < s.end; slice++, s.from += PARTS, s.to += PARTS) {
        part sums[4][PARTS] = {0};
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            sums[0][p] = s.from[p];
        }
        size_t j = 0;
        for (; j + chains <= cols; j += chains, values += chains * PARTS) {
            UNROLL for (size_t k = 0; k < chains * PARTS; k++) {
                sums[k / PARTS][k % PARTS] += values[k] * x[j + k / PARTS];
            }
        }
        for (; j < cols; j++, values += PARTS) {
            UNROLL for (size_t p = 0; p < PARTS; p++) {
                sums[0][p] += values[p] * x[j];
            }
        }
        UNROLL for (size_t p = 0; p < PARTS; p++) {
            UNROLL for (size_t k = 1; k < chains; k++) {
                sums[0][p] += sums[k][p];
            }
            s.to[p] = sums[0][p];
        }
    }
}

INLINE void add_bands(sweep s, mere_term term, size_t slices, const real *x, bool wide) {
    for (size_t band = 0; band < term.bands; band++, term.starts += slices, s.from = s.to) {
        add_sparse(s, term, x, wide);
    }
}

INLINE void add_term(sweep s, const mere_term *term, size_t slices, const real *restrict x) {
    if (term->starts && term->wide) {
        add_bands(s, *term, slices, x, true);
    } else if (term->starts) {
        add_bands(s, *term, slices, x, false);
    } else if (term->cols == 1) {
        add_dense(s, term->values, 1, (const real[]){*x}, 1);
    } else if (term->cols < LONG_ROW) {
        add_dense(s, term->values, term->cols, x, 1);
    } else {
        add_dense(s, term->values, term->cols, x, CHAINS);
    }
}

// A term at a time, since choosing among their forms for each slice costs as much as a short row.
static void one_window(const mere_affine *affine, const void *const *x, real *out, size_t first,
                       size_t count) {
    _Alignas(VECTOR_BYTES) real spare[MERE_WIDE_WINDOW];
    real *sums = affine->order || count % MERE_SLICE ? spare : out + first;
    sweep s = {(const part *)((const real *)affine->bias + first), (part *)sums, first / MERE_SLICE,
               (first + count + MERE_SLICE - 1) / MERE_SLICE};
    size_t t = 0;
    do {
        add_term(s, &affine->terms[t], affine->slices, x[t]);
        s.from = s.to;
    } while (++t < affine->term_count);
    if (affine->order) {
        for (size_t r = 0; r < count; r++) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the slices cover the rows
            out[first + r / MERE_WINDOW * MERE_WINDOW + affine->order[first + r]] = spare[r];
        }
    } else if (sums == spare) {
        memcpy(out + first, spare, count * sizeof(real));
    }
}

// ---- Several steps of one stream, for long dense rows. The sums keep the order of add_dense.

enum { STEPS = 8 / PARTS };

INLINE void add_column(part sums[STEPS][PARTS], const part *values, const real *const *x,
                       size_t j) {
    UNROLL for (size_t k = 0; k < STEPS * PARTS; k++) {
        sums[k / PARTS][k % PARTS] += values[j * PARTS + k % PARTS] * x[k / PARTS][j];
    }
}

INLINE void slice_steps(const mere_affine *affine, size_t row, const real *const *x,
                        part totals[STEPS][PARTS]) {
    const size_t cols = affine->terms[0].cols;
    const size_t chained = cols - cols % CHAINS;
    const part *values = (const part *)((const real *)affine->terms[0].values + row * cols);
    // the processor does not foresee loads that skip about
    const part *next = row + MERE_SLICE < affine->rows ? values + cols * PARTS : values;
    const part *bias = (const part *)((const real *)affine->bias + row);
    const part zeros[PARTS] = {0};
    for (size_t chain = 0; chain < CHAINS; chain++) {
        part sums[STEPS][PARTS];
        UNROLL for (size_t k = 0; k < STEPS * PARTS; k++) {
            sums[k / PARTS][k % PARTS] = (chain ? zeros : bias)[k % PARTS];
        }
        for (size_t j = chain; j < chained; j += CHAINS) {
            __builtin_prefetch(next + j * PARTS);
            add_column(sums, values, x, j);
        }
        for (size_t j = chained; chain == 0 && j < cols; j++) {
            add_column(sums, values, x, j);
        }
        UNROLL for (size_t k = 0; k < STEPS * PARTS; k++) {
            totals[k / PARTS][k % PARTS] += sums[k / PARTS][k % PARTS];
        }
    }
}

// A last group of fewer steps is filled up with repeats.
static void dense_steps(const mere_affine *affine, const mere_view *x, const mere_view *out,
                        size_t row, size_t count) {
    for (size_t t = 0; t < x->steps; t += STEPS) {
        const real *operands[STEPS];
        UNROLL for (size_t k = 0; k < STEPS; k++) {
            operands[k] = mere_view_step(x, t + k < x->steps ? t + k : t);
        }
        part totals[STEPS][PARTS] = {0};
        slice_steps(affine, row, operands, totals);
        for (size_t k = 0; k < STEPS && t + k < x->steps; k++) {
            real *to = (real *)mere_view_step(out, t + k) + row;
            count == MERE_SLICE ? memcpy(to, totals[k], sizeof totals[k])
                                : memcpy(to, totals[k], count * sizeof *to);
        }
    }
}

// ---- Many streams: they lie side by side in the lanes, so nothing is gathered. A tile is 8
// vectors of sums: 8 rows one vector wide, or 4 rows two vectors wide.

enum { TILE = 8 };

INLINE void tile_sparse(vec *sums, const mere_term *term, const size_t *start, const real *x,
                        size_t row, size_t vectors, bool wide) {
    const real *values = term->values;
    for (size_t entry = start[0] + row % MERE_SLICE; entry < start[1]; entry += MERE_SLICE) {
        UNROLL for (size_t k = 0; k < TILE; k++) {
            const size_t column = column_at(term->columns, entry, k / vectors, wide);
            sums[k] +=
                values[entry + k / vectors] * load(x + (column * vectors + k % vectors) * VECTOR);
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
                         size_t first, size_t end, size_t vectors, bool banded) {
    for (size_t row = first; row < end; row += TILE / vectors) {
        vec sums[TILE];
        UNROLL for (size_t k = 0; k < TILE; k++) {
            sums[k] = splat(((const real *)affine->bias)[row + k / vectors]);
        }
        for (size_t t = 0; t < affine->term_count; t++) {
            const mere_term *term = &affine->terms[t];
            if (!term->starts) {
                tile_dense(sums, term, x[t], row, vectors);
                continue;
            }
            const size_t *start = term->starts + row / MERE_SLICE;
            size_t bands = banded ? term->bands : 1;
            do {
                if (term->wide) {
                    tile_sparse(sums, term, start, x[t], row, vectors, true);
                } else {
                    tile_sparse(sums, term, start, x[t], row, vectors, false);
                }
            } while (--bands > 0 && (start += affine->slices));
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

INLINE void either_width(const mere_affine *affine, const void *const *x, real *out, size_t lanes,
                         size_t first, size_t end, bool banded) {
    if (lanes == VECTOR) {
        many_streams(affine, x, out, first, end, 1, banded);
    } else {
        many_streams(affine, x, out, first, end, 2, banded);
    }
}

// ---- Few rows, such as a readout: a dot product for each.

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
        const size_t window = mere_affine_window(affine, 1);
        for (size_t row = first; row < end; row += window) {
            one_window(affine, x, out, row, end - row < window ? end - row : window);
        }
    } else if (affine->banded) {
        either_width(affine, x, out, lanes, first, end, true);
    } else {
        either_width(affine, x, out, lanes, first, end, false);
    }
}

static void apply_steps(const mere_affine *affine, const mere_view *x, const mere_view *out,
                        size_t first, size_t end) {
    if (affine->thin || affine->terms[0].starts || affine->terms[0].cols < LONG_ROW) {
        for (size_t t = 0; t < x->steps; t++) {
            apply(affine, &(const void *){mere_view_step(x, t)}, mere_view_step(out, t), 1, first,
                  end);
        }
        return;
    }
    for (size_t row = first; row < end; row += MERE_SLICE) {
        dense_steps(affine, x, out, row, end - row < MERE_SLICE ? end - row : MERE_SLICE);
    }
}

MERE_DEFINE_KERNELS(affine) = {.apply = apply, .apply_steps = apply_steps};
