// The energy that a block of sound leaves in each of a bank of band-pass filters.
#ifndef MERE_KERNELS_BANDS_H
#define MERE_KERNELS_BANDS_H

#include "kernels/target.h"

// What each filter remembers: the last two outputs of each of its two sections.
enum { MERE_BAND_STATE = 4, MERE_BAND_GROUP = 32 };

// Each section is y[n] = x[n] + first y[n - 1] + second y[n - 2]. The arrays are padded with zeros
// to a multiple of MERE_BAND_GROUP.
typedef struct {
    size_t count;
    void *first, *second;
} mere_band_bank;

typedef struct {
    // Filters the changes from each of `samples` values to the next, starting from *last, and
    // writes the sum of each filter's squared outputs. `state` has MERE_BAND_STATE rows of `count`.
    // It takes one stream, whose reals lie `stride` apart in all but the bank.
    void (*energies)(const mere_band_bank *bank, const void *in, size_t samples, void *last,
                     void *state, void *out, size_t stride);
} mere_bands_kernels;

MERE_DECLARE_KERNELS(bands)

#endif
