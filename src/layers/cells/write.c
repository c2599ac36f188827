// Writes the general cell as C.
#include "kernels/noise.h"
#include "layers/cells/cell.h"

#include <inttypes.h>

// A constant's name, which tells the stage only where there are several.
static mere_phrase name_in(const mere_cell *cell, size_t stage, const char *name) {
    return cell->stage_count > 1 ? mere_phrase_of("stage%zu_%s", stage, name)
                                 : mere_phrase_of("%s", name);
}

static void write_sums(const mere_cell *cell, size_t k, mere_code *code,
                       const char *const *operands, const char *out) {
    static const char *const matrix_names[] = {"weights", "input_weights", "feedback_weights"};
    const mere_stage *stage = &cell->stages[k];
    mere_phrase names[MERE_MOST_TERMS];
    mere_code_term terms[MERE_MOST_TERMS];
    for (size_t t = 0; t < stage->term_count; t++) {
        const size_t from = stage->operands[t];
        names[t] =
            name_in(cell, k, from < MERE_LENGTH(matrix_names) ? matrix_names[from] : "scale");
        terms[t] = (mere_code_term){names[t].text, stage->matrices[t], operands[from]};
    }
    mere_code_affine(code, out, terms, stage->term_count, name_in(cell, k, "bias").text,
                     stage->bias ? stage->bias->values : NULL);
}

// "value * ", or nothing for 1.
static mere_phrase times(mere_code *code, double value) {
    return value == 1 ? (mere_phrase){""}
                      : mere_phrase_of("%s * ", mere_code_real(code, value).text);
}

static void write_mix(const mere_layer *layer, size_t k, mere_code *code, const char *before,
                      const char *out) {
    const mere_cell *cell = layer->packed;
    const mere_mix *mix = &cell->stages[k].mix;
    mere_phrase keep = times(code, mere_mix_keep(mix, 0));
    mere_phrase gain = times(code, mere_mix_gain(mix, 0));
    const bool varies = mix->share && !mere_all_alike(mix->share->values, layer->neurons);
    if (varies) {
        const mere_phrase name = name_in(cell, k, mix->leaky ? "leak" : "share");
        mere_code_reals(code, name.text, mix->share->values, layer->neurons);
        gain = mere_phrase_of("%s$%s[i] * ", times(code, mix->gain).text, name.text);
        if (mix->leaky) {
            keep =
                mere_phrase_of("(%s - $%s[i]) * ", mere_code_real(code, mix->keep).text, name.text);
        }
    }
    if (varies || mere_mix_keep(mix, 0) != 0) {
        mere_code_add(code, "%s[i] = %s%s[i] + %s%s[i];", out, keep.text, before, gain.text, out);
    } else {
        mere_code_add(code, "%s[i] = %s%s[i];", out, gain.text, out);
    }
}

void mere_cell_write_stages(const mere_layer *layer, mere_code *code, const char **operands,
                            const char *out) {
    static const char *const results[MERE_MOST_STAGES] = {"stage0", "stage1", "stage2", "stage3"};
    const mere_cell *cell = layer->packed;
    for (size_t k = 0; k < cell->stage_count; k++) {
        const mere_stage *stage = &cell->stages[k];
        const char *result = out;
        if (k + 1 < cell->stage_count) {
            result = operands[MERE_FROM_STAGE + k] = results[k];
            mere_code_buffer(code, result, layer->neurons);
        }
        write_sums(cell, k, code, operands, result);
        mere_code_activate(code, stage->function, result, layer->neurons);
        if (stage->blend.keep) {
            mere_code_for(code, layer->neurons);
            write_mix(layer, k, code, operands[stage->mix.before], result);
            mere_code_end(code);
        }
    }
}

// It follows kernels/noise.kernel.c.
static const char noise_source[] =
    "// Adds noise that is the sum of the four bytes of a hash of seed, clock and position.\n"
    "static void add_noise(real *v, uint32_t count, real scale, uint64_t seed, uint64_t clock) {\n"
    "    uint64_t key = seed + (clock + 1) * 0x9e3779b97f4a7c15u;\n"
    "    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9u;\n"
    "    key = (key ^ (key >> 27)) * 0x94d049bb133111ebu;\n"
    "    key ^= key >> 31;\n"
    "    for (uint32_t i = 0; i < count; i++) {\n"
    "        uint32_t h = (i + (uint32_t)key) * 0x9e3779b1u;\n"
    "        h = ((h ^ (h >> 16)) + (uint32_t)(key >> 32)) * 0x85ebca6bu;\n"
    "        h = (h ^ (h >> 13)) * 0xc2b2ae35u;\n"
    "        h ^= h >> 16;\n"
    "        const uint32_t sum = (h & 255) + (h >> 8 & 255) + (h >> 16 & 255) + (h >> 24);\n"
    "        v[i] += scale * ((real)sum - 510);\n"
    "    }\n"
    "}";

static void write_noise(const mere_layer *layer, mere_code *code, const char *array, size_t count,
                        mere_operand operand, double deviation) {
    mere_code_helper(code, noise_source);
    mere_code_add(code, "add_noise(%s, %zu, %s, 0x%" PRIx64 "u, state->clock);", array, count,
                  mere_code_real(code, deviation / MERE_NOISE_DEVIATION).text,
                  mere_cell_noise_seed(layer, operand));
}

static void write_noisy_copy(const mere_layer *layer, mere_code *code, const char **operands,
                             mere_operand operand, double deviation) {
    const bool is_input = operand == MERE_FROM_INPUT;
    const char *copy = is_input ? "noisy_input" : "noisy_feedback";
    const size_t count =
        mere_layer_matrix(layer, is_input ? "input_weights" : "feedback_weights").cols;
    mere_code_buffer(code, copy, count);
    mere_code_copy(code, copy, operands[operand], count);
    write_noise(layer, code, copy, count, operand, deviation);
    operands[operand] = copy;
}

void mere_cell_write(const mere_layer *layer, mere_code *code) {
    const mere_cell *cell = layer->packed;
    const mere_cell_options *given = &cell->given;
    const bool noisy = given->noise_when == MERE_ALWAYS;
    const char *operands[MERE_OPERAND_COUNT] = {"state->$x", "in", "state->output", "state->$r"};
    mere_code_state(code, "x", layer->neurons,
                    given->initial_state ? mere_layer_matrix(layer, "initial_state").values : NULL);
    if (noisy && given->input_noise > 0) {
        write_noisy_copy(layer, code, operands, MERE_FROM_INPUT, given->input_noise);
    }
    if (noisy && given->feedback_noise > 0) {
        write_noisy_copy(layer, code, operands, MERE_FROM_FEEDBACK, given->feedback_noise);
    }
    if (cell->write_step) {
        cell->write_step(layer, code, operands);
    } else {
        mere_cell_write_stages(layer, code, operands, "out");
    }
    if (mere_cell_keeps_potential(layer)) {
        mere_code_state(code, "r", layer->neurons, NULL);
        mere_code_copy(code, "state->$r", operands[MERE_FROM_STAGE], layer->neurons);
    }
    if (noisy && given->state_noise > 0) {
        write_noise(layer, code, "out", layer->neurons, MERE_FROM_STATE, given->state_noise);
    }
    mere_code_copy(code, "state->$x", "out", layer->neurons);
}
