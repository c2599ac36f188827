#include "layers/layer.h"

static void forward(const mere_layer *layer, const mere_block *block) {
    (void)layer;
    mere_view_copy(&block->out, &block->in);
}

const mere_layer_ops mere_identity_ops = {
    .kind = {.name = "identity", .family = MERE_FAMILY_LAYER, .help = "passes its input on"},
    .forward = forward,
};
