// A bank of dilated causal convolutions, whose random kernels are those of ROCKET (Dempster,
// Petitjean and Webb 2020). The state begins with the latest outputs.
#include "layers/filters/bank.h"

#include <string.h>

static const mere_option options[] = {
    MERE_BANK_OPTIONS(convolution),
    {MERE_OPTION(convolution, taps, MERE_COUNT), .fallback = 9, .min = 1, .max = 1e6,
     .help = "the length of each kernel"},
    {MERE_OPTION(convolution, dilation, MERE_COUNT), .fallback = 1, .min = 1, .max = 1e6,
     .help = "the steps from one tap to the next"},
    {MERE_OPTION(convolution, centred, MERE_FLAG), .fallback = true,
     .help = "a random kernel of several taps sums to 0 on each input, and so ignores its level"},
    {MERE_OPTION(convolution, kernels, MERE_WEIGHTS), .optional = true,
     .help = "neurons x (taps x inputs), the newest tap first; random if absent"},
    {0},
};

static mere_bank_shape shape_of(const mere_layer *layer) {
    const mere_convolution_options *given = layer->options;
    return (mere_bank_shape){"kernels", given->taps, given->dilation, MERE_BANK_SHAPE(given),
                             .centred = given->centred};
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_convolution_options *given = spec->options;
    const double neurons = (double)given->neurons;
    if (!mere_spec_has(spec, "kernels") && !mere_spec_held(spec, "kernels")) {
        totals->weights += neurons * (double)given->taps * fmin(inputs, (double)given->channels);
    }
    totals->lags += (double)((given->taps - 1) * given->dilation);
    return neurons;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    return mere_bank_build(layer, builder, shape_of(layer), layer->outputs);
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    *packed = mere_alloc(1, sizeof(mere_bank));
    return *packed ? mere_bank_pack(layer, shape_of(layer), *packed, multiply_adds) : MERE_ENOMEM;
}

static void release(void *packed) {
    mere_bank_release(packed);
    free(packed);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    for (size_t t = 0; t < block->in.steps; t += MERE_FILTER_STEPS) {
        mere_bank_forward(layer, layer->packed, block, t);
    }
    memcpy(mere_layer_state(layer, block->memory).data,
           mere_view_step(&block->out, block->in.steps - 1), layer->outputs * block->out.feature);
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    mere_bank_lower(layer, layer->packed, program, in, out);
}

const mere_layer_ops mere_convolution_ops = {
    .kind = {MERE_KIND(convolution, MERE_FAMILY_LAYER, options),
             .help = "a bank of dilated causal convolutions, with random kernels"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = release,
    .forward = forward,
    .lower = lower,
};
