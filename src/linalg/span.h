// An orthonormal basis for the span of a few long vectors, by Householder's QR factorisation.
#ifndef MERE_LINALG_SPAN_H
#define MERE_LINALG_SPAN_H

#include "base/error.h"

typedef struct {
    size_t count, length, stride;  // count <= length <= stride, the distance between vectors
    double *vectors;               // overwritten; they must outlast the span
    double *factors;
} mere_span;

// Finds the basis for a span whose other fields are set. Release it even after a failure.
mere_status mere_span_init(mere_span *span);
void mere_span_release(mere_span *span);

// Writes the `count` coordinates of one of the vectors. Those past its own index are 0.
void mere_span_coordinates(const mere_span *span, size_t index, double *coordinates);

// Turns rows of `length` values, each coordinates followed by zeros, into the vectors they denote.
mere_status mere_span_expand(const mere_span *span, size_t row_count, double *rows);

// Writes the basis itself, count x length, for a span that needs no other call.
mere_status mere_span_basis(mere_span span, double *basis);

#endif
