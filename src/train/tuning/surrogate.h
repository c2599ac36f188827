// A Gaussian process that predicts a trial's loss from its place in the unit cube and its stage
// (Rasmussen and Williams 2006). Stages are correlated, so that cheap trials inform dear ones.
#ifndef MERE_TRAIN_TUNING_SURROGATE_H
#define MERE_TRAIN_TUNING_SURROGATE_H

#include "base/error.h"

enum { MERE_MOST_OBSERVED = 144 };

typedef struct {
    double at[MERE_MOST_RANGES];
    size_t stage;
} mere_place;

// Start it as zeros, but for `axes`. The caller fills in the observations.
typedef struct {
    size_t axes, count;
    mere_place places[MERE_MOST_OBSERVED];
    double losses[MERE_MOST_OBSERVED];  // infinite for a failure

    double logs[MERE_MOST_RANGES + 2];  // of the kernel's parameters, over their usual values
    double rates[MERE_MOST_RANGES], kinship[MERE_TRIAL_STAGES], noise;
    double factor[MERE_MOST_OBSERVED][MERE_MOST_OBSERVED];  // Cholesky's, lower
    double whitened[MERE_MOST_OBSERVED];
    size_t fits;
} mere_surrogate;

// Takes in the observations, whose losses it rescales, and moves the kernel a step towards them.
void mere_surrogate_fit(mere_surrogate *model);

// The squared distance of two places, each axis counting as much as it matters.
double mere_surrogate_squares(const mere_surrogate *model, const mere_place *a,
                              const mere_place *b);

// The mean of the rescaled loss at a place. `loadings` has room for `count` values.
double mere_surrogate_mean(const mere_surrogate *model, const mere_place *place, double *loadings);

// The covariance of two places after the observations, given their loadings.
double mere_surrogate_covariance(const mere_surrogate *model, const mere_place *a,
                                 const mere_place *b, const double *a_loadings,
                                 const double *b_loadings, size_t length);

// Each axis's share of the mean's variation over the cube, interactions included (Jansen 1999).
void mere_surrogate_importance(const mere_surrogate *model, size_t stage, double *shares);

#endif
