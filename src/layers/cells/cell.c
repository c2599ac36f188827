// Builds and packs the general cell.
#include "layers/cells/cell.h"

#include "weights/weights.h"

#include <string.h>

const char *const mere_activation_names[] = {"tanh",     "identity", "sigmoid", "relu",
                                             "softplus", "softmax",  NULL};
const char *const mere_noise_when_names[] = {"fitting", "always", NULL};

mere_spec *mere_default_weights(void) {
    return mere_sparse(.radius = 0.9);
}

mere_spec *mere_default_input_weights(void) {
    return mere_uniform(.scale = 0.1);
}

mere_spec *mere_default_bias(void) {
    return mere_uniform(.scale = 0.5);
}

mere_spec *mere_default_zero(void) {
    return mere_constant(0);
}

mere_spec *mere_default_one(void) {
    return mere_constant(1);
}

mere_cell_options mere_cell_given(const mere_spec *spec) {
    mere_cell_options given;
    memcpy(&given, spec->options, sizeof given);
    return given;
}

mere_status mere_cell_check(const mere_spec *spec) {
    const mere_cell_options given = mere_cell_given(spec);
    if (given.feedback_noise > 0 && !given.feedback_weights) {
        return mere_fail(MERE_EINVAL, "%s: \"feedback_noise\" needs \"feedback_weights\"",
                         spec->kind->name);
    }
    return MERE_OK;
}

static double to_draw(const mere_spec *spec, const char *name, double rows, double cols) {
    const mere_spec *recipe = mere_weights_option(spec, name);
    const bool drawn = spec->complete || mere_spec_held(spec, name);
    return recipe && !drawn ? mere_least_entries(recipe, rows, cols) : 0;
}

double mere_cell_width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const double neurons = (double)mere_count_option(spec, "neurons");
    totals->weights += to_draw(spec, "weights", neurons, neurons) +
                       to_draw(spec, "orthogonal_weights", neurons, neurons) +
                       to_draw(spec, "conceptor", neurons, neurons) +
                       to_draw(spec, "input_weights", neurons, inputs) +
                       to_draw(spec, "bias", neurons, 1);
    return neurons;
}

mere_status mere_cell_build(mere_layer *layer, mere_builder *builder, size_t work_rows) {
    const mere_cell_options given = mere_cell_given(layer->spec);
    const size_t neurons = given.neurons;
    layer->neurons = layer->needs.state = neurons;
    MERE_TRY(mere_layer_draw(layer, "weights", neurons, neurons));
    MERE_TRY(mere_layer_draw(layer, "input_weights", neurons, layer->inputs));
    MERE_TRY(mere_layer_draw_vector(layer, "bias", neurons));
    if (given.feedback_weights) {
        builder->feedback = true;
        MERE_TRY(mere_layer_draw(layer, "feedback_weights", neurons, builder->model_outputs));
    }
    if (mere_spec_has(layer->spec, "conceptor")) {
        work_rows++;
        MERE_TRY(mere_layer_draw(layer, "conceptor", neurons, neurons));
    }
    layer->needs.scratch = work_rows * mere_cell_row_bytes(layer);
    // room for noisy copies of the input and the feedback
    layer->needs.buffer = (given.input_noise > 0 ? layer->inputs : 0) +
                          (given.feedback_noise > 0 ? builder->model_outputs : 0);
    return given.initial_state ? mere_layer_draw_vector(layer, "initial_state", neurons) : MERE_OK;
}

mere_stage *mere_cell_add_stage(mere_cell *cell, mere_activation function,
                                const mere_matrix *bias) {
    mere_stage *stage = &cell->stages[cell->stage_count++];
    *stage = (mere_stage){.function = function, .bias = bias, .mix = {.gain = 1}};
    return stage;
}

void mere_stage_add(mere_stage *stage, mere_matrix *matrix, mere_operand operand) {
    stage->matrices[stage->term_count] = matrix;
    stage->operands[stage->term_count++] = operand;
}

void mere_stage_add_inputs(mere_stage *stage, const mere_layer *layer) {
    mere_stage_add(stage, mere_cell_share(layer, "input_weights"), MERE_FROM_INPUT);
    if (mere_cell_given(layer->spec).feedback_weights) {
        mere_stage_add(stage, mere_cell_share(layer, "feedback_weights"), MERE_FROM_FEEDBACK);
    }
}

