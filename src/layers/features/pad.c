#include "kernels/features.h"
#include "layers/code/program.h"
#include "layers/trace.h"

static const mere_option options[] = {
    {MERE_OPTION(pad, value, MERE_REAL), .fallback = 1, .help = "the constant to append"},
    {0},
};

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)spec;
    (void)totals;
    return inputs + 1;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_pad_options *given = layer->options;
    const mere_view last = mere_view_features(&block->out, layer->inputs, 1);
    mere_view_copy(&block->out, &block->in);
    mere_features_for(layer->target)->fill(&last, given->value);
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_pad_options *given = layer->options;
    mere_lower_copy(program, mere_part(out, 0, in.count), in);
    mere_lower_load(program, mere_part(out, in.count, 1), "value", &given->value);
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    const mere_pad_options *given = layer->options;
    mere_trace_copy(layer, tracer, wiring);
    wiring.out[layer->inputs] = mere_trace_node(tracer, MERE_IDENTITY);
    mere_trace_link(tracer, MERE_ONE, given->value);
}

const mere_layer_ops mere_pad_ops = {
    .kind = {MERE_KIND(pad, MERE_FAMILY_LAYER, options), .help = "appends a constant"},
    .width = width,
    .forward = forward,
    .lower = lower,
    .trace = trace,
};
