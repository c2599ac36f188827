// The linear memory of a reservoir memory network (Gallicchio and Ceni 2024).
#include "layers/cells/cell.h"

// at the published weight of 1 it never forgets, and drifts without bound on a long series
static mere_spec *fading_cycle(void) {
    return mere_simple_cycle(mere_constant(0.9));
}

static const mere_option options[] = {
    MERE_CELL_OPTIONS_WITH(linear_memory, fading_cycle, mere_default_zero, MERE_IDENTITY),
    {0},
};

static mere_status build(mere_layer *layer, mere_builder *builder) {
    return mere_cell_build(layer, builder, 0);
}

static void list_stages(const mere_layer *layer, mere_cell *cell) {
    mere_cell_add_drive(cell, layer, cell->given.activation);
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_stages, packed, multiply_adds);
}

const mere_layer_ops mere_linear_memory_ops = {
    .kind = {MERE_KIND(linear_memory, MERE_FAMILY_LAYER, options), .check = mere_cell_check,
             .help = "a linear cycle that holds its inputs: x' = W x + Win u"},
    .build = build,
    .pack = pack,
    MERE_CELL_SLOTS,
};
