// Layers that compute features of their input: monomials, and the user's own.
#ifndef MERE_FEATURES_H
#define MERE_FEATURES_H

#include "spec.h"

typedef struct {
    const char *written;
    size_t degree, min_degree;
} mere_polynomial_options, mere_chebyshev_options;

// For each d from min_degree to degree, the products v[i1] ... v[id] with i1 <= ... <= id, in
// dictionary order. Degree 0 is the constant 1.
#define mere_polynomial(...) MERE_SPEC(polynomial, #__VA_ARGS__, __VA_ARGS__)

// For each d from min_degree to degree, the products of the Chebyshev polynomials T_d(v[i]) over 1
// to d different entries, in dictionary order. Degree 0 is the constant 1.
#define mere_chebyshev(...) MERE_SPEC(chebyshev, #__VA_ARGS__, __VA_ARGS__)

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
typedef struct {
    const char *written;
    const mere_callback *callback;
    size_t inputs, outputs, state_size;
    mere_spec *initial_state;
    bool any_order;
} mere_custom_options;
#define mere_custom(...) MERE_SPEC(custom, #__VA_ARGS__, __VA_ARGS__)

#endif
