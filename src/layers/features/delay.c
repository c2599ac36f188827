// Delay taps: the input, then what it was some steps ago. The state holds the past, newest first.
#include "layers/code/program.h"
#include "layers/trace.h"

#include <string.h>

static const mere_option options[] = {
    {MERE_OPTION(delay, delays, MERE_COUNT), .fallback = 2, .min = 0, .max = 1e6,
     .help = "how many earlier inputs follow the present one"},
    {MERE_OPTION(delay, stride, MERE_COUNT), .fallback = 1, .min = 1, .max = 1e6,
     .help = "the steps from one tap to the next"},
    {0},
};

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_delay_options *given = spec->options;
    totals->lags += (double)(given->delays * given->stride);
    return inputs * (double)(given->delays + 1);
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    (void)builder;
    const mere_delay_options *given = layer->options;
    layer->needs.state = mere_times(layer->inputs, given->delays * given->stride);
    return MERE_OK;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_delay_options *given = layer->options;
    const size_t tap = layer->inputs * block->in.feature;
    const size_t steps = block->in.steps;
    char *past = mere_layer_state(layer, block->memory).data;
    for (size_t t = 0; t < steps; t++) {
        char *out = mere_view_step(&block->out, t);
        memcpy(out, mere_view_step(&block->in, t), tap);
        if (t >= given->stride) {
            memcpy(out + tap, mere_view_step(&block->out, t - given->stride), given->delays * tap);
        } else if (given->stride == 1) {
            memcpy(out + tap, past, given->delays * tap);
        } else {
            for (size_t k = 1; k <= given->delays; k++) {
                memcpy(out + k * tap, past + (k * given->stride - t - 1) * tap, tap);
            }
        }
    }
    const size_t length = given->delays * given->stride;
    const size_t fresh = mere_min(steps, length);
    memmove(past + fresh * tap, past, (length - fresh) * tap);
    for (size_t age = 0; age < fresh; age++) {
        memcpy(past + age * tap, mere_view_step(&block->in, steps - 1 - age), tap);
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_delay_options *given = layer->options;
    mere_lower_copy(program, mere_part(out, 0, in.count), in);
    mere_lower_taps(program, out, in.count, given->stride);
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    (void)tracer;
    const mere_delay_options *given = layer->options;
    for (size_t i = 0; i < layer->outputs; i++) {
        const mere_signal now = wiring.in[i % layer->inputs];
        const size_t lag = now.lag + i / layer->inputs * given->stride;
        wiring.out[i] = (mere_signal){now.node, (uint32_t)mere_min(lag, UINT32_MAX)};
    }
}

const mere_layer_ops mere_delay_ops = {
    .kind = {MERE_KIND(delay, MERE_FAMILY_LAYER, options),
             .help = "[v(t); v(t - stride); ...], with zeros before the first step"},
    .width = width,
    .build = build,
    .forward = forward,
    .lower = lower,
    .trace = trace,
};
