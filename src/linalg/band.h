// A band that is heavier on one side has eigenvalues that rounding moves far. Tilting it keeps the
// eigenvalues, and can make them insensitive. All of these take a sparse, square matrix.
#ifndef MERE_LINALG_BAND_H
#define MERE_LINALG_BAND_H

#include "linalg/matrix.h"

// The distance from the diagonal of the farthest entry, or 0 if that is half the size or more.
size_t mere_band_reach(const mere_matrix *matrix);

// Multiplies entry (i, j) by exp(slope (j - i)).
void mere_band_tilt(mere_matrix *band, double slope);

// Tilts by the slope that makes the entries smallest, which evens out the two sides.
mere_status mere_band_level(mere_matrix *band, size_t reach);

#endif
