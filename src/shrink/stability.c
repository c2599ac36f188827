#include "shrink/stability.h"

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
    r->states[0]->memory.clock[0] = 0;  // so that both meet the same noise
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

static mere_status run_races(const mere_problem *problem, const mere_model *model, size_t races,
                             size_t limit, size_t *near, bool *met) {
    race r = {.model = model,
              .series = problem->series,
              .features = mere_alloc(model->features, sizeof(double)),
              .random = mere_random_from(0)};
    for (size_t s = 1; s < problem->count; s++) {
        r.series = problem->series[s].rows > r.series->rows ? &problem->series[s] : r.series;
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

mere_status mere_measure_memory(const mere_problem *problem, size_t *steps, bool *forgets) {
    return run_races(problem, problem->original, 1, (size_t)4 * LONGEST_MEMORY, steps, forgets);
}

mere_status mere_check_forgets(const mere_problem *problem, const mere_model *model,
                               bool *forgets) {
    size_t near = 0;
    return run_races(problem, model, START_STATES, MEMORIES_TO_FORGET * problem->memory, &near,
                     forgets);
}

// ---- The closed loop

// Many short forecasts find rare bad starts, and a few long ones find a slow drift.
static const struct {
    size_t starts, steps;
} loop_trials[MERE_LOOP_TRIALS] = {{100, MERE_LOOP_STEPS}, {8, 2500}};

// in ranges of the data, from its middle
static const double widest_excursion = 1;

// Forecasts that rest on a bounded readout's limits for more than this share of steps have failed.
static const double most_pinned = 0.1;

static bool predicts_next_input(const mere_problem *problem) {
    const size_t width = problem->original->inputs;
    bool same = width == problem->original->outputs;
    for (const mere_series *s = problem->series; same && s < problem->series + problem->count;
         s++) {
        for (size_t k = 0; same && k + width < s->rows * width; k++) {
            same = !islessgreater(s->targets[k], s->inputs[k + width]);
        }
    }
    return same;
}

static void add_runs(const mere_subset *subset, mere_rows *rows) {
    for (size_t i = 0; i < subset->runs.count; i++) {
        const mere_segment *run = &subset->runs.items[i];
        rows->series[rows->count] = mere_segment_series(subset, run, subset->outputs);
        rows->first[rows->count++] = subset->rows[run->first] - run->start;
    }
}

static mere_status try_loop(const mere_problem *problem, const mere_model *model, size_t trial,
                            bool *holds, double *pinned) {
    const mere_holdout *holdout = &problem->holdout;
    const size_t count = holdout->training.runs.count + holdout->validation.runs.count;
    mere_rows rows = {mere_alloc(count, sizeof(mere_series)), mere_alloc(count, sizeof(size_t)), 0};
    mere_status status = rows.series && rows.first ? MERE_OK : MERE_ENOMEM;
    mere_loop_outcome outcome = {.excursion = INFINITY};
    if (status == MERE_OK) {
        add_runs(&holdout->training, &rows);
        add_runs(&holdout->validation, &rows);
        status = mere_try_loop(model, &rows, loop_trials[trial].starts, loop_trials[trial].steps,
                               problem->options.progress, &outcome);
    }
    *holds = status == MERE_OK && outcome.excursion <= widest_excursion &&
             !(outcome.pinned > most_pinned);
    *pinned = fmax(*pinned, outcome.pinned);
    free(rows.series);
    free(rows.first);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_measure_loops(const mere_problem *problem, bool *loops, double *pinned) {
    bool holds = predicts_next_input(problem);
    for (size_t trial = 0; trial < MERE_LOOP_TRIALS; trial++) {
        MERE_TRY(holds ? try_loop(problem, problem->original, trial, &holds, pinned) : MERE_OK);
        loops[trial] = holds;
    }
    return MERE_OK;
}

mere_status mere_check_loops(const mere_problem *problem, const mere_model *model, bool *holds,
                             double *pinned) {
    *holds = true;
    for (size_t trial = 0; *holds && trial < MERE_LOOP_TRIALS && problem->loops[trial]; trial++) {
        MERE_TRY(try_loop(problem, model, trial, holds, pinned));
    }
    return MERE_OK;
}
