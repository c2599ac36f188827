// Banks of causal linear filters. Each filter counts as a neuron. They are mostly followed by a
// pool that counts, which makes features of whole sequences.
#ifndef MERE_FILTERS_H
#define MERE_FILTERS_H

#include "spec.h"

// A bank hears each input u, or with `difference` its change since the step before, which is 0 at
// first. That is smoothed: v' = v + (u - v) / smoothing. Weights that are not given are drawn at
// random, with a norm of 1 for each filter, on at most `channels` of the inputs.
// clang-format off
#define MERE_FILTER_FIELDS(X)                                                                      \
    X(size_t, neurons) X(size_t, channels) X(bool, difference) X(double, smoothing)

// Dilated convolutions: kernels x [v(t); v(t - dilation); ...], with zeros before the first step.
#define MERE_FIELDS_convolution(X)                                                                 \
    MERE_FILTER_FIELDS(X) X(size_t, taps) X(size_t, dilation) X(bool, centred)                     \
    X(mere_spec *, kernels)
typedef MERE_STRUCT(convolution) mere_convolution_options;
#define mere_convolution(...) MERE_SPEC(convolution, __VA_ARGS__)

// Damped oscillators: the real part of z' = exp((i - damping) frequency) z + exp(i phase) Win v.
#define MERE_FIELDS_oscillators(X)                                                                 \
    MERE_FILTER_FIELDS(X) X(mere_spec *, frequency) X(mere_spec *, damping) X(mere_spec *, phase)  \
    X(mere_spec *, input_weights)
typedef MERE_STRUCT(oscillators) mere_oscillators_options;
#define mere_oscillators(...) MERE_SPEC(oscillators, __VA_ARGS__)
// clang-format on

#endif
