// The layers of the automatic forecaster. Each but the first is a predictor: it hears one series,
// as the first of its inputs, and puts out a forecast of the next value. A NaN reaches it as such,
// and moves it on to the next lead. All that it learns of one series is in the state.
#ifndef MERE_PREDICTORS_H
#define MERE_PREDICTORS_H

#include "spec.h"

// clang-format off
// Runs a predictor on each of the first `targets` inputs, followed by all the later inputs.
#define MERE_FIELDS_each_target(X) X(mere_spec *, layer) X(size_t, targets)
typedef MERE_STRUCT(each_target) mere_each_target_options;
#define mere_each_target(...) MERE_SPEC(each_target, __VA_ARGS__)

// Takes its own forecast, fed back, for no news, and never forecasts a new sign.
#define MERE_FIELDS_closed_loop(X) X(mere_spec *, layer)
typedef MERE_STRUCT(closed_loop) mere_closed_loop_options;
#define mere_closed_loop(...) MERE_SPEC(closed_loop, __VA_ARGS__)

// Regresses on the last `known` inputs, which are those of the row that is forecast.
#define MERE_FIELDS_known_inputs(X) X(mere_spec *, layer) X(size_t, known) X(size_t, season) \
    X(mere_spec *, scale) X(mere_spec *, effect) X(mere_spec *, variance)
typedef MERE_STRUCT(known_inputs) mere_known_inputs_options;
#define mere_known_inputs(...) MERE_SPEC(known_inputs, __VA_ARGS__)

// Withholds glitches from the predictor inside, and undoes level shifts.
#define MERE_FIELDS_robust(X) X(mere_spec *, layer) X(double, threshold) X(size_t, season) \
    X(size_t, long_season)
typedef MERE_STRUCT(robust) mere_robust_options;
#define mere_robust(...) MERE_SPEC(robust, __VA_ARGS__)

// A weighted mean of predictors.
#define MERE_FIELDS_combination(X) X(mere_spec *const *, layers) X(size_t, bands) X(mere_spec *, shares) \
    X(double, sharpness)
typedef MERE_STRUCT(combination) mere_combination_options;
#define mere_combination(...) MERE_SPEC(combination, __VA_ARGS__)

// Exponential smoothing of level, trend and seasons.
#define MERE_FIELDS_smoothing(X) X(size_t, season) X(size_t, long_season) X(size_t, window)
typedef MERE_STRUCT(smoothing) mere_smoothing_options;
#define mere_smoothing(...) MERE_SPEC(smoothing, __VA_ARGS__)

// An autoregression that each series learns for itself.
#define MERE_FIELDS_autoregression(X) X(size_t, lags) X(size_t, season) X(size_t, long_season) \
    X(double, penalty)
typedef MERE_STRUCT(autoregression) mere_autoregression_options;
#define mere_autoregression(...) MERE_SPEC(autoregression, __VA_ARGS__)

// A readout for each lead, of lags and a reservoir, that all series share.
#define MERE_FIELDS_direct(X) X(size_t, leads) X(size_t, lags) X(size_t, season) \
    X(size_t, other_lags) X(mere_spec *, layer) X(double, penalty) X(mere_spec *, weights)
typedef MERE_STRUCT(direct) mere_direct_options;
#define mere_direct(...) MERE_SPEC(direct, __VA_ARGS__)
// clang-format on

#endif
