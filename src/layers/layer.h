// What a layer is: a table of options and slots, and the instance that a model builds from it.
#ifndef MERE_LAYERS_LAYER_H
#define MERE_LAYERS_LAYER_H

#include "base/memory.h"
#include "kernels/circuit.h"
#include "kernels/target.h"
#include "kernels/view.h"
#include "spec/spec.h"

typedef struct mere_layer mere_layer;
typedef struct mere_tracer mere_tracer;
typedef struct mere_program mere_program;
typedef struct mere_slice mere_slice;

// How much of each kind of memory a layer needs for one stream, or where its share begins. Since a
// state is nothing but reals and a clock, the model resets, copies, compares and saves it.
typedef struct {
    size_t state;    // reals that last from step to step; 0 at rest unless `rest` says otherwise
    size_t history;  // the same, for long rings: a step overwrites only entries that it and later
                     // steps no longer read, so a failed step need not restore them
    size_t buffer;   // reals for each step of a block, which last for that block
    size_t scratch;  // bytes that last for one block
} mere_layout;

// Why a layer could not take a step of the latest block; `reason` is empty if all went well.
typedef struct {
    size_t step;
    char reason[248];
} mere_failure;

typedef struct mere_block mere_block;

// Is shown the blocks of the pools that count. Those that await thresholds then count nothing.
typedef struct {
    void (*see)(void *context, const mere_layer *layer, const mere_block *block);
    void *context;
} mere_observer;

// The memory of all layers for some streams side by side.
typedef struct {
    size_t lanes, most_steps;
    size_t feature;  // bytes in one real of every lane
    char *state, *history, *buffer, *scratch;
    uint64_t *clock;                // for each lane, the steps since rest at the start of the block
    mere_failure *failures;         // for each lane
    const mere_observer *observer;  // mostly NULL
} mere_memory;

// Some steps of some streams. `in` and `out` do not overlap.
struct mere_block {
    mere_view in, out;
    const mere_view *origin;    // the input of the enclosing chain
    const mere_view *feedback;  // the model's output, or its target, of the step before
    const mere_memory *memory;
    bool training;          // a readout is being fitted to these steps
    mere_status *adapting;  // NULL unless layers learn from these steps; takes the first failure
    size_t unread;  // the first so many steps of `out` are not read, and need not be written
};

// What the layers of one model share while they are built.
typedef struct {
    mere_target target;
    uint64_t seed;
    size_t seeds_taken;
    const mere_progress *progress;
    size_t model_outputs;
    mere_layout used;
    bool feedback;       // set by a layer that reads block->feedback
    bool single_stream;  // set by a layer that takes only one lane
    bool in_order;       // set by a layer that must see each row once, in order, on one thread
} mere_builder;

// A layer's place in a circuit, named as in mere_block.
typedef struct {
    const mere_signal *in, *origin;
    mere_signal *out;
} mere_wiring;

// What shrinking needs of a layer of neurons, which are driven by "weights" times what they send,
// "input_weights" times the input, "feedback_weights" if there are any, and "bias".
typedef struct {
    // Cuts the layer's spec down to these neurons, after which the layer is only fit to be freed.
    mere_status (*keep)(const mere_layer *layer, const size_t *kept, size_t count);

    // Writes what each neuron of a single stream sends in the next step. NULL for its activation.
    void (*sent)(const mere_layer *layer, const mere_memory *memory, double *values);

    // The factor on "input_weights", or 0 if the drive is not linear in the input. NULL for 1.
    double (*input_gain)(const mere_layer *layer);
} mere_neuron_ops;

// What descriptions imply before anything is drawn, summed over their layers.
typedef struct {
    double weights;  // the least number that is still to be drawn
    double lags;     // the steps that delay lines reach back
    double origin;   // the origin_width of the layer being asked, until it asks a child
} mere_totals;

