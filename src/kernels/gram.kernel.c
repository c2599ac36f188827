// Blocked as in Goto and van de Geijn (2008): a block of columns is packed to stay in the second
// cache, and a tile of sums stays in the registers while the rows pass.
#include "kernels/gram.h"
#include "kernels/simd.h"

typedef double doubles __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

// A tile is as large as the registers allow.
#if VECTOR_BYTES == 64
enum { TILE_ROWS = 8, TILE_VECTORS = 3 };
#elif VECTOR_BYTES == 32
enum { TILE_ROWS = 4, TILE_VECTORS = 3 };
#elif defined(__aarch64__)
enum { TILE_ROWS = 4, TILE_VECTORS = 4 };
#else
enum { TILE_ROWS = 4, TILE_VECTORS = 2 };
#endif
enum { LANES = VECTOR_BYTES / 8, PANEL = TILE_VECTORS * LANES, BLOCK = 96, DEPTH = 256 };

// Some rows of some columns, a panel of columns after another, padded with zeros.
typedef struct {
    _Alignas(64) double values[DEPTH * BLOCK];
    const double *rows;
    size_t depth, first, end;
} block;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static void pack(block *b, size_t width) {
    const size_t columns = b->end - b->first;
    const size_t whole = columns - columns % PANEL;
    for (size_t k = 0; k < b->depth; k++) {
        const double *row = b->rows + k * width + b->first;
        double *to = b->values + k * PANEL;
        for (size_t j = 0; j < whole; j += PANEL, to += b->depth * PANEL) {
            memcpy(to, row + j, PANEL * sizeof *to);
        }
        if (whole < columns) {
            memset(to, 0, PANEL * sizeof *to);
            memcpy(to, row + whole, (columns - whole) * sizeof *to);
        }
    }
}

// The tile at (row, column). Its left operand is read where it lies: packing it would cost more.
INLINE void add_tile(const mere_gram_update *u, const block *b, size_t row, size_t column,
                     size_t vectors) {
    const size_t inside = row - b->first;
    const bool packed = row >= b->first;
    const size_t stride = packed ? PANEL : u->width;
    const double *left =
        packed ? b->values + (inside - inside % PANEL) * b->depth + inside % PANEL : b->rows + row;
    const double *right = b->values + (column - b->first) * b->depth;
    double *corner = u->gram + row * u->width + column;
    const size_t rows = least(TILE_ROWS, u->leading - row);
    const size_t columns = least(vectors * LANES, b->end - column);
    for (size_t i = 0; i < rows; i++) {
        UNROLL for (size_t v = 0; v < vectors; v++) {
            __builtin_prefetch(corner + i * u->width + least(v * LANES + LANES, columns) - 1, 1);
        }
    }
    doubles sums[TILE_ROWS][TILE_VECTORS] = {0};
    for (size_t k = 0; k < b->depth; k++) {
        const double *factors = left + k * stride;
        __builtin_prefetch(factors + TILE_ROWS, 0, 2);
        UNROLL for (size_t i = 0; i < TILE_ROWS; i++) {
            UNROLL for (size_t v = 0; v < vectors; v++) {
                sums[i][v] += factors[i] * ((const doubles *)(right + k * PANEL))[v];
            }
        }
    }
    if (rows == TILE_ROWS && columns == vectors * LANES && row + TILE_ROWS <= column + 1) {
        UNROLL for (size_t i = 0; i < TILE_ROWS; i++) {
            UNROLL for (size_t v = 0; v < vectors; v++) {
                ((doubles *)(corner + i * u->width))[v] += u->sign * sums[i][v];
            }
        }
        return;
    }
    double tile[TILE_ROWS][PANEL];
    UNROLL for (size_t i = 0; i < TILE_ROWS; i++) {
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            ((doubles *)tile[i])[v] = sums[i][v];
        }
    }
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = row + i > column ? row + i - column : 0; j < columns; j++) {
            corner[i * u->width + j] += u->sign * tile[i][j];
        }
    }
}

static void add_block(const mere_gram_update *u, const block *b) {
    for (size_t row = 0; row < least(u->leading, b->end); row += TILE_ROWS) {
        const size_t skipped = row > b->first ? (row - b->first) / PANEL * PANEL : 0;
        for (size_t column = b->first + skipped; column < b->end; column += PANEL) {
            if (b->end - column <= LANES) {
                add_tile(u, b, row, column, 1);
            } else if (b->end - column <= (size_t)2 * LANES) {
                add_tile(u, b, row, column, 2);
            } else {
                add_tile(u, b, row, column, TILE_VECTORS);
            }
        }
    }
}

static void add(const mere_gram_update *update, size_t first, size_t end) {
    const mere_gram_update u = *update;
    block b;
    for (size_t done = 0; done < u.count; done += DEPTH) {
        b.rows = u.rows + done * u.width;
        b.depth = least(DEPTH, u.count - done);
        for (b.first = first; b.first < end; b.first += BLOCK) {
            b.end = least(b.first + BLOCK, end);
            pack(&b, u.width);
            add_block(&u, &b);
        }
    }
}

MERE_DEFINE_KERNELS(gram) = {.add = add};
