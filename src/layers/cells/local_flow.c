// Local information flow (Liu 2025): each step replays the latest inputs from rest.
//
// The state holds those inputs, oldest first. The states of the inner layers lie just before it.
#include "kernels/transfer.h"
#include "layers/code/program.h"

#include <string.h>

static const mere_option options[] = {
    {MERE_OPTION(local_flow, layer, MERE_LAYER), .required = true,
     .help = "the cell, or any other layer, that is replayed"},
    {MERE_OPTION(local_flow, horizon, MERE_COUNT), .fallback = 2, .min = 1, .max = 1e6,
     .help = "how many inputs, up to the present one, decide the output"},
    {0},
};

typedef struct {
    mere_layout first;  // where the inner layers' memory begins
    size_t multiply_adds;
    bool rests_at_zero;
    char *rest;  // their state at rest, for one stream
} inside;

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_local_flow_options *given = spec->options;
    return mere_layer_width(given->layer, inputs, totals);
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_local_flow_options *given = layer->options;
    MERE_TRY(mere_layer_add(layer, given->layer, layer->inputs, builder));
    layer->needs.buffer = layer->outputs;
    layer->needs.state = layer->inputs * given->horizon;
    layer->needs.scratch = sizeof(uint64_t);
    return MERE_OK;
}

static bool survey(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    inside *inner = context;
    inner->first.state = mere_min(inner->first.state, layer->at.state);
    inner->first.history = mere_min(inner->first.history, layer->at.history);
    inner->multiply_adds += layer->multiply_adds;
    return true;
}

static bool note_rest(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    inside *inner = context;
    if (layer->ops->rest) {
        const size_t offset = layer->at.state - inner->first.state;
        layer->ops->rest(layer, inner->rest + offset * mere_real_size(layer->target));
    }
    return true;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_local_flow_options *given = layer->options;
    inside *inner = *packed = mere_clone(&(inside){.first = layer->at}, 1, sizeof *inner);
    if (!inner) {
        return MERE_ENOMEM;
    }
    mere_layer_walk(layer->children[0], 0, survey, inner);
    const size_t reals = layer->at.state - inner->first.state;
    inner->rest = mere_alloc(reals, mere_real_size(layer->target));
    if (!inner->rest) {
        return MERE_ENOMEM;
    }
    mere_layer_walk(layer->children[0], 0, note_rest, inner);
    inner->rests_at_zero = true;
    for (size_t i = 0; i < reals; i++) {
        inner->rests_at_zero &= mere_real_get(layer->target, inner->rest, i) == 0;
    }
    // the inner layers count one pass themselves
    *multiply_adds = mere_times(inner->multiply_adds, given->horizon - 1);
    return MERE_OK;
}

static void release(void *packed) {
    free(((inside *)packed)->rest);
    free(packed);
}

static void put_at_rest(const mere_layer *layer, const mere_memory *memory) {
    const inside *inner = layer->packed;
    const size_t reals = layer->at.state - inner->first.state;
    char *state = memory->state + inner->first.state * memory->feature;
    memset(state, 0, reals * memory->feature);
    memset(memory->history + inner->first.history * memory->feature, 0,
           (layer->at.history - inner->first.history) * memory->feature);
    const size_t real = mere_real_size(layer->target);
    const mere_view from = {inner->rest, 1, reals, 1, reals * real, real};
    const mere_view to = mere_memory_view(memory, state, reals, 1);
    for (size_t lane = 0; !inner->rests_at_zero && lane < memory->lanes; lane++) {
        mere_transfer_for(layer->target)->copy(&to, lane, &from, 0);
    }
}

// Noise should differ from replay to replay, but a history expects to begin at clock 0.
static bool restarts_clock(const mere_layer *layer) {
    return ((const inside *)layer->packed)->first.history < layer->at.history;
}

static void set_clocks(const mere_layer *layer, const mere_memory *outer, size_t step, size_t done,
                       uint64_t *clock) {
    const mere_local_flow_options *given = layer->options;
    const size_t pace = restarts_clock(layer) ? 0 : given->horizon;
    for (size_t lane = 0; lane < outer->lanes; lane++) {
        clock[lane] = done + (outer->clock[lane] + step) * pace;
    }
}

static void replay(const mere_layer *layer, const mere_block *block, const mere_view *inputs,
                   size_t step) {
    mere_memory memory = *block->memory;
    memory.clock = mere_layer_scratch(layer, &memory);
    mere_view feedback = mere_view_steps(block->feedback, step, 1);
    feedback.stride = 0;
    mere_block inner = *block;
    inner.memory = &memory;
    inner.feedback = &feedback;
    mere_view out = mere_layer_buffer(layer, block);
    put_at_rest(layer, &memory);
    for (size_t done = 0; done < inputs->steps; done += out.steps) {
        feedback.steps = out.steps = mere_min(inputs->steps - done, memory.most_steps);
        set_clocks(layer, block->memory, step, done, memory.clock);
        mere_layer_forward(layer->children[0], &inner, mere_view_steps(inputs, done, out.steps),
                           out);
    }
    memcpy(mere_view_step(&block->out, step), mere_view_step(&out, out.steps - 1), out.stride);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_local_flow_options *given = layer->options;
    const mere_memory *memory = block->memory;
    const mere_view inputs = mere_memory_view(memory, mere_layer_state(layer, memory).data,
                                              layer->inputs, given->horizon);
    const size_t newest = given->horizon - 1;
    for (size_t t = 0; t < block->in.steps; t++) {
        memmove(inputs.data, mere_view_step(&inputs, 1), newest * inputs.stride);
        memcpy(mere_view_step(&inputs, newest), mere_view_step(&block->in, t), inputs.stride);
        uint64_t sound = 0;  // a bit for each lane
        for (size_t lane = 0; lane < memory->lanes; lane++) {
            sound |= (uint64_t)!memory->failures[lane].reason[0] << lane;
        }
        replay(layer, block, &inputs, t);
        // an inner layer numbers a failed step within its replay
        for (size_t lane = 0; lane < memory->lanes; lane++) {
            memory->failures[lane].step = sound >> lane & 1 ? t : memory->failures[lane].step;
        }
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const size_t horizon = ((const mere_local_flow_options *)layer->options)->horizon;
    const mere_slice taps = mere_lower_work(program, horizon * in.count);
    mere_lower_copy(program, mere_part(taps, 0, in.count), in);
    mere_lower_taps(program, taps, in.count, 1);
    const mere_slice oldest = mere_part(taps, taps.count - in.count, in.count);
    const size_t inner = program->array_count;
    mere_lower_repeat(program, horizon, false);
    mere_lower_layer(program, layer->children[0],
                     mere_moving(program, oldest, -(ptrdiff_t)in.count), out);
    mere_lower_end(program);
    mere_lower_restart(program, inner, restarts_clock(layer));
}

const mere_layer_ops mere_local_flow_ops = {
    .kind = {MERE_KIND(local_flow, MERE_FAMILY_LAYER, options),
             .help = "runs a layer from rest over the last `horizon` inputs, at every step"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = release,
    .forward = forward,
    .lower = lower,
};
