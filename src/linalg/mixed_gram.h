// Adds up the sums of mere_gram_add at nearly twice the speed, for very wide rows.
//
// Plain single precision would ruin them. But a reservoir's states lie close to a few directions:
// with a row z = Q'a + e, only the products of the small remainder e are taken in single precision,
// and only while an estimate of their error stays within what the caller allows.
#ifndef MERE_LINALG_MIXED_GRAM_H
#define MERE_LINALG_MIXED_GRAM_H

#include "base/error.h"

// Below this many columns, splitting the rows costs what single precision saves.
enum { MERE_LEAST_MIXED_WIDTH = 1800 };

typedef struct {
    size_t split;  // the first so many entries of a row are split; at most `leading`
    size_t leading, width;
    double *gram;
    size_t total_rows;  // that will be added
    double allowed;     // the error in the end, as a bound on the change of any eigenvalue

    size_t single_rows;  // that went in single precision so far
    size_t pending_rows, refusals;
    double *basis;   // Q
    double *cross;   // the sum of a z'
    float *pending;  // the sum of e e' that `gram` lacks
    float *remainders;
    size_t room;  // rows of `remainders`
} mere_mixed_gram;

// Start with the first six fields set and the rest zero. The rows are destroyed.
mere_status mere_mixed_gram_add(mere_mixed_gram *mixed, size_t count, double *rows);

// Completes `gram`.
void mere_mixed_gram_finish(mere_mixed_gram *mixed);

// Frees the memory, and goes back to the start without touching `gram`.
void mere_mixed_gram_release(mere_mixed_gram *mixed);

#endif
