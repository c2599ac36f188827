// Noise that is a function of a seed, a clock and a feature's number, so that it needs no state.
#ifndef MERE_KERNELS_NOISE_H
#define MERE_KERNELS_NOISE_H

#include "kernels/target.h"
#include "kernels/view.h"

// A draw is the sum of the four bytes of a hash: bell-shaped, and within 3.45 deviations of 0.
#define MERE_NOISE_MEAN 510
#define MERE_NOISE_DEVIATION 147.80054127099805  // the root of 4 (256^2 - 1) / 12

typedef struct {
    // Adds noise to one step, which for lane s is step number clock[s] + later.
    void (*add)(const mere_view *row, double deviation, uint64_t seed, const uint64_t *clock,
                size_t later);
} mere_noise_kernels;

MERE_DECLARE_KERNELS(noise)

#endif
