#include "layers/code/code.h"
#include "layers/trace.h"

static void forward(const mere_layer *layer, const mere_block *block) {
    (void)layer;
    mere_view_copy(&block->out, &block->in);
}

static void write_code(const mere_layer *layer, mere_code *code) {
    mere_code_copy(code, "out", "in", layer->inputs);
}

const mere_layer_ops mere_identity_ops = {
    .kind = {.name = "identity", .family = MERE_FAMILY_LAYER, .help = "passes its input on"},
    .forward = forward,
    .write = write_code,
    .trace = mere_trace_copy,
};