// Only `kind` and `forward` are required.
typedef struct {
    mere_kind kind;    // first, so that a spec's kind leads back here
    bool readout;      // it is trained, and comes last
    bool takes_gaps;   // as a model's first layer, it gets missing inputs as NaN
    bool shares_seed;  // it seldom draws weights, so adding it redraws no later layer's

    // Gives the width of the output from the description alone, and adds the layer's part to the
    // totals. NULL if it is as wide as the input.
    double (*width)(const mere_spec *spec, double inputs, mere_totals *totals);

    // Sets `neurons` and `needs`, builds the children and draws the weights. `outputs` is set
    // already, except in a readout.
    mere_status (*build)(mere_layer *layer, mere_builder *builder);

    // Makes what `forward` reads from what the spec holds, and counts the work of one step. Even
    // after a failure, `release` is given whatever was left in *packed.
    mere_status (*pack)(const mere_layer *layer, void **packed, size_t *multiply_adds);
    void (*release)(void *packed);

    // Writes the state at rest for one stream, over zeros.
    void (*rest)(const mere_layer *layer, void *state);

    // Refuses one stream's state from a file, for a layer that cannot take just any finite reals.
    mere_status (*check_state)(const mere_layer *layer, const void *state);

    void (*forward)(const mere_layer *layer, const mere_block *block);

    // Adds the operations of one step, as layers/code/program.h describes. `out` starts undefined,
    // and is apart from `in`. Without it, export is refused.
    void (*lower)(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out);

    // Takes the place of `forward`, for one stream, where the layer is to learn. It changes what
    // the spec holds (see mere_spec_own) and leaves `packed` in agreement; or it fails, and changes
    // neither. Children adapt through mere_layer_forward.
    mere_status (*adapt)(mere_layer *layer, const mere_block *block);

    // Fitting the model starts with so many passes of `adapt` over the inputs, from the weights
    // that the layer had before any learning (see layers/unlearned.h).
    size_t (*epochs)(const mere_layer *layer);

    // Restates the layer as a circuit, as layers/trace.h describes, so that it can be fine-tuned.
    void (*trace)(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring);

    // Without it, a model that has this layer's neurons cannot be shrunk.
    const mere_neuron_ops *neuron_ops;
} mere_layer_ops;

struct mere_layer {
    const mere_layer_ops *ops;
    mere_spec *spec;  // the model's; NULL in a chain that no description lists
    const void *options;
    mere_target target;
    uint64_t seed;
    const mere_progress *progress;  // of its draws; NULL once it is built
    size_t inputs, outputs;
    size_t origin_width;         // among a cell's modifiers, the width of that cell's input; else 0
    size_t neurons;              // the first reals of its state are their activations or voltages
    size_t parts, part_neurons;  // of a field or an ensemble: its models, and the neurons of each
    size_t multiply_adds;
    mere_layout needs, at;
    mere_layer **children;
    size_t child_count;
    void *packed;
    bool frozen;  // it does not adapt, since another layer is being taught
};

// Every layer; the list ends with NULL.
extern const mere_layer_ops *const mere_all_layers[];

// ---- Building

// The width of a layer's output, after any modifiers, and at most MERE_MOST_WIDTH. A readout passes
// its features on.
double mere_layer_width(const mere_spec *spec, double inputs, mere_totals *totals);

// Builds a layer that the caller frees, even after a failure. If the spec has "inputs", they are
// checked; if it has "modifiers", the result is a chain of the layer and them.
mere_status mere_layer_new(mere_spec *spec, size_t inputs, size_t origin_width,
                           mere_builder *builder, mere_layer **layer);

// Builds a chain of `count` layers that has no spec of its own.
mere_status mere_layer_new_chain(mere_spec *const *specs, size_t count, size_t inputs,
                                 mere_builder *builder, mere_layer **layer);
void mere_layer_free(mere_layer *layer);

// Builds a child, which is then the last of layer->children.
mere_status mere_layer_add(mere_layer *layer, mere_spec *spec, size_t inputs,
                           mere_builder *builder);

