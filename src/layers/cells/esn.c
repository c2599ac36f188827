// The leaky echo state network (Jaeger and Haas 2004).
#include "base/threads.h"
#include "kernels/activation.h"
#include "kernels/affine.h"
#include "layers/layer.h"

static mere_spec *sparse_weights(void) {
    return mere_uniform(.scale = 0.01);
}

static mere_spec *small_weights(void) {
    return mere_uniform(.scale = 0.1);
}

static mere_spec *spread_bias(void) {
    return mere_uniform(.scale = 0.5);
}

static mere_spec *one(void) {
    return mere_constant(1);
}

static const char *const activations[] = {"tanh",     "identity", "sigmoid", "relu",
                                          "softplus", "softmax",  NULL};

static const mere_option options[] = {
    {MERE_OPTION(esn, neurons, MERE_COUNT), .required = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the number of neurons"},
    {MERE_OPTION(esn, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of the input, which is only checked"},
    {MERE_OPTION(esn, weights, MERE_WEIGHTS), .fallback_spec = sparse_weights,
     .help = "the recurrent weights, neurons x neurons"},
    {MERE_OPTION(esn, input_weights, MERE_WEIGHTS), .fallback_spec = small_weights,
     .help = "the input weights, neurons x inputs"},
    {MERE_OPTION(esn, feedback_weights, MERE_WEIGHTS), .optional = true,
     .help = "weights on the model's previous output, neurons x outputs; none if absent"},
    {MERE_OPTION(esn, bias, MERE_WEIGHTS), .fallback_spec = spread_bias,
     .help = "each neuron's bias"},
    {MERE_OPTION(esn, leak, MERE_WEIGHTS), .fallback_spec = one, .min = 0, .max = 1,
     .above_min = true, .help = "the share of each neuron's state that a step renews"},
    {MERE_OPTION(esn, initial_state, MERE_WEIGHTS), .optional = true,
     .help = "the state at rest; zero if absent"},
    {MERE_OPTION(esn, activation, MERE_CHOICE), .choices = activations,
     .help = "the neurons' nonlinearity"},
    {MERE_OPTION(esn, modifiers, MERE_LAYERS), .optional = true,
     .help = "layers applied to the output in turn, which do not feed back"},
    {0},
};

typedef struct {
    mere_affine *drive;
    mere_blend blend;
} packed_esn;

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_esn_options *given = layer->options;
    const size_t neurons = given->neurons;
    layer->outputs = layer->neurons = layer->needs.state = neurons;
    MERE_TRY(mere_layer_draw(layer, "weights", neurons, neurons));
    MERE_TRY(mere_layer_draw(layer, "input_weights", neurons, layer->inputs));
    MERE_TRY(mere_layer_draw_vector(layer, "bias", neurons));
    MERE_TRY(mere_layer_draw_vector(layer, "leak", neurons));
    if (given->feedback_weights) {
        builder->feedback = true;
        MERE_TRY(mere_layer_draw(layer, "feedback_weights", neurons, builder->model_outputs));
    }
    return given->initial_state ? mere_layer_draw_vector(layer, "initial_state", neurons) : MERE_OK;
}

static mere_status pack_leak(const mere_layer *layer, mere_blend *blend) {
    const double *leak = mere_layer_matrix(layer, "leak").values;
    size_t whole = 0;
    while (whole < layer->neurons && leak[whole] == 1) {
        whole++;
    }
    if (whole == layer->neurons) {
        return MERE_OK;
    }
    blend->gain = mere_reals_from(layer->target, leak, layer->neurons);
    blend->keep = mere_reals_from(layer->target, leak, layer->neurons);
    for (size_t i = 0; blend->keep && i < layer->neurons; i++) {
        mere_real_set(layer->target, blend->keep, i, 1 - leak[i]);
    }
    return blend->gain && blend->keep ? MERE_OK : MERE_ENOMEM;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_esn_options *given = layer->options;
    packed_esn *esn = *packed = mere_alloc(1, sizeof *esn);
    if (!esn) {
        return MERE_ENOMEM;
    }
    mere_array terms[3] = {mere_layer_matrix(layer, "weights"),
                           mere_layer_matrix(layer, "input_weights")};
    if (given->feedback_weights) {
        terms[2] = mere_layer_matrix(layer, "feedback_weights");
    }
    MERE_TRY(mere_affine_new(layer->target, terms, given->feedback_weights ? 3 : 2,
                             mere_layer_matrix(layer, "bias").values, &esn->drive));
    esn->blend.function = given->activation;
    MERE_TRY(pack_leak(layer, &esn->blend));
    *multiply_adds = esn->drive->multiply_adds + (esn->blend.keep ? layer->neurons : 0);
    return MERE_OK;
}

static void release(void *packed) {
    packed_esn *esn = packed;
    mere_affine_free(esn->drive);
    free(esn->blend.keep);
    free(esn->blend.gain);
    free(esn);
}

static void rest(const mere_layer *layer, void *state) {
    const mere_esn_options *given = layer->options;
    const double *initial =
        given->initial_state ? mere_layer_matrix(layer, "initial_state").values : NULL;
    for (size_t i = 0; initial && i < layer->neurons; i++) {
        mere_real_set(layer->target, state, i, initial[i]);
    }
}

// A window of neurons at a time, so that its sums are still in the nearest cache when activated.
static void update(const mere_layer *layer, const void *const *operands, void *out, size_t lanes,
                   size_t first, size_t window) {
    const packed_esn *esn = layer->packed;
    const size_t end = mere_min(first + window, layer->neurons);
    mere_affine_for(layer->target)->apply(esn->drive, operands, out, lanes, first, end);
    mere_activation_for(layer->target)->activate(&esn->blend, out, operands[0], lanes, first, end);
}

static void step(const mere_layer *layer, const void *const *operands, void *out, size_t lanes) {
    const packed_esn *esn = layer->packed;
    const size_t window = esn->blend.function == MERE_SOFTMAX ? layer->neurons : MERE_WINDOW;
    const int workers =
        layer->neurons > window ? mere_workers_for((double)layer->multiply_adds) : 1;
    if (workers > 1) {
#pragma omp parallel for num_threads(workers) schedule(static)
        for (size_t first = 0; first < layer->neurons; first += window) {
            update(layer, operands, out, lanes, first, window);
        }
        return;
    }
    for (size_t first = 0; first < layer->neurons; first += window) {
        update(layer, operands, out, lanes, first, window);
    }
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_view state = mere_layer_state(layer, block->memory);
    for (size_t t = 0; t < block->in.steps; t++) {
        const void *const operands[] = {t == 0 ? state.data : mere_view_step(&block->out, t - 1),
                                        mere_view_step(&block->in, t),
                                        mere_view_step(block->feedback, t)};
        step(layer, operands, mere_view_step(&block->out, t), block->in.lanes);
    }
    const mere_view last = mere_view_steps(&block->out, block->out.steps - 1, 1);
    mere_view_copy(&state, &last);
}

const mere_layer_ops mere_esn_ops = {
    .kind = {MERE_KIND(esn, MERE_FAMILY_LAYER, options),
             .help = "echo state network: x' = (1 - leak) x + leak f(W x + Win u + bias)"},
    .build = build,
    .pack = pack,
    .release = release,
    .rest = rest,
    .forward = forward,
};
