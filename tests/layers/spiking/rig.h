// A model of one layer with a state, for the spiking tests.
#ifndef TESTS_LAYERS_SPIKING_RIG_H
#define TESTS_LAYERS_SPIKING_RIG_H

#include "support/check.h"

typedef struct {
    mere_model *model;
    mere_state *state;
    size_t neurons;
} rig;

static inline rig rig_of(mere_spec *layer, mere_precision precision) {
    rig r = {0};
    assert_ok(mere_model_new(
        mere_network(.layers = mere_list(layer), .inputs = 1, .precision = precision), &r.model));
    assert_ok(mere_state_new(r.model, &r.state));
    r.neurons = mere_model_about(r.model).neurons;
    return r;
}

static inline void rig_free(rig r) {
    mere_state_free(r.state);
    mere_model_free(r.model);
}

// The caller frees the rows. NULL inputs are zeros.
static inline double *rig_run(rig r, size_t rows, const double *inputs) {
    double *silence = zeros(rows);
    double *out = zeros(rows * r.neurons);
    assert_ok(mere_run(r.model, r.state, rows, inputs ? inputs : silence, out, NULL));
    free(silence);
    return out;
}

// Runs a layer from rest, and owns it.
static inline double *run_layer(mere_spec *layer, size_t rows, const double *inputs) {
    const rig r = rig_of(layer, MERE_F64);
    double *out = rig_run(r, rows, inputs);
    rig_free(r);
    return out;
}

// A dense copy of what the layer holds, which the caller frees.
static inline double *rig_weights(rig r, const char *name) {
    mere_array held;
    assert_ok(mere_model_weights(r.model, 0, name, &held));
    double *dense = zeros(held.rows * held.cols);
    mere_spec *given = mere_weights_from(&held);
    assert_ok(mere_weights_fill(given, held.rows, held.cols, 0, dense));
    mere_spec_free(given);
    return dense;
}

static inline double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum / (double)count;
}

// Unconnected neurons with a constant current.
#define LONE(count, current, ...)                                                                  \
    mere_spiking(count, .weights = mere_constant(0), .bias = mere_constant(current), __VA_ARGS__)

#endif
