// A cellular automaton as a reservoir (Yilmaz 2014; Nichele and Molund 2017).
#include "kernels/automaton.h"
#include "base/random.h"
#include "layers/code/program.h"

#include <string.h>

enum { MOST_NEIGHBOURHOODS = 4096 };

static const mere_option options[] = {
    {MERE_OPTION(automaton, rule, MERE_COUNT), .fallback = 90,
     .help = "Wolfram's number: its digit n, in base `colours`, follows neighbourhood n"},
    {MERE_OPTION(automaton, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of the input, which is only checked"},
    {MERE_OPTION(automaton, blocks, MERE_COUNT), .fallback = 8, .min = 1, .max = 1e6,
     .help = "how many times the input is written into the ring"},
    {MERE_OPTION(automaton, block_size, MERE_COUNT), .fallback = 40, .min = 1, .max = 1e6,
     .help = "the cells in a block, at least one for each input"},
    {MERE_OPTION(automaton, generations, MERE_COUNT), .fallback = 8, .min = 1, .max = 1e6,
     .help = "how many times a step applies the rule"},
    {MERE_OPTION(automaton, colours, MERE_COUNT), .fallback = 2, .min = 2, .max = 16,
     .help = "how many values a cell can take, from 0 up"},
    {MERE_OPTION(automaton, radius, MERE_COUNT), .fallback = 1, .min = 1, .max = 5,
     .help = "the neighbours that a cell sees on each side"},
    {MERE_OPTION(automaton, threshold, MERE_REAL), .optional = true,
     .help = "an input above it is 1 and any other 0; if absent, inputs must be cell values"},
    {MERE_OPTION(automaton, positions, MERE_WEIGHTS), .optional = true,
     .help = "where in each block each input is written, blocks x inputs; random if absent"},
    {MERE_OPTION(automaton, modifiers, MERE_LAYERS), .optional = true,
     .help = "layers applied to the output in turn, which do not feed back"},
    {0},
};

typedef struct {
    mere_rule rule;
    bool thresholded;
    uint8_t table[MOST_NEIGHBOURHOODS];
    size_t cells[];  // of the ring, for each block and input
} packed_automaton;

static double neighbourhoods(const mere_automaton_options *given) {
    return pow((double)given->colours, 2 * (double)given->radius + 1);
}

static mere_status check(const mere_spec *spec) {
    const mere_automaton_options *given = spec->options;
    if (neighbourhoods(given) > MOST_NEIGHBOURHOODS) {
        return mere_fail(MERE_EINVAL,
                         "automaton: %zu \"colours\" at \"radius\" %zu make %g neighbourhoods; the "
                         "limit is %d",
                         given->colours, given->radius, neighbourhoods(given), MOST_NEIGHBOURHOODS);
    }
    const double rules = pow((double)given->colours, neighbourhoods(given));
    if ((double)given->rule >= rules) {
        return mere_fail(MERE_EINVAL, "automaton: \"rule\" is %zu, but the last rule is %.0f",
                         given->rule, rules - 1);
    }
    return MERE_OK;
}

// For each block, the start of a fresh shuffle of its cells. NULL when memory is short.
static mere_matrix *draw_positions(const mere_layer *layer) {
    const mere_automaton_options *given = layer->options;
    mere_random random = mere_random_from(layer->seed);
    size_t *deck = mere_alloc(given->block_size, sizeof *deck);
    mere_matrix *positions = deck ? mere_matrix_dense(given->blocks, layer->inputs) : NULL;
    for (size_t i = 0; positions && i < given->block_size; i++) {
        deck[i] = i;
    }
    for (size_t k = 0; positions && k < given->blocks * layer->inputs; k++) {
        const size_t input = k % layer->inputs;
        const size_t pick = input + mere_random_below(&random, given->block_size - input);
        const size_t cell = deck[pick];
        deck[pick] = deck[input];
        deck[input] = cell;
        positions->values[k] = (double)cell;
    }
    free(deck);
    return positions;
}

static mere_status hold_positions(mere_layer *layer) {
    const mere_automaton_options *given = layer->options;
    if (!given->positions && !mere_spec_held(layer->spec, "positions")) {
        return mere_spec_hold(layer->spec, "positions", draw_positions(layer));
    }
    MERE_TRY(mere_layer_draw(layer, "positions", given->blocks, layer->inputs));
    const mere_array held = mere_layer_matrix(layer, "positions");
    return held.starts ? mere_spec_hold(layer->spec, "positions", mere_matrix_copy_dense(held))
                       : MERE_OK;
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)inputs;
    (void)totals;
    const mere_automaton_options *given = spec->options;
    return (double)given->blocks * (double)given->block_size * (double)given->generations;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    (void)builder;
    const mere_automaton_options *given = layer->options;
    const size_t cells = given->blocks * given->block_size;
    if (layer->inputs > given->block_size) {
        return mere_fail(MERE_EINVAL, "automaton: %zu inputs do not fit in a \"block_size\" of %zu",
                         layer->inputs, given->block_size);
    }
    if (cells < given->radius) {
        return mere_fail(MERE_EINVAL, "automaton: a \"radius\" of %zu needs as many cells, not %zu",
                         given->radius, cells);
    }
    layer->needs.state = cells;
    layer->needs.scratch = (cells + 2 * given->radius) * mere_real_size(layer->target);
    return hold_positions(layer);
}

static mere_status place_inputs(const mere_layer *layer, size_t *cells) {
    const mere_automaton_options *given = layer->options;
    const double *positions = mere_layer_matrix(layer, "positions").values;
    bool *taken = mere_alloc(layer->needs.state, sizeof *taken);
    mere_status status = taken ? MERE_OK : MERE_ENOMEM;
    for (size_t k = 0; status == MERE_OK && k < given->blocks * layer->inputs; k++) {
        const double at = positions[k];
        const bool inside = at >= 0 && at < (double)given->block_size && at == floor(at);
        cells[k] = inside ? k / layer->inputs * given->block_size + (size_t)at : 0;
        if (!inside || taken[cells[k]]) {
            status = mere_fail(MERE_EINVAL,
                               "automaton: each row of \"positions\" needs different whole numbers "
                               "from 0 to %zu, but row %zu has %g",
                               given->block_size - 1, k / layer->inputs, at);
        }
        taken[cells[k]] = true;
    }
    free(taken);
    return status;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_automaton_options *given = layer->options;
    packed_automaton *automaton = *packed =
        mere_alloc(1, sizeof *automaton + given->blocks * layer->inputs * sizeof(size_t));
    if (!automaton) {
        return MERE_ENOMEM;
    }
    automaton->rule = (mere_rule){given->colours, 2 * given->radius + 1, automaton->table};
    automaton->thresholded = mere_spec_has(layer->spec, "threshold");
    for (size_t n = 0, digits = given->rule; digits > 0; n++, digits /= given->colours) {
        automaton->table[n] = (uint8_t)(digits % given->colours);
    }
    *multiply_adds = layer->outputs * 2 * given->radius;
    return place_inputs(layer, automaton->cells);
}

static bool is_colour(const mere_automaton_options *given, double value) {
    return value >= 0 && value < (double)given->colours && value == floor(value);
}

// Cells index the rule's table.
static mere_status check_state(const mere_layer *layer, const void *state) {
    for (size_t i = 0; i < layer->needs.state; i++) {
        const double value = mere_real_get(layer->target, state, i);
        if (!is_colour(layer->options, value)) {
            return mere_fail(MERE_EINVAL, "automaton: cell %zu of the state holds %g", i, value);
        }
    }
    return MERE_OK;
}

static double cell_value(const mere_layer *layer, const mere_block *block, size_t step, size_t at) {
    const mere_automaton_options *given = layer->options;
    const packed_automaton *automaton = layer->packed;
    const double value = mere_real_get(layer->target, mere_view_step(&block->in, step), at);
    if (automaton->thresholded) {
        return value > given->threshold;
    }
    if (is_colour(given, value)) {
        return value;
    }
    mere_layer_fail(block->memory, at % block->in.lanes, step,
                    "automaton: input %zu is %g, but a cell holds a whole number from 0 to %zu; "
                    "\"threshold\" turns any input into 0 or 1",
                    at / block->in.lanes, value, given->colours - 1);
    return 0;
}

static void write_inputs(const mere_layer *layer, const mere_block *block, size_t step,
                         void *ring) {
    const mere_automaton_options *given = layer->options;
    const packed_automaton *automaton = layer->packed;
    const size_t lanes = block->in.lanes;
    for (size_t at = 0; at < layer->inputs * lanes; at++) {
        const double value = cell_value(layer, block, step, at);
        for (size_t k = at / lanes; k < given->blocks * layer->inputs; k += layer->inputs) {
            mere_real_set(layer->target, ring, automaton->cells[k] * lanes + at % lanes, value);
        }
    }
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_automaton_options *given = layer->options;
    const packed_automaton *automaton = layer->packed;
    const mere_view state = mere_layer_state(layer, block->memory);
    const size_t bytes = state.stride;
    // the ring, with a margin at each end that repeats the other end
    const size_t margin = given->radius * state.feature;
    char *padded = mere_layer_scratch(layer, block->memory);
    char *ring = memcpy(padded + margin, state.data, bytes);
    for (size_t t = 0; t < block->in.steps; t++) {
        write_inputs(layer, block, t, ring);
        char *out = mere_view_step(&block->out, t);
        for (size_t g = 0; g < given->generations; g++, out += bytes) {
            memcpy(padded, ring + bytes - margin, margin);
            memcpy(ring + bytes, ring, margin);
            mere_automaton_for(layer->target)
                ->evolve(&automaton->rule, padded, out, state.width, state.lanes);
            memcpy(ring, out, bytes);
        }
    }
    memcpy(state.data, ring, bytes);
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_automaton_options *given = layer->options;
    const packed_automaton *automaton = layer->packed;
    const mere_slice ring = mere_lower_state(program, "ring", layer->needs.state, NULL);
    const size_t inputs = given->blocks * in.count;
    const mere_slice cells = mere_lower_places(program, "cells", automaton->cells, inputs);
    mere_lower_call(
        program, "set_cells", 0, ring, cells, mere_whole(inputs), in, mere_whole(in.count),
        mere_lower_reals(program, "threshold", &given->threshold, automaton->thresholded),
        mere_whole(given->colours));
    const size_t entries = (size_t)neighbourhoods(given);
    size_t table[MOST_NEIGHBOURHOODS];
    for (size_t n = 0; n < entries; n++) {
        table[n] = automaton->table[n];
    }
    mere_lower_repeat(program, out.count / ring.count, false);
    const mere_slice next =
        mere_moving(program, mere_part(out, 0, ring.count), (ptrdiff_t)ring.count);
    mere_lower_call(program, "evolve", ring.count * automaton->rule.span, next,
                    mere_whole(ring.count), ring,
                    mere_lower_places(program, "rule", table, entries), mere_whole(given->radius),
                    mere_whole(given->colours));
    mere_lower_copy(program, ring, next);
    mere_lower_end(program);
}

const mere_layer_ops mere_automaton_ops = {
    .kind = {MERE_KIND(automaton, MERE_FAMILY_LAYER, options), .check = check,
             .help = "a cellular automaton on a ring, into which the input is written"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = free,
    .check_state = check_state,
    .forward = forward,
    .lower = lower,
};
