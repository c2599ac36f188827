#include "model/state.h"

#include "kernels/transfer.h"

#include <string.h>

size_t mere_memory_bytes(const mere_model *model, size_t lanes, size_t most_steps) {
    const size_t reals = model->size.state + model->size.history + model->size.buffer * most_steps;
    return lanes * (reals * mere_real_size(model->target) + model->size.scratch + sizeof(uint64_t) +
                    sizeof(mere_failure));
}

mere_memory mere_memory_at(char *start, const mere_model *model, size_t lanes, size_t most_steps) {
    mere_memory memory = {lanes, most_steps, lanes * mere_real_size(model->target), .state = start};
    memory.history = start + model->size.state * memory.feature;
    memory.buffer = memory.history + model->size.history * memory.feature;
    memory.scratch = memory.buffer + model->size.buffer * most_steps * memory.feature;
    memory.clock = (void *)(memory.scratch + model->size.scratch * lanes);
    memory.failures = (void *)(memory.clock + lanes);
    return memory;
}

mere_status mere_memory_init(mere_memory *memory, const mere_model *model, size_t lanes,
                             size_t most_steps) {
    const size_t bytes = mere_memory_bytes(model, lanes, most_steps);
    char *start = mere_alloc_aligned(bytes, 1);
    if (!start) {
        *memory = (mere_memory){0};
        return MERE_ENOMEM;
    }
    *memory = mere_memory_at(start, model, lanes, most_steps);
    // a single stream's features are written before they are read, and most may stay untouched
    char *spared = memory->buffer + model->feature_rows.buffer * most_steps * memory->feature;
    char *after = spared + (lanes == 1 ? model->features * most_steps * memory->feature : 0);
    memset(start, 0, (size_t)(spared - start));
    memset(after, 0, (size_t)(start + bytes - after));
    return MERE_OK;
}

void mere_memory_release(mere_memory *memory) {
    free(memory->state);
    *memory = (mere_memory){0};
}

size_t mere_block_steps(const mere_model *model, size_t lanes) {
    const size_t cache = (size_t)160 * 1024;
    const size_t step = model->size.buffer * lanes * mere_real_size(model->target);
    // with fewer steps, copying each layer's state back after every block begins to show
    const size_t least = step < 8 * cache ? 4 : 1;
    return mere_min(mere_max(cache / step, least), 64);
}

size_t mere_unread_block_steps(const mere_model *model) {
    const size_t most_bytes = (size_t)16 << 20;
    return mere_min(most_bytes / (model->size.buffer * mere_real_size(model->target)) + 1, 64);
}

void mere_memory_copy(const mere_model *model, const mere_memory *to, size_t to_lane,
                      const mere_memory *from, size_t from_lane) {
    const size_t width = model->size.state + model->size.history;
    const mere_view to_all = mere_memory_view(to, to->state, width, 1);
    const mere_view from_all = mere_memory_view(from, from->state, width, 1);
    mere_transfer_for(model->target)->copy(&to_all, to_lane, &from_all, from_lane);
    to->clock[to_lane] = from->clock[from_lane];
}

static bool put_at_rest(mere_layer *layer, size_t depth, void *memory) {
    (void)depth;
    if (layer->ops->rest) {
        layer->ops->rest(layer, mere_layer_state(layer, memory).data);
    }
    return true;
}

void mere_memory_rest(const mere_model *model, mere_memory *memory) {
    mere_model_walk(model, put_at_rest, memory);
}

static size_t remembered_bytes(const mere_state *state) {
    return (state->size.state + state->size.history) * state->memory.feature;
}

mere_status mere_reset(const mere_model *model, mere_state *state) {
    MERE_TRY(mere_state_check(model, state));
    memset(state->memory.state, 0, remembered_bytes(state));
    state->memory.clock[0] = 0;
    mere_memory_rest(model, &state->memory);
    return MERE_OK;
}

