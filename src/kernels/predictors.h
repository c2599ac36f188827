// The forecasting predictors of kernels/predictors/, for the library.
#ifndef MERE_KERNELS_PREDICTORS_H
#define MERE_KERNELS_PREDICTORS_H

#include "kernels/target.h"

typedef enum {
    MERE_SMOOTHING,
    MERE_AUTOREGRESSION,
    MERE_DIRECT,
    MERE_COMBINATION,
    MERE_ROBUST,
    MERE_KNOWN_INPUTS,
    MERE_CLOSED_LOOP,
    MERE_PREDICTORS,
} mere_predictor;

// As predictor_call in predictors/call.h, in the target's reals.
typedef struct {
    const uint32_t *shape;
    const void *constants;
    void *memory, *scratch;
    const void *in;
    void *inner;
    const void *results;
    bool restart;
} mere_predictor_call;

enum { MERE_MOST_MEMBERS = 6, MERE_NOTED_GLITCHES = 8 };

// What fitting, intervals and reports need to know of one target's forecaster. Each predictor fills
// in its own part. "Inside" is after known effects and level shifts have been taken out.
typedef struct {
    bool floored;  // forecasts are kept from going below 0

    double gain;  // the data's units in one of those inside
    size_t glitches, glitch_rows[MERE_NOTED_GLITCHES];

    bool silent;   // the last row brought no news
    double heard;  // its value inside, or the forecast that stood in for it
    double combined, error;
    size_t members;
    double forecasts[MERE_MOST_MEMBERS], errors[MERE_MOST_MEMBERS];

    double persistence;  // the share of a surprise that lasts

    const void *features;  // of the direct readout, in the target's reals
    double base, unit;

    const void *effects, *covariance;  // of the known inputs and a constant, likewise
} mere_predictor_view;

typedef struct {
    size_t head;                                 // the reals of its memory that precede its arrays
    void (*prepare)(mere_predictor_call *call);  // NULL if there are no layers inside it
    void (*finish)(mere_predictor_call *call, void *out);
    void (*inspect)(const mere_predictor_call *call, mere_predictor_view *view);  // may be NULL
} mere_predictor_kernel;

typedef struct {
    mere_predictor_kernel of[MERE_PREDICTORS];
} mere_predictors_kernels;

MERE_DECLARE_KERNELS(predictors)

#endif
