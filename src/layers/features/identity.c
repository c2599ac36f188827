#include "layers/code/program.h"
#include "layers/trace.h"

static void forward(const mere_layer *layer, const mere_block *block) {
    (void)layer;
    mere_view_copy(&block->out, &block->in);
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    (void)layer;
    mere_lower_copy(program, out, in);
}

const mere_layer_ops mere_identity_ops = {
    .kind = {.name = "identity", .family = MERE_FAMILY_LAYER, .help = "passes its input on"},
    .forward = forward,
    .lower = lower,
    .trace = mere_trace_copy,
};
