// The leaky echo state network (Jaeger and Haas 2004).
#include "layers/cells/cell.h"

static const mere_option options[] = {
    MERE_CELL_OPTIONS(esn), MERE_LEAK_OPTION(esn), MERE_CONCEPTOR_OPTION(esn), {0}};

static mere_status build(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_cell_build(layer, builder, 0));
    return mere_layer_draw_vector(layer, "leak", layer->neurons);
}

static void list_stages(const mere_layer *layer, mere_cell *cell) {
    mere_cell_add_drive(cell, layer, cell->given.activation)->mix =
        mere_leaky_mix(layer, MERE_FROM_STATE);
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_stages, packed, multiply_adds);
}

const mere_layer_ops mere_esn_ops = {
    .kind = {MERE_KIND(esn, MERE_FAMILY_LAYER, options), .check = mere_cell_check,
             .help = "echo state network: x' = (1 - leak) x + leak f(W x + Win u + bias)"},
    .build = build,
    .pack = pack,
    MERE_CELL_SLOTS,
};
