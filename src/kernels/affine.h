// out = bias + M0 x0 + M1 x1 + ..., with the matrices packed for the vector unit.
#ifndef MERE_KERNELS_AFFINE_H
#define MERE_KERNELS_AFFINE_H

#include "base/error.h"
#include "kernels/target.h"
#include "kernels/view.h"

enum {
    MERE_SLICE = 8,                       // rows that are interleaved and computed together
    MERE_WINDOW = 256,                    // rows that can be computed apart from the rest
    MERE_WIDE_WINDOW = 16 * MERE_WINDOW,  // rows that share the loading of a band
    MERE_MOST_TERMS = 4,
};

// In a slice, entry k of row r is at k * MERE_SLICE + r; short rows are padded with zeros.
// A sparse term whose operand would crowd the nearest cache is stored in bands, one after another.
// Each holds a share of every slice's entries, from the lowest columns up.
typedef struct {
    size_t cols, bands;
    void *values;
    size_t *starts;  // of each slice of each band, in entries; NULL if dense
    void *columns;   // uint32_t if `wide`, else uint16_t
    bool wide;
    size_t *places;  // of the source's entries, once they may be reloaded; SIZE_MAX for zeros
} mere_term;

typedef struct {
    size_t rows, slices, term_count;
    mere_term terms[MERE_MOST_TERMS];
    void *bias;
    uint16_t *order;  // each packed row's place in its window, where sorting saved padding
    bool thin;        // too few rows for a slice: dense and row-major instead
    bool banded;      // some term has several bands
    size_t multiply_adds;
} mere_affine;

// How many rows it is best to compute at once.
static inline size_t mere_affine_window(const mere_affine *affine, size_t lanes) {
    return affine->banded && lanes == 1 ? MERE_WIDE_WINDOW : MERE_WINDOW;
}

// All matrices have the same number of rows. `bias` may be NULL.
mere_status mere_affine_new(mere_target target, const mere_array *matrices, size_t count,
                            const double *bias, mere_affine **affine);

// Readies the first term for new values, given the matrix that was packed. Repeating it costs
// nothing.
mere_status mere_affine_unlock(mere_target target, mere_affine *affine, mere_array matrix);

// Gives the first term new values, and the bias too unless that is NULL. The matrix must be laid
// out as the one that was unlocked, and be zero wherever that is.
void mere_affine_reload(mere_target target, mere_affine *affine, mere_array matrix,
                        const double *bias);
void mere_affine_free(mere_affine *affine);

typedef struct {
    // Computes rows first to end of one step. `first` is a multiple of MERE_WINDOW, and so is `end`
    // unless it is the row count. x holds an operand for each term, none of which overlaps `out`.
    void (*apply)(const mere_affine *affine, const void *const *x, void *out, size_t lanes,
                  size_t first, size_t end);

    // The same for all steps of a single stream and a single term, with the same results to the
    // last bit. Dense weights are fetched only once.
    void (*apply_steps)(const mere_affine *affine, const mere_view *x, const mere_view *out,
                        size_t first, size_t end);
} mere_affine_kernels;

MERE_DECLARE_KERNELS(affine)

#endif
