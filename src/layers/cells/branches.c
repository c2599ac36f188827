// The excitatory-inhibitory cells (Panahi 2025): two branches that share one product W x.
#include "layers/cells/cell.h"

#include <string.h>

// clang-format off
#define BRANCH_OPTIONS(kind)                                                                       \
    {MERE_OPTION(kind, excitatory_recurrence, MERE_REAL), .fallback = 0.9,                         \
     .help = "the factor on W x in the excitatory branch"},                                        \
    {MERE_OPTION(kind, inhibitory_recurrence, MERE_REAL), .fallback = 0.5,                         \
     .help = "the factor on W x in the inhibitory branch"},                                        \
    {MERE_OPTION(kind, excitatory_scale, MERE_REAL), .fallback = 1,                                \
     .help = "the factor on the excitatory branch, which is added"},                               \
    {MERE_OPTION(kind, inhibitory_scale, MERE_REAL), .fallback = 1,                                \
     .help = "the factor on the inhibitory branch, which is subtracted"},                          \
    {MERE_OPTION(kind, inhibitory_bias, MERE_WEIGHTS), .fallback_spec = mere_default_bias,         \
     .help = "each neuron's bias in the inhibitory branch"},                                       \
    {MERE_OPTION(kind, inhibitory_activation, MERE_CHOICE), .choices = mere_activation_names,      \
     .help = "the nonlinearity of the inhibitory branch"}
// clang-format on

static mere_status build_branches(mere_layer *layer, mere_builder *builder, size_t work_rows) {
    MERE_TRY(mere_cell_build(layer, builder, work_rows));
    return mere_layer_draw_vector(layer, "inhibitory_bias", layer->neurons);
}

// Adds W x, then the excitatory branch, then that less the inhibitory one.
static void add_branches(const mere_layer *layer, mere_cell *cell, bool with_inputs) {
    mere_eiesn_options given;  // with which the additive cell's options begin
    memcpy(&given, layer->options, sizeof given);
    mere_stage_add(mere_cell_add_stage(cell, MERE_IDENTITY, NULL),
                   mere_cell_share(layer, "weights"), MERE_FROM_STATE);

    mere_stage *excitatory =
        mere_cell_add_stage(cell, given.activation, mere_spec_held(layer->spec, "bias"));
    mere_stage_add(excitatory,
                   mere_cell_diagonal(layer->neurons, given.excitatory_recurrence, NULL),
                   MERE_FROM_STAGE);
    excitatory->mix.gain = given.excitatory_scale;

    mere_stage *inhibitory = mere_cell_add_stage(cell, given.inhibitory_activation,
                                                 mere_spec_held(layer->spec, "inhibitory_bias"));
    mere_stage_add(inhibitory,
                   mere_cell_diagonal(layer->neurons, given.inhibitory_recurrence, NULL),
                   MERE_FROM_STAGE);
    inhibitory->mix =
        (mere_mix){.before = MERE_FROM_STAGE + 1, .keep = 1, .gain = -given.inhibitory_scale};

    if (with_inputs) {
        mere_stage_add_inputs(excitatory, layer);
        mere_stage_add_inputs(inhibitory, layer);
    }
}

// ---- The input enters both branches.

static const mere_option ei_options[] = {MERE_CELL_OPTIONS(eiesn), BRANCH_OPTIONS(eiesn), {0}};

static mere_status build_ei(mere_layer *layer, mere_builder *builder) {
    return build_branches(layer, builder, 2);
}

static void list_ei(const mere_layer *layer, mere_cell *cell) {
    add_branches(layer, cell, true);
}

static mere_status pack_ei(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_ei, packed, multiply_adds);
}

const mere_layer_ops mere_eiesn_ops = {
    .kind = {MERE_KIND(eiesn, MERE_FAMILY_LAYER, ei_options), .check = mere_cell_check,
             .help = "excitatory-inhibitory network: the difference of two branches"},
    .build = build_ei,
    .pack = pack_ei,
    MERE_CELL_SLOTS,
};

// ---- The input is added to their difference.

static const mere_option additive_options[] = {
    MERE_CELL_OPTIONS(additive_eiesn),
    BRANCH_OPTIONS(additive_eiesn),
    {MERE_OPTION(additive_eiesn, input_bias, MERE_WEIGHTS), .fallback_spec = mere_default_zero,
     .help = "each neuron's bias in the input branch"},
    {MERE_OPTION(additive_eiesn, input_activation, MERE_CHOICE), .choices = mere_activation_names,
     .fallback = MERE_IDENTITY, .help = "the nonlinearity of the input branch"},
    {0},
};

static mere_status build_additive(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(build_branches(layer, builder, 3));
    return mere_layer_draw_vector(layer, "input_bias", layer->neurons);
}

static void list_additive(const mere_layer *layer, mere_cell *cell) {
    const mere_additive_eiesn_options *given = layer->options;
    add_branches(layer, cell, false);
    mere_stage *input = mere_cell_add_stage(cell, given->input_activation,
                                            mere_spec_held(layer->spec, "input_bias"));
    mere_stage_add_inputs(input, layer);
    input->mix = (mere_mix){.before = MERE_FROM_STAGE + 2, .keep = 1, .gain = 1};
}

static mere_status pack_additive(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_additive, packed, multiply_adds);
}

const mere_layer_ops mere_additive_eiesn_ops = {
    .kind = {MERE_KIND(additive_eiesn, MERE_FAMILY_LAYER, additive_options),
             .check = mere_cell_check,
             .help = "excitatory-inhibitory network whose input is added after the branches"},
    .build = build_additive,
    .pack = pack_additive,
    MERE_CELL_SLOTS,
};
