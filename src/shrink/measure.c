// Divides the data, and measures what the original can do on it.
#include "linalg/spectral.h"
#include "readout/training.h"
#include "shrink/stability.h"

enum {
    SHORTEST_LEAD = 100,
    SEQUENCE_STEPS = 40000,
    FEWEST_SEQUENCES = 48,
    AMPLE_SEQUENCES = 200,
    FEWEST_ROWS = 2048,     // that are used where there are more
    USUAL_ROWS = 8192,      // for up to some 2000 weights; twice as many are used for more
    MANY_NEURONS = 160,     // have that many weights
    FULL_ROWS_OUTPUTS = 3,  // with more outputs than this, fewer rows say as much
};

static size_t usual_warmup(const mere_problem *problem) {
    const mere_task_options *task = mere_model_task(problem->original);
    size_t rows = 0;
    for (size_t s = 0; s < problem->count; s++) {
        rows += problem->series[s].rows;
    }
    return task ? task->warmup
                : mere_min(2 * problem->memory, rows / mere_max(5 * problem->count, 1));
}

static size_t most_rows(const mere_problem *problem) {
    const size_t neurons =
        problem->options.neurons ? problem->options.neurons : problem->neurons / 8;
    const size_t rows = neurons > MANY_NEURONS ? 2 * USUAL_ROWS : USUAL_ROWS;
    const size_t outputs = mere_max(problem->original->outputs, FULL_ROWS_OUTPUTS);
    return mere_max(rows * FULL_ROWS_OUTPUTS / outputs, FEWEST_ROWS);
}

// The original has seen the validation rows, which flatters it. So a copy is fitted without them.
static mere_status measure_reference(mere_problem *problem) {
    const mere_fit_options options = {.warmup = problem->options.warmup,
                                      .progress = problem->options.progress};
    mere_model *copy = NULL;
    mere_status status = mere_model_copy(problem->original, &copy);
    if (status == MERE_OK) {
        status = mere_train(copy, &(mere_training){.series = problem->holdout.early,
                                                   .count = problem->count,
                                                   .options = options});
    }
    status = status == MERE_OK ? mere_holdout_complete(&problem->holdout, copy) : status;
    status =
        status == MERE_OK ? mere_validate(&problem->holdout, copy, &problem->reference) : status;
    mere_model_free(copy);
    if (status == MERE_OK && isinf(problem->reference)) {
        return mere_fail(MERE_ENUMERIC, "the model diverges on this data, so it cannot be shrunk");
    }
    return status;
}

// A model of whole sequences is not meant to forget, so each is run from its start.
static mere_status find_memory(mere_problem *problem) {
    if (!mere_takes_sequences(problem->original)) {
        return mere_measure_memory(problem, &problem->memory, &problem->forgets);
    }
    for (size_t s = 0; s < problem->count; s++) {
        problem->memory = mere_max(problem->memory, problem->series[s].rows);
    }
    return MERE_OK;
}

// Each has one scored row, but all its steps are on the tape.
static size_t most_sequences(const mere_problem *problem) {
    size_t steps = 0;
    for (size_t s = 0; s < problem->count; s++) {
        steps += problem->series[s].rows;
    }
    return mere_min(
        mere_max(SEQUENCE_STEPS * problem->count / mere_max(steps, 1), FEWEST_SEQUENCES),
        most_rows(problem));
}

mere_status mere_problem_measure(mere_problem *problem) {
    MERE_TRY(find_memory(problem));
    problem->memory = mere_max(problem->memory, SHORTEST_LEAD);
    if (problem->options.warmup == MERE_AUTO_WARMUP) {
        problem->options.warmup = usual_warmup(problem);
    }
    const mere_holdout_options options = {
        problem->series,
        problem->count,
        problem->original->outputs,
        problem->options.warmup,
        problem->memory,
        mere_takes_sequences(problem->original) ? most_sequences(problem) : most_rows(problem)};
    MERE_TRY(mere_holdout_init(&problem->holdout, &options));
    MERE_TRY(mere_report(problem->options.progress, "measuring the original", 0));
    MERE_TRY(measure_reference(problem));
    for (mere_reservoir *r = problem->reservoirs;
         r < problem->reservoirs + problem->reservoir_count; r++) {
        const mere_spec *spec = mere_model_find_layer(problem->original, r->layer)->spec;
        MERE_TRY(mere_matrix_radius(mere_spec_held(spec, "weights"), &r->radius));
    }
    return problem->neurons > 0 ? mere_measure_loops(problem, problem->loops, &problem->pinned)
                                : MERE_OK;
}

// Among few validation sequences, some tiny model always passes by luck.
size_t mere_problem_least(const mere_problem *problem) {
    const bool thin = mere_takes_sequences(problem->original) &&
                      problem->holdout.validation.count < AMPLE_SEQUENCES;
    return mere_max(problem->reservoir_count, thin ? problem->neurons / 8 : 0);
}
