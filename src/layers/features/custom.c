// A layer that runs the user's callback. The scratch holds its input, state and output as doubles.
#include "layers/features/custom.h"

#include "layers/cells/cell.h"

#include <string.h>

void mere_count_callback_owner(void *pointer, int change) {
    const mere_callback *callback = pointer;
    if (callback->count_owner) {
        callback->count_owner(callback->context, change);
    }
}

static const mere_option options[] = {
    {MERE_OPTION(custom, callback, MERE_POINTER), .required = true,
     .count_owner = mere_count_callback_owner, .help = "the function that takes one step"},
    {MERE_OPTION(custom, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of the input, which is only checked"},
    {MERE_OPTION(custom, outputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of the output; that of the input if absent"},
    {MERE_OPTION(custom, state_size, MERE_COUNT), .min = 0, .max = MERE_MOST_WIDTH,
     .help = "how many numbers the function keeps from step to step"},
    {MERE_OPTION(custom, initial_state, MERE_WEIGHTS), .optional = true,
     .help = "those numbers at rest; zero if absent"},
    {MERE_OPTION(custom, any_order, MERE_FLAG),
     .help = "the function may be called from several threads, in any order and for extra rows"},
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_custom_options *given = spec->options;
    if (!given->callback || !given->callback->step) {
        return mere_fail(MERE_EINVAL, "custom: \"callback\" has no step function");
    }
    if (given->initial_state && given->state_size == 0) {
        return mere_fail(MERE_EINVAL, "custom: \"initial_state\" needs a \"state_size\"");
    }
    return MERE_OK;
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)totals;
    const mere_custom_options *given = spec->options;
    return given->outputs ? (double)given->outputs : inputs;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_custom_options *given = layer->options;
    builder->in_order |= !given->any_order;
    layer->needs.state = given->state_size;
    layer->needs.scratch = (layer->inputs + given->state_size + layer->outputs) * sizeof(double);
    return given->initial_state ? mere_layer_draw_vector(layer, "initial_state", given->state_size)
                                : MERE_OK;
}

static void read_lane(const mere_layer *layer, const mere_view *view, size_t step, size_t lane,
                      double *values) {
    for (size_t i = 0; i < view->width; i++) {
        values[i] =
            mere_real_get(layer->target, mere_view_step(view, step), i * view->lanes + lane);
    }
}

static void write_lane(const mere_layer *layer, const mere_view *view, size_t step, size_t lane,
                       const double *values) {
    for (size_t i = 0; i < view->width; i++) {
        mere_real_set(layer->target, mere_view_step(view, step), i * view->lanes + lane, values[i]);
    }
}

static void take_step(const mere_layer *layer, const mere_block *block, size_t step, size_t lane,
                      mere_row_step *take) {
    const mere_view kept = mere_layer_state(layer, block->memory);
    const mere_failure *failure = &block->memory->failures[lane];
    double *input = mere_layer_scratch(layer, block->memory);
    double *state = input + layer->inputs;
    double *output = state + kept.width;
    memset(output, 0, layer->outputs * sizeof *output);
    if (!failure->reason[0] || step < failure->step) {
        read_lane(layer, &block->in, step, lane, input);
        read_lane(layer, &kept, 0, lane, state);
        const mere_custom_row row = {layer->inputs, kept.width, layer->outputs,
                                     input,         state,      output};
        const char *problem = take(layer, &row);
        if (problem) {
            mere_layer_fail(block->memory, lane, step, "a custom layer failed: %s", problem);
        }
        write_lane(layer, &kept, 0, lane, state);
    }
    write_lane(layer, &block->out, step, lane, output);
}

void mere_forward_by_rows(const mere_layer *layer, const mere_block *block, mere_row_step *step) {
    for (size_t t = 0; t < block->in.steps; t++) {
        for (size_t lane = 0; lane < block->in.lanes; lane++) {
            take_step(layer, block, t, lane, step);
        }
    }
}

static const char *call_back(const mere_layer *layer, const mere_custom_row *row) {
    const mere_callback *callback = ((const mere_custom_options *)layer->options)->callback;
    return callback->step(callback->context, row);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    mere_forward_by_rows(layer, block, call_back);
}

const mere_layer_ops mere_custom_ops = {
    .kind = {MERE_KIND(custom, MERE_FAMILY_LAYER, options), .check = check,
             .help = "runs a function of the calling program, with or without a state"},
    .width = width,
    .build = build,
    .rest = mere_rest_at_initial_state,
    .forward = forward,
};
