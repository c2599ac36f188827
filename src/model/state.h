// States, and the larger memories in which several of them run side by side.
#ifndef MERE_MODEL_STATE_H
#define MERE_MODEL_STATE_H

#include "model/model.h"

// All that it remembers is memory.clock[0] and the size.state + size.history reals at memory.state.
struct mere_state {
    mere_memory memory;  // one lane, one step
    mere_layout size;
    mere_target target;
    void *backup;  // size.state reals, to undo a failed step
};

// Refuses a state that was made for a model of another shape.
mere_status mere_state_check(const mere_model *model, const mere_state *state);

// A memory of zeros for blocks of up to `most_steps`. Release it with mere_memory_release.
mere_status mere_memory_init(mere_memory *memory, const mere_model *model, size_t lanes,
                             size_t most_steps);
void mere_memory_release(mere_memory *memory);

// The same in so many bytes of the caller's, which start on a cache line.
size_t mere_memory_bytes(const mere_model *model, size_t lanes, size_t most_steps);
mere_memory mere_memory_at(char *start, const mere_model *model, size_t lanes, size_t most_steps);

// Puts a single stream, whose state is zeros, at rest.
void mere_memory_rest(const mere_model *model, mere_memory *memory);

// The longest block whose buffers stay in cache.
size_t mere_block_steps(const mere_model *model, size_t lanes);

// The same for a single stream whose features are read only at its end, so that pools need not
// write them.
size_t mere_unread_block_steps(const mere_model *model);

// Copies one stream's state and clock.
void mere_memory_copy(const mere_model *model, const mere_memory *to, size_t to_lane,
                      const mere_memory *from, size_t from_lane);

// How far apart two states are in what decides their futures, relative to the size of each layer's.
double mere_state_distance(const mere_model *model, const mere_state *a, const mere_state *b);

// Records a row, in the data's units, as the last output: the start of a forecast, and the next
// feedback. A missing value keeps the earlier one.
mere_status mere_state_set_output(const mere_model *model, mere_state *state, const double *row);

// Views of the model's own share of a memory.
static inline mere_view mere_model_state(const mere_memory *memory, mere_layout at, size_t width) {
    return mere_memory_view(memory, memory->state + at.state * memory->feature, width, 1);
}

static inline mere_view mere_model_buffer(const mere_memory *memory, mere_layout at, size_t width,
                                          size_t steps) {
    return mere_memory_view(
        memory, memory->buffer + at.buffer * memory->most_steps * memory->feature, width, steps);
}

#endif
