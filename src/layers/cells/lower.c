// Lowers the general cell.
#include "kernels/noise.h"
#include "layers/cells/cell.h"

static void lower_mix(const mere_mix *mix, mere_program *program, mere_slice before,
                      mere_slice out) {
    double *factors = mere_lower_doubles(program, 2 * out.count);
    bool changes = false;
    for (size_t i = 0; factors && i < out.count; i++) {
        factors[2 * i] = mere_mix_keep(mix, i);
        factors[2 * i + 1] = mere_mix_gain(mix, i);
        changes |= factors[2 * i] != 0 || factors[2 * i + 1] != 1;
    }
    if (changes) {
        mere_lower_mix_each(program, out, before, out, factors);
    }
    free(factors);
}

void mere_cell_lower_stages(const mere_layer *layer, mere_program *program, mere_slice *operands,
                            mere_slice out) {
    static const char *const names[] = {"weights", "input_weights", "feedback_weights"};
    const mere_cell *cell = layer->packed;
    for (size_t k = 0; k < cell->stage_count; k++) {
        const mere_stage *stage = &cell->stages[k];
        const mere_slice result = operands[MERE_FROM_STAGE + k] =
            k + 1 < cell->stage_count ? mere_lower_work(program, out.count) : out;
        mere_lower_load(program, result, "bias", stage->bias ? stage->bias->values : NULL);
        for (size_t t = 0; t < stage->term_count; t++) {
            const size_t from = stage->operands[t];
            mere_lower_product(program, result, from < MERE_LENGTH(names) ? names[from] : "scale",
                               stage->matrices[t], operands[from]);
        }
        mere_lower_activate(program, result, stage->function);
        if (stage->blend.keep) {
            lower_mix(&stage->mix, program, operands[stage->mix.before], result);
        }
    }
}

static void lower_noise(const mere_layer *layer, mere_program *program, mere_slice values,
                        mere_operand operand, double deviation) {
    const mere_slice scale =
        mere_lower_reals(program, "noise", &(double){deviation / MERE_NOISE_DEVIATION}, 1);
    mere_lower_call(program, "add_noise", values.count, values, mere_whole(values.count), scale,
                    mere_whole(mere_cell_noise_seed(layer, operand)),
                    mere_lower_clock(program, "clock", 2));
}

static void add_noise_to_copy(const mere_layer *layer, mere_program *program, mere_slice *operands,
                              mere_operand operand, double deviation) {
    const mere_slice copy = mere_lower_work(program, operands[operand].count);
    mere_lower_copy(program, copy, operands[operand]);
    lower_noise(layer, program, copy, operand, deviation);
    operands[operand] = copy;
}

void mere_cell_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                     mere_slice out) {
    const mere_cell *cell = layer->packed;
    const mere_cell_options *given = &cell->given;
    const bool noisy = given->noise_when == MERE_ALWAYS;
    const mere_slice state = mere_lower_state(
        program, "x", out.count,
        given->initial_state ? mere_layer_matrix(layer, "initial_state").values : NULL);
    const mere_slice potential =
        mere_lower_state(program, "r", mere_cell_keeps_potential(layer) ? out.count : 0, NULL);
    mere_slice operands[MERE_OPERAND_COUNT] = {state, in, program->feedback, potential};
    if (noisy && given->input_noise > 0) {
        add_noise_to_copy(layer, program, operands, MERE_FROM_INPUT, given->input_noise);
    }
    if (noisy && given->feedback_noise > 0) {
        add_noise_to_copy(layer, program, operands, MERE_FROM_FEEDBACK, given->feedback_noise);
    }
    (cell->lower_step ? cell->lower_step : mere_cell_lower_stages)(layer, program, operands, out);
    mere_lower_copy(program, potential, operands[MERE_FROM_STAGE]);
    if (noisy && given->state_noise > 0) {
        lower_noise(layer, program, out, MERE_FROM_STATE, given->state_noise);
    }
    mere_lower_copy(program, state, out);
}
