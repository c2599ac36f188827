// Whether a spiking layer is critical: whether one spike causes one more, on average.
#ifndef MERE_CRITICALITY_H
#define MERE_CRITICALITY_H

#include "shrink.h"

enum { MERE_MOST_BINS = 64 };

// P(x) in proportion to x^-exponent, for whole numbers from `least` to `most`.
typedef struct {
    double exponent, error;  // by maximum likelihood, and its standard error; or NaN
    size_t least, most;
    size_t fitted;  // the values in that range

    // All values in bins that double in width: 1, 2 to 3, 4 to 7 and so on. A density is the share
    // of the values at each whole number; the law's is NaN for a bin outside its range.
    size_t bins;
    double centres[MERE_MOST_BINS], densities[MERE_MOST_BINS], law[MERE_MOST_BINS];
} mere_power_law;

// `most` is lowered to the largest value. There is no exponent unless 20 values are in the range
// and it spans a factor of 4. An exponent is no evidence that the values follow a power law.
MERE_API mere_status mere_fit_power_law(const size_t *values, size_t count, size_t least,
                                        size_t most, mere_power_law *law);

// What mere_tune_input_strength may change.
typedef enum {
    MERE_MOVE_EITHER,  // the input strength, and if that gives no answer, the gain instead
    MERE_MOVE_STRENGTH,
    MERE_MOVE_GAIN,  // a factor on the recurrent weights
} mere_critical_move;

// Zero is a value like any other here, so start from MERE_CRITICALITY_DEFAULTS.
typedef struct {
    size_t layer;    // or MERE_ONLY_SPIKING_LAYER
    size_t warmup;   // rows that are run first; MERE_AUTO_WARMUP is 100, or a fifth if that is less
    size_t trials;   // spikes that are added, one at a time; or MERE_UNTIL_SETTLED
    size_t window;   // steps in which a spike's effects are counted; 0 for the layer's time scale
    size_t longest;  // steps for which an avalanche is followed
    size_t seed;
    const mere_progress *progress;
    mere_critical_move moves;
} mere_criticality_options;
#define MERE_ONLY_SPIKING_LAYER SIZE_MAX
#define MERE_UNTIL_SETTLED SIZE_MAX
#define MERE_CRITICALITY_DEFAULTS                                                                  \
    .layer = MERE_ONLY_SPIKING_LAYER, .warmup = MERE_AUTO_WARMUP, .trials = MERE_UNTIL_SETTLED,    \
    .longest = 100

typedef enum {
    MERE_SUBCRITICAL,
    MERE_CRITICAL,  // the perturbation ratio is within 0.1 of 1
    MERE_SUPERCRITICAL,
    MERE_SATURATED,  // every neuron fires at every step, so no spike can be added
    MERE_UNDECIDED,  // the ratio is too near a border for its error, or the avalanches contradict
                     // it
} mere_regime;
MERE_API const char *mere_regime_name(mere_regime regime);

typedef struct {
    size_t layer, warmup, window;  // as they were settled
    double input_strength;
    double firing_rate;  // the share of the neurons that fire in a micro step

    // The spikes of the steps that follow a step with spikes, over the spikes of those. Under
    // steady drive it is 1 whatever the weights, so it cannot decide alone. NaN if none fire.
    double activity_ratio;

    // The mean number of spikes that differ, within the window, after one is added to a running
    // state; and its standard error. This decides the regime. Where the window holds several
    // generations of spikes, as with micro steps, it is the r whose r + r^2 + ... gives that mean.
    double perturbation_ratio, perturbation_error;
    size_t trials;  // behind it, of which the first were followed as avalanches
    mere_regime regime;

    // Each added spike starts an avalanche, which ends when no spike has differed for a window.
    // Its size counts that spike and all that differed, and its duration the steps from the one to
    // the last of the others. The laws are fitted below the least that an unfinished one reached.
    size_t avalanches, unfinished;
    size_t *sizes, *durations;  // of each; mere_criticality_release frees them
    mere_power_law size_law, duration_law;

    char summary[320];
} mere_criticality_report;

// Runs rows x inputs from rest; an avalanche that outlasts them goes on from the first. The model
// need not be fitted unless it has feedback. `options` may be NULL. After a failure the report is
// empty.
MERE_API mere_status mere_criticality(const mere_model *model, size_t rows, const double *inputs,
                                      const mere_criticality_options *options,
                                      mere_criticality_report *report);
MERE_API void mere_criticality_release(mere_criticality_report *report);

enum { MERE_MOST_STRENGTHS = 48 };

typedef struct {
    bool found;

    // At the crossing; or else where the ratio came nearest to 1. The gain is 1 unless it was
    // moved.
    double input_strength, recurrent_gain, perturbation_ratio, perturbation_error;

    // Each strength and each gain that was tried, weakest first, with its ratio and standard error.
    size_t count, gain_count;
    double strengths[MERE_MOST_STRENGTHS], ratios[MERE_MOST_STRENGTHS], errors[MERE_MOST_STRENGTHS];
    double gains[MERE_MOST_STRENGTHS], gain_ratios[MERE_MOST_STRENGTHS],
        gain_errors[MERE_MOST_STRENGTHS];

    char summary[320];
} mere_strength_report;

// Looks for the weakest "input_strength" at which the perturbation ratio crosses 1, from 1/1024 to
// 1024 times the present one; or else for such a gain, from 1/32 to 32. A crossing is `found` only
// if it can be placed within 20%. Unless `tuned` is NULL, it receives a copy at the crossing, whose
// readout must be fitted again; or NULL if there is none, which is not a failure.
MERE_API mere_status mere_tune_input_strength(const mere_model *model, size_t rows,
                                              const double *inputs,
                                              const mere_criticality_options *options,
                                              mere_model **tuned, mere_strength_report *report);

#endif
