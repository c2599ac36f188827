// Adds up the sums of mere_gram_add at over twice the speed, for very wide rows that may be
// rounded.
//
// Plain 16-bit values would ruin them. But a reservoir's states lie close to a few directions: with
// a row z = Q'a + e, only the small remainder e is rounded, and only while the error stays within
// what the caller allows. The sums are exactly those of the rows so changed.
#ifndef MERE_LINALG_MIXED_GRAM_H
#define MERE_LINALG_MIXED_GRAM_H

#include "base/error.h"
#include "kernels/rounded.h"

typedef struct {
    size_t split;  // the first so many entries of a row are split; at most `leading`
    size_t leading, width;
    double *gram;
    size_t total_rows;  // that will be added
    double allowed;     // the square of the spectral norm of the change to all rows

    double error;         // an estimate of that square; 0 while nothing has been rounded
    double latest_error;  // as the last batch foretold it
    size_t rounded_rows, refusals, rank;
    double *basis;  // Q
    double *cross;  // the sum of a e', with the rest of the row after e
    double *inner;  // the sum of a a'
    mere_rounded *blocks;
    size_t room;  // for blocks
} mere_mixed_gram;

// Start with the first six fields set and the rest zero. The rows are destroyed.
mere_status mere_mixed_gram_add(mere_mixed_gram *mixed, size_t count, double *rows);

// Completes `gram`.
void mere_mixed_gram_finish(mere_mixed_gram *mixed);

// Frees the memory, and goes back to the start without touching `gram`.
void mere_mixed_gram_release(mere_mixed_gram *mixed);

#endif
