// Smaller models: choosing the neurons to keep, removing the rest, and making up for them.
// All these models have the problem's layers, and a readout without weights.
#ifndef MERE_SHRINK_CUT_H
#define MERE_SHRINK_CUT_H

#include "base/random.h"
#include "shrink/covariance.h"
#include "shrink/problem.h"

// The neurons of one reservoir that stay. Functions take one of these for each reservoir.
typedef struct {
    size_t count;
    size_t *neurons;
} mere_survivors;

// Shares out so many neurons in all, as far as the model has them. They are released with free().
mere_survivors *mere_survivors_new(const mere_problem *problem, const mere_model *model,
                                   size_t neurons);

typedef struct {
    double floor;  // variance below this share of the mean counts as noise
    double share;  // of the neurons, taken at random, that there are to choose from
    uint64_t seed;
} mere_selecting;

// Chooses the neurons that add most to the features that stay anyway.
mere_status mere_select(const mere_problem *problem, const mere_model *model, mere_selecting how,
                        mere_survivors *survivors);

// For a layer whose inputs no longer mean what they did: new weights of the former size.
mere_status mere_redraw_input_weights(mere_spec *spec);

// Builds anew a copy of `model` whose spec has lost neurons, and fits the penalties to its
// features.
mere_status mere_rebuild_smaller(const mere_model *model, mere_model *copy);

// Removes the other neurons. On failure *cut is NULL.
mere_status mere_cut(const mere_problem *problem, const mere_model *model,
                     const mere_survivors *survivors, mere_model **cut);

// Takes away all feedback weights. On failure the model is only fit to be freed.
mere_status mere_cut_feedback(const mere_problem *problem, mere_model *model);

// A reservoir that owes nothing to the task: neurons taken at random, with new recurrent weights
// of the original's spectral radius and number. On failure *fresh is NULL.
mere_status mere_fresh(const mere_problem *problem, size_t neurons, size_t least_degree,
                       size_t most_degree, uint64_t seed, mere_model **fresh);

typedef struct {
    size_t least_degree, most_degree;  // limits on the original's recurrent weights a neuron
    double pull;                       // towards the present weights, over the mean variance
} mere_refitting;

// Regresses the drive that each survivor had in `model` on what still reaches it in `cut`. On
// failure `cut` is only fit to be freed. `seen` has an entry for each reservoir, at first zero, and
// saves later calls with the same survivors from running the model. The caller releases them.
mere_status mere_refit(const mere_problem *problem, const mere_model *model,
                       const mere_survivors *survivors, mere_refitting how, mere_covariance *seen,
                       mere_model *cut);

static inline size_t mere_degree_within(const mere_reservoir *reservoir, size_t least, size_t most,
                                        size_t neurons) {
    return mere_min(mere_min(mere_max(reservoir->degree, least), most), neurons);
}

#endif
