// Models and their states: building, stepping, running and the closed loop.
//
// Arrays are row-major with time along the rows, in the data's own units, and must not overlap. A
// NaN input is a missing value and takes the last known one, as does the number that the model's
// task has as `missing`. An infinite input is refused.
#ifndef MERE_MODEL_H
#define MERE_MODEL_H

#include "spec.h"

// clang-format off
typedef struct mere_model mere_model;  // structure and weights; threads may share a const one
typedef struct mere_state mere_state;  // all that one stream remembers; one thread at a time

// The description of a whole model: a chain of layers, of which the last may be a readout.
#define MERE_FIELDS_network(X)                                                                     \
    X(mere_spec *const *, layers) X(size_t, inputs) X(size_t, outputs) X(size_t, seed)             \
    X(mere_precision, precision) X(bool, standardise) X(mere_spec *, task) X(mere_spec *, names)  \
    X(size_t, priming)
typedef MERE_STRUCT(network) mere_network_options;
#define mere_network(...) MERE_SPEC(network, __VA_ARGS__)

// Builds a model and draws its weights. It owns the description. On failure *model is NULL.
MERE_API mere_status mere_model_new(mere_spec *network, mere_model **model);

// The same, reporting on large draws and their spectral radius.
MERE_API mere_status mere_model_build(mere_spec *network, const mere_progress *progress,
                                      mere_model **model);

MERE_API mere_status mere_model_copy(const mere_model *model, mere_model **copy);
MERE_API void mere_model_free(mere_model *model);

typedef struct {
    size_t inputs, features, outputs;
    size_t neurons;
    size_t multiply_adds;  // in one step, over all layers
    size_t bytes;          // of the weights and their indices, in the model's precision
    size_t state_size;     // the numbers that a state holds
    size_t layer_count;
    bool has_readout;
    bool ready;   // it has no readout, or a readout with weights
    bool online;  // its readout learns row by row, in mere_learn
} mere_model_info;
MERE_API mere_model_info mere_model_about(const mere_model *model);

// The model's description, which lasts as long as the model is unchanged.
MERE_API const mere_spec *mere_model_spec(const mere_model *model);

// Layers are numbered from 0 in the order in which a description lists them, each before the
// layers that it contains. Past the last one, `spec` is NULL.
typedef struct {
    const mere_spec *spec;
    size_t depth;
    size_t inputs, outputs, neurons;
} mere_layer_info;
MERE_API mere_layer_info mere_model_layer(const mere_model *model, size_t index);

// Shows what a layer has drawn or learned, such as "weights" or "bias"; vectors are columns. The
// view lasts as long as the model is unchanged.
MERE_API mere_status mere_model_weights(const mere_model *model, size_t layer, const char *name,
                                        mere_array *weights);

// What a model that standardises has taken from its data: layers see (value - mean) / deviation.
// The arrays last as long as the model is unchanged, and are NULL where it has no scaling.
typedef struct {
    const double *input_means, *input_deviations, *output_means, *output_deviations;
} mere_scaling;
MERE_API mere_scaling mere_model_scaling(const mere_model *model);

// Creates a state at rest. It serves this model and its copies. On failure *state is NULL.
MERE_API mere_status mere_state_new(const mere_model *model, mere_state **state);
MERE_API void mere_state_free(mere_state *state);
MERE_API mere_status mere_reset(const mere_model *model, mere_state *state);
MERE_API mere_status mere_state_copy(mere_state *to, const mere_state *from);

// Copies out what a layer of neurons holds at present: one activation or voltage for each.
MERE_API mere_status mere_state_neurons(const mere_model *model, const mere_state *state,
                                        size_t layer, double *values);

// Feeds one row and writes the output. It allocates nothing.
MERE_API mere_status mere_step(const mere_model *model, mere_state *state, const double *input,
                               double *output);

// Feeds rows x inputs and writes rows x outputs. With a NULL state it starts from rest.
MERE_API mere_status mere_run(const mere_model *model, mere_state *state, size_t rows,
                              const double *inputs, double *outputs, const mere_progress *progress);

// As mere_run, but writes what the readout sees (rows x features), and needs no readout.
MERE_API mere_status mere_features(const mere_model *model, mere_state *state, size_t rows,
                                   const double *inputs, double *features,
                                   const mere_progress *progress);

typedef struct {
    bool features;  // write what the readout sees, not the outputs
    const mere_progress *progress;
} mere_adapt_options;

// As mere_run, but layers with plasticity learn as they go; no other call lets them. The readout is
// left as it is. `options` may be NULL, and so may `out`, and then the model need not be fitted.
MERE_API mere_status mere_adapt(mere_model *model, mere_state *state, size_t rows,
                                const double *inputs, const mere_adapt_options *options,
                                double *out);

// Runs the closed loop: writes the `steps` rows that follow the last target (after a fit) or the
// last output (after a run or a step). The model must have as many outputs as inputs.
MERE_API mere_status mere_forecast(const mere_model *model, mere_state *state, size_t steps,
                                   double *outputs, const mere_progress *progress);

// The same for a model with more inputs than outputs, such as a system's parameters. The outputs
// come back as the first inputs, and row t of `known` is the rest of the input that gives output t.
MERE_API mere_status mere_forecast_known(const mere_model *model, mere_state *state, size_t steps,
                                         const double *known, double *outputs,
                                         const mere_progress *progress);

typedef struct {
    bool features;   // write what the readout sees, not the outputs
    bool last_only;  // write one row for each series, its last
    const mere_progress *progress;
} mere_batch_options;

// Runs each series from rest, side by side, and writes their rows one series after another.
MERE_API mere_status mere_run_batch(const mere_model *model, const mere_series *series,
                                    size_t count, const mere_batch_options *options, double *out);

// Applies one layer alone, such as a modifier, to rows x width values; a vector is one row. *out
// is rows x *out_width, and the caller releases it with free(). It owns the layer.
MERE_API mere_status mere_apply(mere_spec *layer, size_t rows, size_t width, const double *in,
                                double **out, size_t *out_width);

#endif
