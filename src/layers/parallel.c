#include "layers/code/program.h"
#include "layers/trace.h"

static const mere_option options[] = {
    {MERE_OPTION(parallel, layers, MERE_LAYERS), .required = true, .min = 1,
     .help = "the branches, in the order of their outputs"},
    {0},
};

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_parallel_options *given = spec->options;
    double outputs = 0;
    for (size_t i = 0; given->layers[i]; i++) {
        outputs += mere_layer_width(given->layers[i], inputs, totals);
    }
    return outputs;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_parallel_options *given = layer->options;
    // the branches take turns at the same buffers, which then stay in cache
    const size_t start = builder->used.buffer;
    size_t end = start;
    for (size_t i = 0; given->layers[i]; i++) {
        builder->used.buffer = start;
        MERE_TRY(mere_layer_add(layer, given->layers[i], layer->inputs, builder));
        end = mere_max(end, builder->used.buffer);
    }
    builder->used.buffer = end;
    return MERE_OK;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    size_t used = 0;
    for (size_t i = 0; i < layer->child_count; i++) {
        const mere_layer *branch = layer->children[i];
        mere_layer_delegate(branch, block, block->in,
                            mere_view_features(&block->out, used, branch->outputs));
        used += branch->outputs;
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    for (size_t i = 0, used = 0; i < layer->child_count; used += layer->children[i++]->outputs) {
        const mere_layer *branch = layer->children[i];
        mere_lower_layer(program, branch, in, mere_part(out, used, branch->outputs));
    }
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    mere_signal *out = wiring.out;
    for (size_t i = 0; i < layer->child_count; i++) {
        mere_trace_child(tracer, layer->children[i], wiring, wiring.in, out);
        out += layer->children[i]->outputs;
    }
}

const mere_layer_ops mere_parallel_ops = {
    .kind = {MERE_KIND(parallel, MERE_FAMILY_LAYER, options),
             .help = "feeds all layers the same input, and concatenates their outputs"},
    .width = width,
    .build = build,
    .forward = forward,
    .lower = lower,
    .trace = trace,
};