mere_status mere_state_new(const mere_model *model, mere_state **state) {
    *state = NULL;
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    mere_state *made = mere_alloc(1, sizeof *made);
    if (!made) {
        return MERE_ENOMEM;
    }
    made->size = model->size;
    made->target = model->target;
    made->backup = mere_alloc_aligned(model->size.state, mere_real_size(model->target));
    if (!made->backup || mere_memory_init(&made->memory, model, 1, 1) != MERE_OK) {
        mere_state_free(made);
        return MERE_ENOMEM;
    }
    mere_memory_rest(model, &made->memory);
    *state = made;
    return MERE_OK;
}

void mere_state_free(mere_state *state) {
    if (state) {
        mere_memory_release(&state->memory);
        free(state->backup);
        free(state);
    }
}

static mere_status check_shape(const mere_state *state, mere_layout size, mere_target target) {
    if (!state) {
        return mere_fail(MERE_EINVAL, "the state is NULL");
    }
    if (memcmp(&state->size, &size, sizeof size) != 0 ||
        state->target.precision != target.precision) {
        return mere_fail(MERE_EINVAL, "the state was made for another model");
    }
    return MERE_OK;
}

mere_status mere_state_check(const mere_model *model, const mere_state *state) {
    return check_shape(state, model->size, model->target);
}

mere_status mere_state_copy(mere_state *to, const mere_state *from) {
    MERE_TRY(check_shape(to, from->size, from->target));
    memmove(to->memory.state, from->memory.state, remembered_bytes(from));
    to->memory.clock[0] = from->memory.clock[0];
    return MERE_OK;
}

mere_status mere_state_neurons(const mere_model *model, const mere_state *state, size_t layer,
                               double *values) {
    MERE_TRY(mere_state_check(model, state));
    const mere_layer *found = mere_model_find_layer(model, layer);
    if (!found) {
        return MERE_EINVAL;
    }
    if (found->neurons == 0) {
        return mere_fail(MERE_EINVAL, "layer %zu (%s) has no neurons", layer,
                         found->ops->kind.name);
    }
    mere_view neurons = mere_layer_state(found, &state->memory);
    neurons.width = found->neurons;
    mere_transfer_for(model->target)->store(values, &neurons, 0, NULL);
    return MERE_OK;
}

typedef struct {
    const mere_transfer_kernels *kernels;
    const mere_memory *a, *b;
    double largest;
} comparison;

static void compare(comparison *both, mere_view a, mere_view b) {
    both->largest = fmax(both->largest, both->kernels->distance(&a, &b));
}

static bool compare_layer(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    comparison *both = context;
    compare(both, mere_layer_state(layer, both->a), mere_layer_state(layer, both->b));
    compare(both, mere_layer_history(layer, both->a), mere_layer_history(layer, both->b));
    return true;
}

double mere_state_distance(const mere_model *model, const mere_state *a, const mere_state *b) {
    comparison both = {mere_transfer_for(model->target), &a->memory, &b->memory, 0};
    mere_model_walk(model, compare_layer, &both);
    compare(&both, mere_model_state(both.a, model->known_input, model->inputs),
            mere_model_state(both.b, model->known_input, model->inputs));
    // an output's rounding does not shrink with it as it passes through zero
    const void *left = mere_model_state(both.a, model->last_output, model->outputs).data;
    const void *right = mere_model_state(both.b, model->last_output, model->outputs).data;
    for (size_t i = 0; model->feedback && i < model->outputs; i++) {
        const double output = mere_real_get(model->target, left, i);
        const double apart = fabs(output - mere_real_get(model->target, right, i));
        both.largest =
            fmax(both.largest, isfinite(apart) ? apart / fmax(fabs(output), 1) : INFINITY);
    }
    return both.largest;
}

mere_status mere_state_set_output(const mere_model *model, mere_state *state, const double *row) {
    const mere_view last = mere_model_state(&state->memory, model->last_output, model->outputs);
    const size_t bad =
        mere_transfer_for(model->target)->load(&last, 0, row, model->output_scaling, NAN, &last);
    return bad == SIZE_MAX ? MERE_OK
                           : mere_fail(MERE_EINVAL, "target column %zu holds %g", bad, row[bad]);
}