mere_stage *mere_cell_add_drive(mere_cell *cell, const mere_layer *layer,
                                mere_activation function) {
    mere_stage *stage = mere_cell_add_stage(cell, function, mere_spec_held(layer->spec, "bias"));
    mere_stage_add(stage, mere_cell_share(layer, "weights"), MERE_FROM_STATE);
    mere_stage_add_inputs(stage, layer);
    return stage;
}

mere_mix mere_leaky_mix(const mere_layer *layer, mere_operand before) {
    return (mere_mix){before, 1, 1, mere_spec_held(layer->spec, "leak"), true};
}

mere_matrix *mere_cell_diagonal(size_t size, double scale, const double *values) {
    mere_matrix *diagonal = mere_matrix_sparse(size, size, size);
    for (size_t i = 0; diagonal && i < size; i++) {
        diagonal->starts[i + 1] = i + 1;
        diagonal->columns[i] = (uint32_t)i;
        diagonal->values[i] = values ? scale * values[i] : scale;
    }
    return diagonal;
}

static mere_status pack_mix(const mere_layer *layer, const mere_mix *mix, mere_blend *blend) {
    size_t plain = 0;
    while (plain < layer->neurons && mere_mix_keep(mix, plain) == 0 &&
           mere_mix_gain(mix, plain) == 1) {
        plain++;
    }
    if (plain == layer->neurons) {
        return MERE_OK;
    }
    blend->keep = mere_alloc_aligned(layer->neurons, mere_real_size(layer->target));
    blend->gain = mere_alloc_aligned(layer->neurons, mere_real_size(layer->target));
    if (!blend->keep || !blend->gain) {
        return MERE_ENOMEM;
    }
    blend->alike = true;
    for (size_t i = 0; i < layer->neurons; i++) {
        blend->alike &= !mix->share || mix->share->values[i] == mix->share->values[0];
        mere_real_set(layer->target, blend->keep, i, mere_mix_keep(mix, i));
        mere_real_set(layer->target, blend->gain, i, mere_mix_gain(mix, i));
    }
    return MERE_OK;
}

static mere_status pack_stage(const mere_layer *layer, mere_stage *stage) {
    mere_array terms[MERE_MOST_TERMS] = {{0}};
    for (size_t t = 0; t < stage->term_count; t++) {
        if (!stage->matrices[t]) {
            return MERE_ENOMEM;
        }
        terms[t] = mere_matrix_view(stage->matrices[t]);
    }
    MERE_TRY(mere_affine_new(layer->target, terms, stage->term_count,
                             stage->bias ? stage->bias->values : NULL, &stage->affine));
    stage->blend.function = stage->function;
    return pack_mix(layer, &stage->mix, &stage->blend);
}

mere_status mere_cell_pack(const mere_layer *layer, void (*list)(const mere_layer *, mere_cell *),
                           void **packed, size_t *multiply_adds) {
    mere_cell *cell = *packed = mere_alloc(1, sizeof *cell);
    if (!cell) {
        return MERE_ENOMEM;
    }
    cell->given = mere_cell_given(layer->spec);
    cell->step = mere_cell_evaluate;
    list(layer, cell);
    if (mere_spec_has(layer->spec, "conceptor")) {
        const mere_operand last = MERE_FROM_STAGE + cell->stage_count - 1;
        mere_stage_add(mere_cell_add_stage(cell, MERE_IDENTITY, NULL),
                       mere_cell_share(layer, "conceptor"), last);
    }
    for (mere_stage *stage = cell->stages; stage < cell->stages + cell->stage_count; stage++) {
        MERE_TRY(pack_stage(layer, stage));
        *multiply_adds += stage->affine->multiply_adds + (stage->blend.keep ? layer->neurons : 0);
    }
    return MERE_OK;
}

void mere_cell_release(void *packed) {
    mere_cell *cell = packed;
    for (mere_stage *stage = cell->stages; stage < cell->stages + cell->stage_count; stage++) {
        for (size_t t = 0; t < stage->term_count; t++) {
            mere_matrix_free(stage->matrices[t]);
        }
        mere_affine_free(stage->affine);
        free(stage->blend.keep);
        free(stage->blend.gain);
    }
    free(cell);
}

void mere_rest_at_initial_state(const mere_layer *layer, void *state) {
    if (!mere_spec_has(layer->spec, "initial_state")) {
        return;
    }
    const mere_array initial = mere_layer_matrix(layer, "initial_state");
    for (size_t i = 0; i < initial.rows; i++) {
        mere_real_set(layer->target, state, i, initial.values[i]);
    }
}
