#include "evaluate/stability.h"

#include "base/random.h"
#include "evaluate/closed_loop.h"
#include "model/stream.h"

enum { STRIDE = 25, LONGEST_MEMORY = 800, MEMORIES_TO_FORGET = 20, START_STATES = 4 };

// ---- Forgetting

// Two states that are fed the same rows, round and round one series.
typedef struct {
    const mere_model *model;
    const mere_series *series;
    size_t row;
    mere_state *states[2];
    double *features;
    mere_random random;
} race;

static mere_status drive(race *r, size_t state_count, size_t *steps) {
    const mere_model *model = r->model;
    const size_t rows = mere_min(STRIDE, r->series->rows - r->row);
    const mere_series stretch = {rows, r->series->inputs + r->row * model->inputs,
                                 r->series->targets + r->row * model->outputs};
    for (size_t i = 0; i < state_count; i++) {
        MERE_TRY(mere_stream_run(model, &(mere_stream){.series = &stretch,
                                                       .count = 1,
                                                       .last_only = true,
                                                       .features = true,
                                                       .training = model->feedback,
                                                       .in_order = true,
                                                       .start = r->states[i],
                                                       .end = r->states[i],
                                                       .out = r->features}));
    }
    r->row = (r->row + rows) % r->series->rows;
    *steps += rows;
    return MERE_OK;
}

static bool scramble(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    race *r = context;
    void *state = mere_layer_state(layer, &r->states[0]->memory).data;
    for (size_t i = 0; i < layer->neurons; i++) {
        mere_real_set(layer->target, state, i, mere_random_between(&r->random, -1, 1));
    }
    return true;
}

// One state is at rest. The other has a past, and neurons that are set at random. *near receives
// the steps until they first came close, and *met whether they became equal within `limit` steps.
static mere_status run_race(race *r, size_t limit, size_t *near, bool *met) {
    const double close = 1e-2;
    const double equal = r->model->target.precision == MERE_F32 ? 1e-4 : 1e-6;
    for (size_t steps = 0; steps < LONGEST_MEMORY;) {
        MERE_TRY(drive(r, 1, &steps));
    }
    mere_model_walk(r->model, scramble, r);
    MERE_TRY(mere_reset(r->model, r->states[1]));
    // so that both meet the same noise, and neither is primed
    r->states[0]->memory.clock[0] = r->states[1]->memory.clock[0] = r->model->priming;
    *near = LONGEST_MEMORY;
    *met = false;
    for (size_t steps = 0; !*met && steps < limit;) {
        MERE_TRY(drive(r, 2, &steps));
        const double apart = mere_state_distance(r->model, r->states[0], r->states[1]);
        *near = apart < close ? mere_min(*near, steps) : *near;
        *met = apart < equal;
    }
    return MERE_OK;
}

static mere_status run_races(const mere_model *model, const mere_series *series, size_t count,
                             size_t races, size_t limit, size_t *near, bool *met) {
    race r = {.model = model,
              .series = series,
              .features = mere_alloc(model->features, sizeof(double)),
              .random = mere_random_from(0)};
    for (size_t s = 1; s < count; s++) {
        r.series = series[s].rows > r.series->rows ? &series[s] : r.series;
    }
    mere_status status = r.features ? mere_state_new(model, &r.states[0]) : MERE_ENOMEM;
    status = status == MERE_OK ? mere_state_new(model, &r.states[1]) : status;
    *near = LONGEST_MEMORY;
    *met = true;
    for (size_t i = 0; status == MERE_OK && *met && i < races; i++) {
        status = run_race(&r, limit, near, met);
    }
    *met &= status == MERE_OK;
    mere_state_free(r.states[0]);
    mere_state_free(r.states[1]);
    free(r.features);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_measure_memory(const mere_model *model, const mere_series *series, size_t count,
                                size_t *steps, bool *forgets) {
    return run_races(model, series, count, 1, (size_t)4 * LONGEST_MEMORY, steps, forgets);
}

mere_status mere_check_forgets(const mere_model *model, const mere_series *series, size_t count,
                               size_t memory, bool *forgets) {
    size_t near = 0;
    return run_races(model, series, count, START_STATES, MEMORIES_TO_FORGET * memory, &near,
                     forgets);
}

// ---- The closed loop

bool mere_predicts_next_input(const mere_model *model, const mere_series *series, size_t count) {
    const size_t width = model->inputs;
    bool same = width == model->outputs && !mere_takes_sequences(model);
    for (const mere_series *s = series; same && s < series + count; s++) {
        for (size_t k = 0; same && k + width < s->rows * width; k++) {
            same = !islessgreater(s->targets[k], s->inputs[k + width]);
        }
    }
    return same;
}

mere_status mere_score_forecasts(const mere_model *model, const mere_rows *rows, size_t steps,
                                 const mere_progress *progress, mere_score *score) {
    enum { STARTS = 256 };
    mere_loop_outcome outcome;
    const mere_status status = mere_try_loop(model, rows, STARTS, steps, progress, &outcome);
    *score = status == MERE_OK ? outcome.whole : (mere_score){0, INFINITY, INFINITY, NAN};
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_count_stable_trials(const mere_model *model, const mere_rows *rows, size_t most,
                                     const mere_progress *progress, size_t *passed) {
    // many short forecasts find rare bad starts, and a few long ones find a slow drift
    static const struct {
        size_t starts, steps;
    } trials[MERE_LOOP_TRIALS] = {{100, MERE_LOOP_STEPS}, {8, 2500}};
    for (*passed = 0; *passed < mere_min(most, MERE_LOOP_TRIALS); ++*passed) {
        mere_loop_outcome outcome;
        const mere_status status = mere_try_loop(model, rows, trials[*passed].starts,
                                                 trials[*passed].steps, progress, &outcome);
        if (status != MERE_OK || !(mere_divergence(&outcome) <= 1)) {
            return status == MERE_ENUMERIC ? MERE_OK : status;
        }
    }
    return MERE_OK;
}