// Sees that the spec holds a rows x cols matrix for a weights option, drawing one if it has none.
mere_status mere_layer_draw(mere_layer *layer, const char *name, size_t rows, size_t cols);

// The same for a vector, which is held as a dense column.
mere_status mere_layer_draw_vector(mere_layer *layer, const char *name, size_t length);

// Refuses what the spec holds under `name` unless it is rows x cols. It may come from a file.
mere_status mere_layer_check_held(const mere_layer *layer, const char *name, size_t rows,
                                  size_t cols);

static inline mere_array mere_layer_matrix(const mere_layer *layer, const char *name) {
    return mere_matrix_view(mere_spec_held(layer->spec, name));
}

// Packs again after a change to what the spec holds. On failure the earlier packing stays.
mere_status mere_layer_repack(mere_layer *layer);

// Sets aside memory, and returns where it begins.
mere_layout mere_reserve(mere_builder *builder, mere_layout needs);

typedef bool (*mere_layer_visitor)(mere_layer *layer, size_t depth, void *context);

// Visits a layer, then all inside it, until the visitor returns false, and says whether it got
// through. `depth` counts the enclosing layers that have a spec.
bool mere_layer_walk(mere_layer *layer, size_t depth, mere_layer_visitor visit, void *context);

// ---- Running

static inline mere_view mere_memory_view(const mere_memory *memory, char *data, size_t width,
                                         size_t steps) {
    return (mere_view){data, steps, width, memory->lanes, width * memory->feature, memory->feature};
}

// One step as wide as needs.state.
static inline mere_view mere_layer_state(const mere_layer *layer, const mere_memory *memory) {
    return mere_memory_view(memory, memory->state + layer->at.state * memory->feature,
                            layer->needs.state, 1);
}

static inline mere_view mere_layer_history(const mere_layer *layer, const mere_memory *memory) {
    return mere_memory_view(memory, memory->history + layer->at.history * memory->feature,
                            layer->needs.history, 1);
}

// As many steps as the block, as wide as needs.buffer.
static inline mere_view mere_layer_buffer(const mere_layer *layer, const mere_block *block) {
    const mere_memory *memory = block->memory;
    return mere_memory_view(
        memory, memory->buffer + layer->at.buffer * memory->most_steps * memory->feature,
        layer->needs.buffer, block->in.steps);
}

// needs.scratch bytes for each lane, starting on a cache line.
static inline void *mere_layer_scratch(const mere_layer *layer, const mere_memory *memory) {
    return memory->scratch + layer->at.scratch * memory->lanes;
}

// Fails the call that is running a lane, unless an earlier step has. The layer must still fill its
// output, since the rest of the block runs on.
void mere_layer_fail(const mere_memory *memory, size_t lane, size_t step, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static inline void mere_layer_run(const mere_layer *layer, const mere_block *block) {
    if (block->adapting && *block->adapting == MERE_OK && layer->ops->adapt && !layer->frozen) {
        // only a call that was given the model as mutable sets `adapting`
        *block->adapting = layer->ops->adapt((mere_layer *)layer, block);
    } else {
        layer->ops->forward(layer, block);
    }
}

// Runs a child on other views of the same block.
static inline void mere_layer_forward(const mere_layer *layer, const mere_block *outer,
                                      mere_view in, mere_view out) {
    const mere_block block = {
        in, out, &outer->in, outer->feedback, outer->memory, outer->training, outer->adapting, 0};
    mere_layer_run(layer, &block);
}

// The same for a child whose output only goes on, as all or part of the block's own.
static inline void mere_layer_delegate(const mere_layer *layer, const mere_block *outer,
                                       mere_view in, mere_view out) {
    mere_block block = *outer;
    block.in = in;
    block.out = out;
    block.origin = &outer->in;
    mere_layer_run(layer, &block);
}

#endif
