// Intrinsic plasticity: the rule for sigmoid neurons (Triesch 2005) and that for tanh neurons
// (Schrauwen 2008).
#include "layers/cells/plastic.h"

static const double usual_sigmoid_mean = 0.2;

static const mere_option options[] = {
    MERE_CELL_OPTIONS(intrinsic_plasticity),
    MERE_LEAK_OPTION(intrinsic_plasticity),
    {MERE_OPTION(intrinsic_plasticity, gain, MERE_WEIGHTS), .fallback_spec = mere_default_one,
     .help = "each neuron's gain, which is learned"},
    {MERE_OPTION(intrinsic_plasticity, shift, MERE_WEIGHTS), .fallback_spec = mere_default_zero,
     .help = "each neuron's shift, which is learned"},
    {MERE_OPTION(intrinsic_plasticity, mu, MERE_REAL), .optional = true, .min = -1, .max = 1,
     .help = "the mean to aim for; if absent, 0 for tanh and 0.2 for sigmoid"},
    {MERE_OPTION(intrinsic_plasticity, sigma, MERE_REAL), .fallback = 0.1, .min = 0,
     .max = INFINITY, .above_min = true, .help = "the standard deviation to aim for, with tanh"},
    MERE_LEARNING_OPTIONS(intrinsic_plasticity, 5e-4),
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_intrinsic_plasticity_options *given = spec->options;
    const bool sigmoid = given->activation == MERE_SIGMOID;
    if (!sigmoid && given->activation != MERE_TANH) {
        return mere_fail(MERE_EINVAL,
                         "intrinsic_plasticity: \"activation\" must be tanh or sigmoid, not %s",
                         mere_activation_names[given->activation]);
    }
    if (sigmoid && mere_spec_has(spec, "mu") && given->mu <= 0) {
        return mere_fail(MERE_EINVAL,
                         "intrinsic_plasticity: with sigmoid, \"mu\" must be above 0, not %g",
                         given->mu);
    }
    if (sigmoid && mere_spec_has(spec, "sigma")) {
        return mere_fail(MERE_EINVAL, "intrinsic_plasticity: sigmoid aims for an exponential "
                                      "distribution, which takes no \"sigma\"");
    }
    return mere_cell_check(spec);
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_intrinsic_plasticity_options *given = layer->options;
    MERE_TRY(mere_layer_draw_vector(layer, "gain", given->neurons));
    MERE_TRY(mere_layer_draw_vector(layer, "shift", given->neurons));
    return mere_plastic_build(layer, builder);
}

static void list_stages(const mere_layer *layer, mere_cell *cell) {
    mere_plastic_add_stages(layer, cell, MERE_FROM_POTENTIAL, mere_spec_held(layer->spec, "gain"),
                            mere_spec_held(layer->spec, "shift"));
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_stages, packed, multiply_adds);
}

// Either rule moves the shift by a polynomial in the activation; its lowest power comes first.
typedef struct {
    double c[4];
} cubic;

static cubic gradient_of(const mere_intrinsic_plasticity_options *given) {
    if (given->activation == MERE_SIGMOID) {
        const double mu = given->mu > 0 ? given->mu : usual_sigmoid_mean;
        return (cubic){{1, -2 - 1 / mu, 1 / mu, 0}};
    }
    const double precision = 1 / (given->sigma * given->sigma);
    return (cubic){{given->mu * precision, -2 - precision, -given->mu * precision, precision}};
}

static double learn(const mere_layer *layer, const mere_activity *activity, mere_matrix *gains,
                    double *restrict shift) {
    const mere_intrinsic_plasticity_options *given = layer->options;
    const cubic gradient = gradient_of(given);
    const double rate = given->learning_rate;
    double *restrict gain = gains->values;
    double size = 0;
#pragma omp simd reduction(+ : size)
    for (size_t i = 0; i < gains->rows; i++) {
        const double x = activity->activations[i];
        const double d =
            gradient.c[0] + x * (gradient.c[1] + x * (gradient.c[2] + x * gradient.c[3]));
        gain[i] += rate * (1 / gain[i] + d * activity->potentials[i]);
        shift[i] += rate * d;
        size += fabs(gain[i]) + fabs(shift[i]);
    }
    return size;
}

static const mere_plastic_rule rule = {1, "gain", "shift", learn};

static mere_status adapt(mere_layer *layer, const mere_block *block) {
    return mere_plastic_adapt(layer, block, &rule);
}

const mere_layer_ops mere_intrinsic_plasticity_ops = {
    .kind = {MERE_KIND(intrinsic_plasticity, MERE_FAMILY_LAYER, options), .check = check,
             .help = "a cell whose neurons learn a gain and a shift that shape their output"},
    .build = build,
    .pack = pack,
    .adapt = adapt,
    .epochs = mere_plastic_epochs,
    MERE_CELL_SLOTS,
};
