// Layers that compute features of their input: monomials, pooling, and the user's own.
#ifndef MERE_FEATURES_H
#define MERE_FEATURES_H

#include "cells.h"

// clang-format off
#define MERE_FIELDS_polynomial(X) X(size_t, degree) X(size_t, min_degree)
#define MERE_FIELDS_chebyshev MERE_FIELDS_polynomial
typedef MERE_STRUCT(polynomial) mere_polynomial_options, mere_chebyshev_options;

// For each d from min_degree to degree, the products v[i1] ... v[id] with i1 <= ... <= id, in
// dictionary order. Degree 0 is the constant 1.
#define mere_polynomial(...) MERE_SPEC(polynomial, __VA_ARGS__)

// For each d from min_degree to degree, the products of the Chebyshev polynomials T_d(v[i]) over 1
// to d different entries, in dictionary order. Degree 0 is the constant 1.
#define mere_chebyshev(...) MERE_SPEC(chebyshev, __VA_ARGS__)

typedef enum {
    MERE_MEAN,
    MERE_MAX,

    // The share of steps above each of `levels` thresholds: all inputs' first, then their second,
    // and so on. Fitting sets thresholds that are not given to quantiles of each input.
    MERE_PPV,

    // The share of steps at which an input is positive and the greatest of its group, and after
    // those of all inputs, negative and the least. A group's `rivals` are evenly spaced inputs.
    MERE_WINS,

    // The mean of log(1 + |input| / floor), which tells faint movements apart as well as strong ones.
    MERE_AMPLITUDE,
} mere_statistic;

// A statistic of each input over the steps since rest, or since `skip` steps once there are more.
// With several segments, of `steps` steps each but for the last, which has no end, each is pooled
// apart and they are concatenated. A segment that has not begun repeats the present one.
#define MERE_FIELDS_pool(X)                                                                        \
    X(mere_statistic, statistic) X(size_t, segments) X(size_t, steps) X(size_t, skip)              \
    X(size_t, levels) X(mere_spec *, thresholds) X(size_t, rivals) X(double, floor)
typedef MERE_STRUCT(pool) mere_pool_options;
#define mere_pool(...) MERE_SPEC(pool, __VA_ARGS__)

// One row on its way through a user's layer. The model keeps `state` from step to step.
typedef struct {
    size_t inputs, state_size, outputs;
    const double *input;
    double *state, *output;
} mere_custom_row;

typedef struct {
    // Updates the state and fills the output. It returns NULL, or else a message: the call that is
    // running the model then fails with that message, and leaves its own state as it was.
    const char *(*step)(void *context, const mere_custom_row *row);
    void *context;

    // May be NULL. It is told 1 whenever a description starts to point here, and -1 when one stops,
    // on any thread, so that a binding can tell when to release the callback.
    void (*count_owner)(void *context, int change);
} mere_callback;

// A layer that runs a callback, which must outlive every description and model that has it.
// It is called once for each row, in order and on the calling thread. With `any_order` the model
// may run faster: it may then be called from several threads at once, in any order, and for rows
// that are thrown away. A model with such a layer cannot be saved or exported.
#define MERE_FIELDS_custom(X)                                                                      \
    X(const mere_callback *, callback) X(size_t, inputs) X(size_t, outputs) X(size_t, state_size)  \
    X(mere_spec *, initial_state) X(bool, any_order)
typedef MERE_STRUCT(custom) mere_custom_options;
#define mere_custom(...) MERE_SPEC(custom, __VA_ARGS__)

// A reservoir that solves dx/dt = f(x, u) for a time dt on each row, and puts out x. The callback is
// as above, but writes f as its `output`, given x as its `state`, and is called for each slope.
#define MERE_FIELDS_ode(X)                                                                         \
    X(const mere_callback *, callback) X(size_t, variables) X(size_t, inputs) X(double, dt)        \
    X(size_t, substeps) X(mere_ode_method, method) X(mere_spec *, initial_state) X(bool, any_order)
typedef MERE_STRUCT(ode) mere_ode_options;
#define mere_ode(...) MERE_SPEC(ode, __VA_ARGS__)

#endif
