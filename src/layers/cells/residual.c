// Cells that carry their state through an orthogonal matrix: ES2N (Ceni and Gallicchio 2025) and
// ResESN (Ceni and Gallicchio 2024).
#include "layers/cells/cell.h"

static mere_spec *orthogonal(void) {
    return mere_orthogonal();
}

static mere_spec *half(void) {
    return mere_constant(0.5);
}

#define ORTHOGONAL_OPTION(kind)                                                                    \
    {                                                                                              \
        MERE_OPTION(kind, orthogonal_weights, MERE_WEIGHTS),                                       \
            .fallback_spec = orthogonal, .help = "O, which carries the state; neurons x neurons"   \
    }

static mere_status build_carrier(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_cell_build(layer, builder, 1));
    return mere_layer_draw(layer, "orthogonal_weights", layer->neurons, layer->neurons);
}

static void list_stages(const mere_layer *layer, mere_cell *cell, mere_mix mix) {
    bool carries = false;
    for (size_t i = 0; i < layer->neurons; i++) {
        carries |= mere_mix_keep(&mix, i) != 0;
    }
    if (carries) {
        mere_stage *carry = mere_cell_add_stage(cell, MERE_IDENTITY, NULL);
        mere_stage_add(carry, mere_cell_share(layer, "orthogonal_weights"), MERE_FROM_STATE);
        mix.before = MERE_FROM_STAGE;
    }
    mere_cell_add_drive(cell, layer, cell->given.activation)->mix = mix;
}

// ---- ES2N

static const mere_option es2n_options[] = {
    MERE_CELL_OPTIONS(es2n),
    {MERE_OPTION(es2n, proximity, MERE_WEIGHTS), .fallback_spec = half, .min = 0, .max = 1,
     .above_min = true,
     .help = "the nonlinear share of a step; the smaller, the longer the memory"},
    ORTHOGONAL_OPTION(es2n),
    MERE_CONCEPTOR_OPTION(es2n),
    {0},
};

static mere_status build_es2n(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(build_carrier(layer, builder));
    return mere_layer_draw_vector(layer, "proximity", layer->neurons);
}

static void list_es2n(const mere_layer *layer, mere_cell *cell) {
    const mere_matrix *proximity = mere_spec_held(layer->spec, "proximity");
    list_stages(layer, cell, (mere_mix){.keep = 1, .gain = 1, .share = proximity, .leaky = true});
}

static mere_status pack_es2n(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_es2n, packed, multiply_adds);
}

const mere_layer_ops mere_es2n_ops = {
    .kind = {MERE_KIND(es2n, MERE_FAMILY_LAYER, es2n_options), .check = mere_cell_check,
             .help = "edge-of-stability network: x' = (1 - proximity) O x + proximity f(...)"},
    .build = build_es2n,
    .pack = pack_es2n,
    MERE_CELL_SLOTS,
};

// ---- ResESN

static const mere_option res_esn_options[] = {
    MERE_CELL_OPTIONS(res_esn),
    {MERE_OPTION(res_esn, alpha, MERE_REAL), .fallback = 0.5, .min = 0, .max = 1,
     .help = "the scale of the residual branch"},
    {MERE_OPTION(res_esn, beta, MERE_REAL), .fallback = 0.5, .min = 0, .max = INFINITY,
     .above_min = true, .help = "the scale of the nonlinear branch"},
    ORTHOGONAL_OPTION(res_esn),
    MERE_CONCEPTOR_OPTION(res_esn),
    {0},
};

static void list_res_esn(const mere_layer *layer, mere_cell *cell) {
    const mere_res_esn_options *given = layer->options;
    list_stages(layer, cell, (mere_mix){.keep = given->alpha, .gain = given->beta});
}

static mere_status pack_res_esn(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_res_esn, packed, multiply_adds);
}

const mere_layer_ops mere_res_esn_ops = {
    .kind = {MERE_KIND(res_esn, MERE_FAMILY_LAYER, res_esn_options), .check = mere_cell_check,
             .help = "residual network: x' = alpha O x + beta f(W x + Win u + bias)"},
    .build = build_carrier,
    .pack = pack_res_esn,
    MERE_CELL_SLOTS,
};
