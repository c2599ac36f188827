#include "layers/chain.h"

#include "layers/trace.h"

#include "layers/code/program.h"

static const mere_option options[] = {
    {MERE_OPTION(chain, layers, MERE_LAYERS), .required = true, .min = 1,
     .help = "the layers, in order"},
    {0},
};

// each child's output starts on a vector, even for a single stream
static size_t room_for(const mere_layer *child) {
    return mere_round_up(child->outputs, MERE_CACHE_LINE / sizeof(double));
}

double mere_chain_width(mere_spec *const *specs, double inputs, mere_totals *totals) {
    for (; *specs; specs++) {
        inputs = mere_layer_width(*specs, inputs, totals);
    }
    return inputs;
}

void mere_chain_measure(mere_layer *chain) {
    for (size_t i = 0; i < chain->child_count; i++) {
        chain->outputs = chain->children[i]->outputs;
        chain->needs.buffer += i + 1 < chain->child_count ? room_for(chain->children[i]) : 0;
    }
}

mere_status mere_chain_link(mere_layer *chain, mere_spec *const *specs, size_t count,
                            mere_builder *builder) {
    for (size_t i = 0; i < count && specs[i]; i++) {
        const size_t inputs = i == 0 ? chain->inputs : chain->children[i - 1]->outputs;
        MERE_TRY(mere_layer_add(chain, specs[i], inputs, builder));
    }
    mere_chain_measure(chain);
    return MERE_OK;
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_chain_options *given = spec->options;
    return mere_chain_width(given->layers, inputs, totals);
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_chain_options *given = layer->options;
    return mere_chain_link(layer, given->layers, SIZE_MAX, builder);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    if (layer->child_count == 0) {
        mere_view_copy(&block->out, &block->in);
        return;
    }
    const mere_view buffer = mere_layer_buffer(layer, block);
    mere_view in = block->in;
    size_t used = 0;
    for (size_t i = 0; i + 1 < layer->child_count; i++) {
        const mere_layer *child = layer->children[i];
        const mere_view out = mere_view_features(&buffer, used, child->outputs);
        mere_layer_forward(child, block, in, out);
        in = out;
        used += room_for(child);
    }
    mere_layer_delegate(layer->children[layer->child_count - 1], block, in, block->out);
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    if (layer->child_count == 0) {
        mere_lower_copy(program, out, in);
    }
    // the layers take turns at two buffers
    size_t widths[2] = {0};
    for (size_t i = 0; i + 1 < layer->child_count; i++) {
        widths[i % 2] = mere_max(widths[i % 2], layer->children[i]->outputs);
    }
    const mere_slice first = mere_lower_work(program, widths[0]);
    const mere_slice second = mere_lower_work(program, widths[1]);
    for (size_t i = 0; i < layer->child_count; i++) {
        const mere_layer *child = layer->children[i];
        const mere_slice next =
            i + 1 < layer->child_count ? mere_part(i % 2 ? second : first, 0, child->outputs) : out;
        mere_lower_layer(program, child, in, next);
        in = next;
    }
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    if (layer->child_count == 0) {
        mere_trace_copy(layer, tracer, wiring);
    }
    mere_signal *latest = NULL;
    for (size_t i = 0; i < layer->child_count; i++) {
        const mere_layer *child = layer->children[i];
        const bool last = i + 1 == layer->child_count;
        mere_signal *made = last ? NULL : mere_trace_signals(tracer, child->outputs);
        mere_trace_child(tracer, child, wiring, i ? latest : wiring.in, last ? wiring.out : made);
        free(latest);
        latest = made;
    }
    free(latest);
}

const mere_layer_ops mere_chain_ops = {
    .kind = {MERE_KIND(chain, MERE_FAMILY_LAYER, options),
             .help = "feeds each layer the output of the one before"},
    .width = width,
    .build = build,
    .forward = forward,
    .lower = lower,
    .trace = trace,
};
