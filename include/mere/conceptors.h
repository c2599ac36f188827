// Conceptors (Jaeger 2014): matrices that describe where a pattern drives a reservoir's state, and
// that make a reservoir generate that pattern again. They are n x n, dense and row-major.
#ifndef MERE_CONCEPTORS_H
#define MERE_CONCEPTORS_H

#include "train.h"

// ---- Algebra. A result may take the place of an argument. A matrix that is not symmetric to
// rounding is refused, and so is a conceptor with an eigenvalue outside 0 to 1 where that matters.

// R = X' X / rows, for rows x n states, which are not centred.
MERE_API mere_status mere_correlation(size_t rows, size_t n, const double *states, double *out);

// C = R (R + aperture^-2 I)^-1
MERE_API mere_status mere_conceptor(size_t n, const double *correlation, double aperture,
                                    double *out);

// Multiplies the aperture by a factor from 0 to infinity. Eigenvalues of 0 and 1 never move.
MERE_API mere_status mere_conceptor_adapt(size_t n, const double *c, double factor, double *out);

// Writes n values, downwards.
MERE_API mere_status mere_conceptor_singular_values(size_t n, const double *c, double *values);

// trace(C) / n: the share of the state space that it takes up.
MERE_API mere_status mere_conceptor_quota(size_t n, const double *c, double *quota);

// I - C; (C^-1 + B^-1 - I)^-1, or its limit where they are singular; and NOT (NOT C AND NOT B). An
// eigenvalue counts as 0 up to `tolerance` times the largest; 0 asks for n times machine epsilon.
MERE_API mere_status mere_conceptor_not(size_t n, const double *c, double *out);
MERE_API mere_status mere_conceptor_and(size_t n, const double *c, const double *b,
                                        double tolerance, double *out);
MERE_API mere_status mere_conceptor_or(size_t n, const double *c, const double *b, double tolerance,
                                       double *out);

// The weighted sum of count x n x n conceptors. Weights outside 0 to 1 extrapolate.
MERE_API mere_status mere_conceptor_morph(size_t n, size_t count, const double *conceptors,
                                          const double *weights, double *out);

// ---- Generating patterns. The model is one cell that has the option `conceptor`, without
// modifiers, and perhaps a readout.

typedef struct {
    double aperture;
    const double *apertures;  // one for each pattern, in place of `aperture`; may be NULL
    size_t warmup;            // at least 1
    double weights_penalty, readout_penalty;
    const double *start;  // the loaded model's state at rest; from N(0, 0.5^2) if NULL
    const mere_progress *progress;
} mere_patterns_options;
#define MERE_PATTERNS_DEFAULTS                                                                     \
    .aperture = 10, .warmup = 500, .weights_penalty = 1e-4, .readout_penalty = 1e-2

// Drives the cell with each series' inputs, writes count x n x n conceptors, and makes a model
// whose recurrent weights stand in for that drive and whose readout gives the patterns back. It
// ignores its input, and starts with the first conceptor. `options` may be NULL.
MERE_API mere_status mere_store_patterns(const mere_model *model, const mere_series *patterns,
                                         size_t count, const mere_patterns_options *options,
                                         mere_model **loaded, double *conceptors);

// Replaces the conceptor of a model that has one. Its states go on serving it.
MERE_API mere_status mere_set_conceptor(mere_model *model, const double *conceptor);

// The share of the state's energy that the model's conceptor removes, over `steps` steps of zero
// input that follow `discard` steps from rest.
MERE_API mere_status mere_attenuation(const mere_model *model, size_t discard, size_t steps,
                                      double *attenuation);

// Writes the attenuation after adapting the model's conceptor by each factor, and says which is
// least. The model is left as it is.
MERE_API mere_status mere_compare_apertures(const mere_model *model, size_t discard, size_t steps,
                                            size_t count, const double *factors,
                                            double *attenuations, size_t *best);

// ---- Filtering features. The model has any layers but feedback, and a linear readout.

// Writes the conceptor of each series' features, and fits the readout to all series at once, each
// seen through its own conceptor. `options` may be NULL.
MERE_API mere_status mere_fit_filtered(mere_model *model, const mere_series *series, size_t count,
                                       double aperture, const mere_fit_options *options,
                                       double *conceptors);

// Makes a copy whose readout sees the features through a conceptor. On failure *filtered is NULL.
MERE_API mere_status mere_filter_features(const mere_model *model, const double *conceptor,
                                          mere_model **filtered);

#endif
