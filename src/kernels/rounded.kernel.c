#include "kernels/rounded.h"
#include "kernels/simd.h"

#include <math.h>

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));

// A block is stored a panel of columns at a time, and a tile of sums is one panel wide.
enum { WORDS = VECTOR_BYTES / 4, PANEL = 2 * WORDS, TILE_ROWS = 4, PAIRS = MERE_ROUNDED_ROWS / 2 };

INLINE size_t place_of(size_t column) {
    return column / PANEL * PANEL * PAIRS + column % PANEL;
}

static void measure(mere_rounded *block, const double *values, size_t stride) {
    double squares[MERE_ROUNDED_COLUMNS] = {0};
    double peak[MERE_ROUNDED_COLUMNS] = {0};
    const size_t columns = block->columns;
    for (size_t r = 0; r < block->rows; r++, values += stride) {
        for (size_t j = 0; j < columns; j++) {
            const double square = values[j] * values[j];
            squares[j] += square;
            peak[j] = square > peak[j] ? square : peak[j];
        }
    }
    // No product of two columns exceeds that of their lengths, to which rounding adds 8 at most.
    const double longest = 46330;  // under the root of 2^31
    const double finest = 1e-150;  // below which squares may have underflowed
    memset(block->steps, 0, sizeof block->steps);
    for (size_t j = 0; j < columns; j++) {
        const double step = fmax(sqrt(squares[j]) / longest, sqrt(peak[j]) / INT16_MAX);
        block->steps[j] = isfinite(squares[j]) ? fmax(step, finest) : INFINITY;
    }
}

INLINE void round_row(const mere_rounded *block, const double *per_step, double *restrict values,
                      uint32_t *restrict pairs, unsigned shift) {
    const double rounder = 0x1.8p52;
    const size_t columns = block->columns;
    for (size_t j = 0; j < columns; j++) {
        const double whole = values[j] * per_step[j] + rounder - rounder;
        values[j] = whole * block->steps[j];
        pairs[j] |= ((uint32_t)(int32_t)whole & UINT16_MAX) << shift;
    }
}

static void round_block(mere_rounded *block, double *values, size_t stride) {
    double per_step[MERE_ROUNDED_COLUMNS];
    for (size_t j = 0; j < block->columns; j++) {
        per_step[j] = 1 / block->steps[j];
    }
    for (size_t r = 0; r < block->rows; r += 2) {
        uint32_t pairs[MERE_ROUNDED_COLUMNS] = {0};
        round_row(block, per_step, values + r * stride, pairs, 0);
        if (r + 1 < block->rows) {
            round_row(block, per_step, values + (r + 1) * stride, pairs, 16);
        }
        for (size_t j = 0; j < MERE_ROUNDED_COLUMNS; j += PANEL) {
            memcpy(block->pairs + place_of(j) + r / 2 * PANEL, pairs + j, PANEL * sizeof *pairs);
        }
    }
}

// ---- Running sums, one for each word, of the products of both its halves.

#if defined(__x86_64__)
typedef words running;

INLINE running add_pairs(running sums, words a, words b) {
#if VECTOR_BYTES == 64
    return sums + (words)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif VECTOR_BYTES == 32
    return sums + (words)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
    return sums + (words)_mm_madd_epi16((__m128i)a, (__m128i)b);
#endif
}

INLINE words total(running sums) {
    return sums;
}
#else
typedef struct {
    int32x4_t low, high;
} running;

INLINE running add_pairs(running sums, words a, words b) {
    return (running){vmlal_s16(sums.low, vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                     vmlal_high_s16(sums.high, (int16x8_t)a, (int16x8_t)b)};
}

INLINE words total(running sums) {
    return (words)vpaddq_s32(sums.low, sums.high);
}
#endif

typedef union {
    words vectors[TILE_ROWS][2];
    int32_t sums[TILE_ROWS][PANEL];
} tile;

INLINE void multiply(const uint32_t *a, const uint32_t *b, size_t pairs, tile *out) {
    running sums[TILE_ROWS][2] = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < pairs * PANEL; at += PANEL) {
        UNROLL for (size_t i = 0; i < TILE_ROWS; i++) {
            UNROLL for (size_t v = 0; v < 2; v++) {
                sums[i][v] =
                    add_pairs(sums[i][v], a[at + i] + (words){0}, ((const words *)(b + at))[v]);
            }
        }
    }
    UNROLL for (size_t k = 0; k < 2 * (size_t)TILE_ROWS; k++) {
        out->vectors[k / 2][k % 2] = total(sums[k / 2][k % 2]);
    }
}

INLINE void add_scaled(double *restrict sums, const int32_t *whole, double step,
                       const double *steps, size_t first, size_t end) {
    for (size_t j = first; j < end; j++) {
        sums[j] += step * steps[j] * whole[j];
    }
}

static void add_tile(const mere_rounded *a, const mere_rounded *b, size_t row, size_t column,
                     double *sums, size_t stride) {
    const size_t rows = a->columns - row < TILE_ROWS ? a->columns - row : TILE_ROWS;
    const size_t end = b->columns - column < PANEL ? b->columns - column : PANEL;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < end; j += 8) {
            __builtin_prefetch(sums + i * stride + j, 1);
        }
        __builtin_prefetch(sums + i * stride + end - 1, 1);
    }
    tile t;
    multiply(a->pairs + place_of(row), b->pairs + place_of(column), (a->rows + 1) / 2, &t);
    for (size_t i = 0; i < rows; i++, sums += stride) {
        const size_t first = a == b && row + i > column ? row + i - column : 0;
        if (first == 0 && end == PANEL) {
            add_scaled(sums, t.sums[i], a->steps[row + i], b->steps + column, 0, PANEL);
        } else {
            add_scaled(sums, t.sums[i], a->steps[row + i], b->steps + column, first, end);
        }
    }
}

// A panel of each block at a time, which the nearest cache holds.
static void add_products(const mere_rounded *a, const mere_rounded *b, double *sums,
                         size_t stride) {
    for (size_t first = 0; first < a->columns; first += PANEL) {
        for (size_t column = a == b ? first : 0; column < b->columns; column += PANEL) {
            for (size_t row = first; row < first + PANEL && row < a->columns; row += TILE_ROWS) {
                add_tile(a, b, row, column, sums + row * stride + column, stride);
            }
        }
    }
}

MERE_DEFINE_KERNELS(rounded) = {
    .measure = measure, .round = round_block, .add_products = add_products};
