// Runs the general cell.
#include "base/contention.h"
#include "base/threads.h"
#include "kernels/noise.h"
#include "layers/cells/cell.h"

#include <math.h>
#include <string.h>

typedef struct {
    const mere_layer *layer;
    const mere_stage *stage;
    const void *terms[MERE_MOST_TERMS];
    const void *before;
    void *out;
    size_t lanes, window;
} stage_run;

// A window of neurons at a time, so that its sums are still in the nearest cache when activated.
static inline void run_window(const stage_run *run, size_t first) {
    const mere_target target = run->layer->target;
    const mere_stage *stage = run->stage;
    const size_t end = mere_min(first + run->window, run->layer->neurons);
    mere_affine_for(target)->apply(stage->affine, run->terms, run->out, run->lanes, first, end);
    if (stage->function != MERE_IDENTITY || stage->blend.keep) {
        mere_activation_for(target)->activate(&stage->blend, run->out, run->before, run->lanes,
                                              first, end);
    }
}

static void run_on_threads(const stage_run *run, int workers) {
#pragma omp parallel for num_threads(workers) schedule(static)
    for (size_t first = 0; first < run->layer->neurons; first += run->window) {
        run_window(run, first);
    }
}

static inline void run_stage(const mere_layer *layer, const mere_stage *stage,
                             const void *const *operands, void *out, size_t lanes) {
    const size_t window = stage->function == MERE_SOFTMAX ? layer->neurons : MERE_WINDOW;
    stage_run run = {layer, stage, {NULL}, operands[stage->mix.before], out, lanes, window};
    for (size_t t = 0; t < stage->term_count; t++) {
        run.terms[t] = operands[stage->operands[t]];
    }
    // threads pass the whole state between their caches at every step, which only much work repays
    const double work = (double)stage->affine->multiply_adds;
    const int workers = layer->neurons > window && work >= 2 * MERE_LEAST_BETWEEN_MEETINGS
                            ? mere_contention_workers(work, mere_workers_for(INFINITY))
                            : 1;
    if (workers > 1 && mere_contention_begin() > 0) {
        run_on_threads(&run, workers);
        mere_contention_end((double)(stage->affine->multiply_adds + 8 * layer->neurons) *
                            (double)lanes);
        return;
    }
    run.window = mere_max(window, mere_affine_window(stage->affine, lanes));
    for (size_t first = 0; first < layer->neurons; first += run.window) {
        run_window(&run, first);
    }
}

void mere_cell_evaluate(const mere_layer *layer, const mere_memory *memory, const void **operands,
                        void *out) {
    const mere_cell *cell = layer->packed;
    for (size_t k = 0; k < cell->stage_count; k++) {
        void *result = k + 1 < cell->stage_count ? mere_cell_work(layer, memory, k) : out;
        run_stage(layer, &cell->stages[k], operands, result, memory->lanes);
        operands[MERE_FROM_STAGE + k] = result;
    }
}

static void add_noise(const mere_layer *layer, const mere_block *block, const mere_view *view,
                      size_t step, mere_operand operand, double deviation) {
    const mere_view row = mere_view_steps(view, step, 1);
    mere_noise_for(layer->target)
        ->add(&row, deviation, mere_cell_noise_seed(layer, operand), block->memory->clock, step);
}

// Replaces a view with a noisy copy, which it takes from the front of `room`.
static void blur(const mere_layer *layer, const mere_block *block, mere_view *view, mere_view *room,
                 mere_operand operand, double deviation) {
    if (deviation == 0) {
        return;
    }
    const mere_view copy = mere_view_features(room, 0, view->width);
    mere_view_copy(&copy, view);
    for (size_t t = 0; t < copy.steps; t++) {
        add_noise(layer, block, &copy, t, operand, deviation);
    }
    *room = mere_view_features(room, copy.width, room->width - copy.width);
    *view = copy;
}

void mere_cell_forward(const mere_layer *layer, const mere_block *block) {
    const mere_cell *cell = layer->packed;
    const mere_cell_options *given = &cell->given;
    const bool noisy = block->training || given->noise_when == MERE_ALWAYS;
    mere_view in = block->in;
    mere_view feedback = *block->feedback;
    if (noisy) {
        mere_view room = mere_layer_buffer(layer, block);
        feedback.steps = in.steps;
        blur(layer, block, &in, &room, MERE_FROM_INPUT, given->input_noise);
        blur(layer, block, &feedback, &room, MERE_FROM_FEEDBACK, given->feedback_noise);
    }
    char *state = mere_layer_state(layer, block->memory).data;
    const size_t bytes = layer->neurons * in.feature;
    const void *operands[MERE_OPERAND_COUNT];
    const void *latest = state;
    for (size_t t = 0; t < in.steps; t++) {
        void *out = mere_view_step(&block->out, t);
        operands[MERE_FROM_STATE] = latest;
        operands[MERE_FROM_INPUT] = mere_view_step(&in, t);
        operands[MERE_FROM_FEEDBACK] = mere_view_step(&feedback, t);
        operands[MERE_FROM_POTENTIAL] = state + bytes;
        cell->step(layer, block->memory, operands, out);
        if (mere_cell_keeps_potential(layer)) {
            memcpy(state + bytes, mere_cell_work(layer, block->memory, 0), bytes);
        }
        if (noisy && given->state_noise > 0) {
            add_noise(layer, block, &block->out, t, MERE_FROM_STATE, given->state_noise);
        }
        latest = out;
    }
    memmove(state, latest, bytes);
}
