// A Gaussian process that predicts a trial's loss from its place in the unit cube and its stage
// (Rasmussen and Williams 2006). Stages are correlated, so that cheap trials inform dear ones.
#ifndef MERE_SEARCH_GAUSSIAN_PROCESS_H
#define MERE_SEARCH_GAUSSIAN_PROCESS_H

#include "base/error.h"

enum { MERE_MOST_OBSERVED = 144, MERE_LAST_STAGE = MERE_TRIAL_STAGES - 1 };

typedef struct {
    double at[MERE_MOST_RANGES];
    size_t stage;
} mere_cube_point;

// The logarithms of the kernel's parameters over their usual values, and the next step for each.
typedef struct {
    double logs[2 * MERE_MOST_RANGES + 3], steps[2 * MERE_MOST_RANGES + 3];
} mere_kernel_search;

// Start it as zeros, but for `axes`. The caller fills in the observations.
typedef struct {
    size_t axes, count;
    mere_cube_point places[MERE_MOST_OBSERVED];
    double losses[MERE_MOST_OBSERVED];  // infinite for a failure

    mere_kernel_search search;
    double rates[MERE_MOST_RANGES], bends[MERE_MOST_RANGES], noise, drift, roughness;
    double variance;  // of the rescaled losses, by which every covariance is to be multiplied
    double factor[MERE_MOST_OBSERVED][MERE_MOST_OBSERVED];  // Cholesky's, lower
    double whitened[MERE_MOST_OBSERVED];
} mere_surrogate;

// Takes in the observations, whose losses it rescales, and moves the kernel a step towards them.
void mere_surrogate_fit(mere_surrogate *model);

// Moves a place along an axis by a distance in the kernel's lengths, as far as the cube allows.
void mere_surrogate_move(const mere_surrogate *model, mere_cube_point *place, size_t axis,
                         double distance);

// The squared distance of two places, each axis counting as much as it matters.
double mere_surrogate_squares(const mere_surrogate *model, const mere_cube_point *a,
                              const mere_cube_point *b);

// The mean of the rescaled loss at a place, which is about -1 at its stage's best and 0 at a place
// picked blindly. `loadings` has room for `count` values.
double mere_surrogate_mean(const mere_surrogate *model, const mere_cube_point *place,
                           double *loadings);

// The covariance of two places after the observations, given their loadings.
double mere_surrogate_covariance(const mere_surrogate *model, const mere_cube_point *a,
                                 const mere_cube_point *b, const double *a_loadings,
                                 const double *b_loadings, size_t length);

// Each axis's share of the mean's variation over the cube, interactions included (Jansen 1999).
void mere_surrogate_importance(const mere_surrogate *model, size_t stage, double *shares);

#endif
