// The one general cell, x' = A x + c f(W x + Win u + Wfb y + bias), behind every rate cell.
//
// A step is a few stages, each of the form keep * before + gain * f(bias + M0 x0 + M1 x1 + ...),
// whose operands are the state, the input, the feedback or the results of earlier stages. The last
// stage gives the new state. The ESN is a single stage; a kind of cell only lists its stages.
#ifndef MERE_LAYERS_CELLS_CELL_H
#define MERE_LAYERS_CELLS_CELL_H

#include "base/random.h"
#include "kernels/activation.h"
#include "kernels/affine.h"
#include "layers/code/program.h"

// ---- Options

#define MERE_FIELDS_cell MERE_CELL_FIELDS
typedef MERE_STRUCT(cell) mere_cell_options;

mere_cell_options mere_cell_given(const mere_spec *spec);

extern const char *const mere_activation_names[];
extern const char *const mere_noise_when_names[];

mere_spec *mere_default_weights(void);
mere_spec *mere_default_input_weights(void);
mere_spec *mere_default_bias(void);
mere_spec *mere_default_zero(void);
mere_spec *mere_default_one(void);

// The table entries for MERE_CELL_FIELDS.
// clang-format off
#define MERE_CELL_OPTIONS_WITH(kind, default_weights, default_bias, default_activation)            \
    {MERE_OPTION(kind, neurons, MERE_COUNT), .required = true, .min = 1, .max = MERE_MOST_WIDTH,   \
     .help = "the number of neurons"},                                                             \
    {MERE_OPTION(kind, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,    \
     .help = "the width of the input, which is only checked"},                                     \
    {MERE_OPTION(kind, weights, MERE_WEIGHTS), .fallback_spec = (default_weights),                 \
     .help = "the recurrent weights, neurons x neurons"},                                          \
    {MERE_OPTION(kind, input_weights, MERE_WEIGHTS), .fallback_spec = mere_default_input_weights,  \
     .help = "the input weights, neurons x inputs"},                                               \
    {MERE_OPTION(kind, feedback_weights, MERE_WEIGHTS), .optional = true,                          \
     .help = "weights on the model's previous output, neurons x outputs; none if absent"},         \
    {MERE_OPTION(kind, bias, MERE_WEIGHTS), .fallback_spec = (default_bias),                       \
     .help = "each neuron's bias"},                                                                \
    {MERE_OPTION(kind, initial_state, MERE_WEIGHTS), .optional = true,                             \
     .help = "the state at rest; zero if absent"},                                                 \
    {MERE_OPTION(kind, activation, MERE_CHOICE), .choices = mere_activation_names,                 \
     .fallback = (default_activation), .help = "the neurons' nonlinearity"},                       \
    {MERE_OPTION(kind, state_noise, MERE_REAL), .min = 0, .max = INFINITY,                         \
     .help = "the deviation of noise added to each new state"},                                    \
    {MERE_OPTION(kind, input_noise, MERE_REAL), .min = 0, .max = INFINITY,                         \
     .help = "the deviation of noise added to the input"},                                         \
    {MERE_OPTION(kind, feedback_noise, MERE_REAL), .min = 0, .max = INFINITY,                      \
     .help = "the deviation of noise added to the output that is fed back"},                       \
    {MERE_OPTION(kind, noise_when, MERE_CHOICE), .choices = mere_noise_when_names,                 \
     .help = "whether noise is added only while a readout is fitted, or always"},                  \
    {MERE_OPTION(kind, modifiers, MERE_LAYERS), .optional = true,                                  \
     .help = "layers applied to the output in turn, which do not feed back"}

#define MERE_CELL_OPTIONS(kind)                                                                    \
    MERE_CELL_OPTIONS_WITH(kind, mere_default_weights, mere_default_bias, MERE_TANH)

#define MERE_LEAK_OPTION(kind)                                                                     \
    {MERE_OPTION(kind, leak, MERE_WEIGHTS), .fallback_spec = mere_default_one,  .min = 0,          \
     .max = 1, .above_min = true, .help = "the share of each neuron's state that a step renews"}

// For a cell that takes the usual step, to which it adds a last stage.
#define MERE_CONCEPTOR_OPTION(kind)                                                                \
    {MERE_OPTION(kind, conceptor, MERE_WEIGHTS), .optional = true,                                 \
     .help = "a matrix that multiplies each new state, neurons x neurons; none if absent"}
// clang-format on

mere_status mere_cell_check(const mere_spec *spec);

// ---- Stages

enum { MERE_MOST_STAGES = 4 };

typedef enum {
    MERE_FROM_STATE,
    MERE_FROM_INPUT,
    MERE_FROM_FEEDBACK,
    MERE_FROM_POTENTIAL,  // what stage 0 gave at the step before, in a cell that keeps it
    MERE_FROM_STAGE,      // plus k: what stage k gave
    MERE_OPERAND_COUNT = MERE_FROM_STAGE + MERE_MOST_STAGES,
} mere_operand;

// How a stage mixes `before` with its activation.
typedef struct {
    mere_operand before;
    double keep, gain;
    const mere_matrix *share;  // NULL for all ones
    bool leaky;
} mere_mix;

static inline double mere_mix_keep(const mere_mix *mix, size_t neuron) {
    return mix->leaky ? mix->keep - mix->share->values[neuron] : mix->keep;
}

static inline double mere_mix_gain(const mere_mix *mix, size_t neuron) {
    return mix->share ? mix->gain * mix->share->values[neuron] : mix->gain;
}

typedef struct {
    size_t term_count;
    mere_matrix *matrices[MERE_MOST_TERMS];  // NULL stands for a failed allocation
    mere_operand operands[MERE_MOST_TERMS];
    const mere_matrix *bias;  // may be NULL
    mere_activation function;
    mere_mix mix;

    mere_affine *affine;
    mere_blend blend;
} mere_stage;

typedef struct mere_cell mere_cell;

// Turns operands[MERE_FROM_STATE] into the next state. It may change the array of operands.
typedef void mere_cell_step(const mere_layer *layer, const mere_memory *memory,
                            const void **operands, void *out);

struct mere_cell {
    mere_cell_options given;
    size_t stage_count;
    mere_stage stages[MERE_MOST_STAGES];
    mere_cell_step *step;
    // The same as operations; NULL for the usual step.
    void (*lower_step)(const mere_layer *layer, mere_program *program, mere_slice *operands,
                       mere_slice out);
};

// The `width` slot of any layer that has "neurons" and weights named as a cell's.
double mere_cell_width(const mere_spec *spec, double inputs, mere_totals *totals);

// Draws the common weights, and sets aside `work_rows` vectors as long as the state: one for each
// stage but the last, and then any that the cell's own step needs.
mere_status mere_cell_build(mere_layer *layer, mere_builder *builder, size_t work_rows);

// Fills the `pack` slot of a cell whose stages `list` adds.
mere_status mere_cell_pack(const mere_layer *layer, void (*list)(const mere_layer *, mere_cell *),
                           void **packed, size_t *multiply_adds);

// Adds a stage that is just f(bias), until it is given terms and a mix.
mere_stage *mere_cell_add_stage(mere_cell *cell, mere_activation function, const mere_matrix *bias);

// Adds a term, and takes over the matrix.
void mere_stage_add(mere_stage *stage, mere_matrix *matrix, mere_operand operand);

// Adds the terms Win u and, if there is feedback, Wfb y.
void mere_stage_add_inputs(mere_stage *stage, const mere_layer *layer);

// Adds the usual stage, f(W x + Win u + Wfb y + bias).
mere_stage *mere_cell_add_drive(mere_cell *cell, const mere_layer *layer, mere_activation function);

// (1 - leak) before + leak f(...)
mere_mix mere_leaky_mix(const mere_layer *layer, mere_operand before);

static inline mere_matrix *mere_cell_share(const mere_layer *layer, const char *name) {
    return mere_matrix_share(mere_spec_held(layer->spec, name));
}

// scale x diag(values), or scale x I where `values` is NULL. NULL when memory is short.
mere_matrix *mere_cell_diagonal(size_t size, double scale, const double *values);

// ---- Running

// The usual step: each stage in turn.
mere_cell_step mere_cell_evaluate;

static inline size_t mere_cell_row_bytes(const mere_layer *layer) {
    return mere_round_up(layer->neurons * mere_real_size(layer->target), MERE_CACHE_LINE);
}

static inline void *mere_cell_work(const mere_layer *layer, const mere_memory *memory, size_t row) {
    return (char *)mere_layer_scratch(layer, memory) +
           row * mere_cell_row_bytes(layer) * memory->lanes;
}

// A cell keeps its potentials, after its activations, by asking for a state twice as long.
static inline bool mere_cell_keeps_potential(const mere_layer *layer) {
    return layer->needs.state > layer->neurons;
}

static inline uint64_t mere_cell_noise_seed(const mere_layer *layer, mere_operand operand) {
    return mere_seed_at(~layer->seed, operand);
}

void mere_cell_release(void *packed);

// The `rest` slot of any layer whose state begins with an optional "initial_state".
void mere_rest_at_initial_state(const mere_layer *layer, void *state);

void mere_cell_forward(const mere_layer *layer, const mere_block *block);

// ---- Lowering

// Each stage in turn, with the last one's result in `out`.
void mere_cell_lower_stages(const mere_layer *layer, mere_program *program, mere_slice *operands,
                            mere_slice out);
void mere_cell_lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out);

// ---- Shrinking

void mere_cell_trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring);
extern const mere_neuron_ops mere_cell_neuron_ops;

#define MERE_CELL_SLOTS                                                                            \
    .width = mere_cell_width, .release = mere_cell_release, .rest = mere_rest_at_initial_state,    \
    .forward = mere_cell_forward, .lower = mere_cell_lower, .trace = mere_cell_trace,              \
    .neuron_ops = &mere_cell_neuron_ops

#endif
