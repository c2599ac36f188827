// Puts an input in front of what a layer makes of it.
#include "layers/code/program.h"
#include "layers/trace.h"

static mere_spec *identity(void) {
    return mere_identity();
}

static const mere_option options[] = {
    {MERE_OPTION(extend, layer, MERE_LAYER), .fallback_spec = identity,
     .help = "the layer whose output follows the input"},
    {0},
};

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_extend_options *given = spec->options;
    const double first = totals->origin > 0 ? totals->origin : inputs;
    return first + mere_layer_width(given->layer, inputs, totals);
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_extend_options *given = layer->options;
    return mere_layer_add(layer, given->layer, layer->inputs, builder);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_view *first = layer->origin_width ? block->origin : &block->in;
    const mere_layer *inner = layer->children[0];
    mere_view_copy(&block->out, first);
    mere_layer_forward(inner, block, block->in,
                       mere_view_features(&block->out, first->width, inner->outputs));
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_layer *inner = layer->children[0];
    const size_t first = layer->outputs - inner->outputs;
    mere_lower_copy(program, mere_part(out, 0, first), layer->origin_width ? program->origin : in);
    mere_lower_layer(program, inner, in, mere_part(out, first, inner->outputs));
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    const mere_layer *inner = layer->children[0];
    const size_t first = layer->outputs - inner->outputs;
    for (size_t i = 0; i < first; i++) {
        wiring.out[i] = layer->origin_width ? wiring.origin[i] : wiring.in[i];
    }
    mere_trace_child(tracer, inner, wiring, wiring.in, wiring.out + first);
}

const mere_layer_ops mere_extend_ops = {
    .kind = {MERE_KIND(extend, MERE_FAMILY_LAYER, options),
             .help = "[v; layer(v)]; among a cell's modifiers, [the cell's input; layer(v)]"},
    .width = width,
    .build = build,
    .forward = forward,
    .lower = lower,
    .trace = trace,
};
