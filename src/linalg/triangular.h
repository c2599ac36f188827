// The triangular factor R of a tall matrix A = Q R, which takes A's rows a block at a time
// (Demmel, Grigori, Hoemmen and Langou 2012). Arrays here are column-major.
#ifndef MERE_LINALG_TRIANGULAR_H
#define MERE_LINALG_TRIANGULAR_H

#include "base/error.h"

enum { MERE_TRIANGLE_BLOCK = 512 };

// The columns past the triangle are right-hand sides, which are rotated along with it.
typedef struct {
    size_t order, width;
    double *values;  // order x width
    double *work;    // mere_triangle_work(width) values, which start with the block
} mere_triangle;

size_t mere_triangle_work(size_t width);

// Takes in the count x width block, of MERE_TRIANGLE_BLOCK rows at most, whose columns before
// `first` count as zero. Its right-hand sides are left holding what the triangle cannot explain.
void mere_triangle_absorb(const mere_triangle *triangle, size_t count, size_t first);

// Replaces the right-hand sides b by the solutions of R x = b.
void mere_triangle_solve(const mere_triangle *triangle);

// Multiplies each of `count` vectors by R.
void mere_triangle_apply(const mere_triangle *triangle, size_t count, double *vectors);

#endif
