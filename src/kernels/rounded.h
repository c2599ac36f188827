// Products of columns that are rounded to 16 bits, which x86 takes at four times the rate of
// doubles. The integer sums are exact, so the only error is the rounding of the values themselves.
#ifndef MERE_KERNELS_ROUNDED_H
#define MERE_KERNELS_ROUNDED_H

#include "kernels/target.h"

enum { MERE_ROUNDED_ROWS = 256, MERE_ROUNDED_COLUMNS = 128 };

// A block of a matrix, of at most that size. Each column holds whole multiples of its own step.
typedef struct {
    uint32_t pairs[MERE_ROUNDED_ROWS / 2 * MERE_ROUNDED_COLUMNS];  // two rows in each
    double steps[MERE_ROUNDED_COLUMNS];
    _Alignas(64) size_t rows;
    size_t columns;
} mere_rounded;

// These take doubles in either precision's build. Rows are `stride` apart.
typedef struct {
    // Given a block's size, sets the finest steps at which no sum of products can overflow.
    void (*measure)(mere_rounded *block, const double *values, size_t stride);

    // Fills a block whose steps are finite, and leaves the values as they were rounded.
    void (*round)(mere_rounded *block, double *values, size_t stride);

    // sums += a' b, for blocks of the same rows; only the upper triangle if they are one block.
    void (*add_products)(const mere_rounded *a, const mere_rounded *b, double *sums, size_t stride);
} mere_rounded_kernels;

MERE_DECLARE_KERNELS(rounded)

#endif
