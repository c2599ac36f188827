// A bank of damped harmonic oscillators: a linear reservoir in its eigenbasis, with one complex
// pole for each neuron. The state begins with the real parts, and then the imaginary ones.
#include "layers/filters/bank.h"

static mere_spec *usual_frequency(void) {
    return mere_log_uniform(.low = 0.02, .high = 2.8);
}

static mere_spec *usual_damping(void) {
    return mere_log_uniform(.low = 0.0625, .high = 1);
}

static mere_spec *any_phase(void) {
    return mere_uniform(.scale = M_PI);
}

static const mere_option options[] = {
    MERE_BANK_OPTIONS(oscillators),
    {MERE_OPTION(oscillators, frequency, MERE_WEIGHTS), .fallback_spec = usual_frequency, .min = 0,
     .max = M_PI, .above_min = true, .help = "in radians a step"},
    {MERE_OPTION(oscillators, damping, MERE_WEIGHTS), .fallback_spec = usual_damping, .min = 0,
     .max = INFINITY, .help = "the rate of decay, as a share of the frequency"},
    {MERE_OPTION(oscillators, phase, MERE_WEIGHTS), .fallback_spec = any_phase,
     .help = "at which the response to an impulse starts, in radians"},
    {MERE_OPTION(oscillators, input_weights, MERE_WEIGHTS), .optional = true,
     .help = "neurons x inputs; random if absent"},
    {0},
};

typedef struct {
    mere_bank bank;
    void *factors;
} packing;

static mere_bank_shape shape_of(const mere_layer *layer) {
    const mere_oscillators_options *given = layer->options;
    return (mere_bank_shape){"input_weights", 1, 1, MERE_BANK_SHAPE(given)};
}

static size_t padded(const mere_layer *layer) {
    return mere_round_up(layer->outputs, MERE_PANEL);
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)inputs;
    const double neurons = (double)((const mere_oscillators_options *)spec->options)->neurons;
    totals->weights += mere_spec_held(spec, "frequency") ? 0 : 4 * neurons;
    return neurons;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_layer_draw_vector(layer, "frequency", layer->outputs));
    MERE_TRY(mere_layer_draw_vector(layer, "damping", layer->outputs));
    MERE_TRY(mere_layer_draw_vector(layer, "phase", layer->outputs));
    return mere_bank_build(layer, builder, shape_of(layer), 2 * padded(layer));
}

// As the kernel takes them; NULL when memory is short.
static double *factors_of(const mere_layer *layer) {
    const double *frequency = mere_layer_matrix(layer, "frequency").values;
    const double *damping = mere_layer_matrix(layer, "damping").values;
    const double *phase = mere_layer_matrix(layer, "phase").values;
    const size_t apart = padded(layer);
    double *factors = mere_alloc(4 * apart, sizeof *factors);
    for (size_t i = 0; factors && i < layer->outputs; i++) {
        const double radius = exp(-damping[i] * frequency[i]);
        factors[i] = radius * cos(frequency[i]);
        factors[apart + i] = radius * sin(frequency[i]);
        factors[2 * apart + i] = cos(phase[i]);
        factors[3 * apart + i] = sin(phase[i]);
    }
    return factors;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    packing *made = *packed = mere_alloc(1, sizeof *made);
    MERE_TRY(made ? mere_bank_pack(layer, shape_of(layer), &made->bank, multiply_adds)
                  : MERE_ENOMEM);
    *multiply_adds += 6 * layer->outputs;
    double *factors = factors_of(layer);
    made->factors = factors ? mere_reals_from(layer->target, factors, 4 * padded(layer)) : NULL;
    free(factors);
    return made->factors ? MERE_OK : MERE_ENOMEM;
}

static void release(void *packed) {
    packing *made = packed;
    mere_bank_release(&made->bank);
    free(made->factors);
    free(made);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const packing *packed = layer->packed;
    void *state = mere_layer_state(layer, block->memory).data;
    for (size_t t = 0; t < block->in.steps; t += MERE_FILTER_STEPS) {
        const mere_view drives = mere_bank_forward(layer, &packed->bank, block, t);
        mere_filters_for(layer->target)->oscillate(packed->factors, state, &drives);
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    double *factors = factors_of(layer);
    mere_lower_fail(program, factors ? MERE_OK : MERE_ENOMEM);
    double *table = mere_lower_doubles(program, 4 * out.count);
    for (size_t k = 0; factors && table && k < 4 * out.count; k++) {
        table[k] = factors[k % 4 * padded(layer) + k / 4];
    }
    const mere_slice re = mere_lower_state(program, "re", out.count, NULL);
    const mere_slice im = mere_lower_state(program, "im", out.count, NULL);
    mere_bank_lower(layer, &((const packing *)layer->packed)->bank, program, in, out);
    mere_lower_call(program, "oscillate", 6 * out.count, re, mere_whole(out.count), im, out,
                    mere_lower_reals(program, "poles", table, 4 * out.count));
    mere_lower_copy(program, out, re);
    free(factors);
    free(table);
}

const mere_layer_ops mere_oscillators_ops = {
    .kind = {MERE_KIND(oscillators, MERE_FAMILY_LAYER, options),
             .help = "a bank of damped oscillators, each of which rings at its own frequency"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = release,
    .forward = forward,
    .lower = lower,
};
