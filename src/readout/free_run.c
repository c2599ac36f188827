// Chooses the ridge penalty of a model with feedback. Fed the targets, a readout may lean on them
// so heavily that it runs away once it hears its own outputs, which only running it so can show.
#include "data/folds.h"
#include "evaluate/tally.h"
#include "readout/path.h"
#include "readout/solutions.h"
#include "readout/training.h"

enum { MOST_RUNS = 16, RUN_BLOCK = 256, MOST_LATE_ROWS = 10000 };

// In NRMSE: the mean scores 1, and a run that is sound but out of phase about 1.4.
static const double follows = 0.9;
static const double runs_away = 2;

typedef struct {
    mere_model *trial;  // a copy with a given penalty
    const mere_training *training;
    mere_training early;  // each series' fitted rows but for the last quarter, or MOST_LATE_ROWS
    mere_series *cut;
    mere_sums *sums;  // of the early rows; NULL if they are fewer than the features
    size_t runs;
    bool driven;                    // an input varies
    mere_state *starts[MOST_RUNS];  // after the early rows of some of the series
    mere_state *state;
    double *out;
    mere_tally tally;
    double least_penalty, errors[MERE_PENALTIES];
} search;

static size_t series_of(const search *s, size_t run) {
    return run * s->training->count / s->runs;
}

// The path is climbed from the penalty that was chosen with the targets fed back.
static double penalty_at(const search *s, size_t index) {
    return s->least_penalty * mere_penalty_at(1, 0) / mere_penalty_at(1, index);
}

static mere_status find_start(search *s, size_t run) {
    mere_training one = s->early;
    one.series += series_of(s, run);
    one.count = 1;
    one.options.last_only = true;
    MERE_TRY(mere_state_new(s->trial, &s->starts[run]));
    if (one.series->rows == 0) {
        return MERE_OK;
    }
    one.end = s->starts[run];
    mere_stream stream = mere_training_stream(&one);
    stream.out = s->out;
    MERE_TRY(mere_stream_run(s->trial, &stream));
    one.options.last_only = false;
    return mere_training_finish(s->trial, &one);
}

static bool varies(const mere_series *series, size_t first, size_t width) {
    for (size_t k = (first + 1) * width; k < series->rows * width; k++) {
        if (islessgreater(series->inputs[k], series->inputs[k - width])) {
            return true;
        }
    }
    return false;
}

static mere_status prepare(search *s) {
    const mere_model *model = s->trial;
    s->cut = mere_alloc(s->training->count, sizeof *s->cut);
    s->out = mere_alloc(RUN_BLOCK * model->outputs + model->features, sizeof *s->out);
    MERE_TRY(s->cut && s->out ? mere_tally_init(&s->tally, model->outputs) : MERE_ENOMEM);
    const mere_target_rows all = mere_training_rows(s->training, model->outputs);
    const double each = (double)mere_rows_with_targets(all) / (double)all.count;
    mere_hold_out(all, fmin(0.25, MOST_LATE_ROWS / each), true, s->cut);
    size_t rows = 0;
    for (size_t i = 0; i < s->training->count; i++) {
        const size_t first = mere_training_first(s->training, i);
        rows += s->cut[i].rows - mere_min(first, s->cut[i].rows);
        s->driven |= varies(&s->training->series[i], first, model->inputs);
    }
    s->early = *s->training;
    s->early.series = s->cut;
    s->early.end = NULL;
    s->early.options.skip_short = true;
    s->runs = mere_min(s->training->count, MOST_RUNS);
    for (size_t run = 0; run < s->runs; run++) {
        MERE_TRY(find_start(s, run));
    }
    MERE_TRY(mere_state_new(model, &s->state));
    if (rows < model->features || s->training->start || s->training->sources) {
        return MERE_OK;
    }
    MERE_TRY(mere_sums_new(model, &s->sums));
    return mere_sums_add(s->sums, model, NULL, s->cut, s->early.count, &s->early.options);
}

// Runs free from one row to the end of the series, and scores the rows from another.
static mere_status run_free(search *s, const mere_series *series, size_t from, size_t scored) {
    const mere_model *model = s->trial;
    for (size_t row = from; row < series->rows; row += RUN_BLOCK) {
        const size_t count = mere_min(RUN_BLOCK, series->rows - row);
        const double *inputs = series->inputs + row * model->inputs;
        MERE_TRY(mere_run(model, s->state, count, inputs, s->out, NULL));
        for (size_t r = scored > row ? scored - row : 0; r < count; r++) {
            mere_tally_add(&s->tally, series->targets + (row + r) * model->outputs,
                           s->out + r * model->outputs);
        }
    }
    return MERE_OK;
}

static mere_status run_series(search *s, size_t run, bool from_rest) {
    const size_t index = series_of(s, run);
    const mere_series *whole = &s->training->series[index];
    const size_t late = s->cut[index].rows;
    if (!from_rest) {
        MERE_TRY(mere_state_copy(s->state, s->starts[run]));
        return run_free(s, whole, late, late);
    }
    // it gets as many rows to catch up as are late
    MERE_TRY(mere_reset(s->trial, s->state));
    return run_free(s, whole, 0, mere_training_first(s->training, index) + whole->rows - late);
}

// Raises a penalty's error to the trial's free-running NRMSE.
static mere_status judge(search *s, size_t index, bool from_rest) {
    mere_status status = MERE_OK;
    mere_tally_clear(&s->tally);
    for (size_t run = 0; status == MERE_OK && run < s->runs; run++) {
        status = run_series(s, run, from_rest);
    }
    const double error = status == MERE_OK ? mere_tally_score(&s->tally).nrmse : INFINITY;
    s->errors[index] = fmax(s->errors[index], error);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

static mere_status try_penalty(search *s, size_t index, bool on_all_rows) {
    MERE_TRY(mere_report(s->training->options.progress, "choosing the penalty",
                         (double)index / MERE_PENALTIES));
    MERE_TRY(mere_spec_set_real(s->trial->readout->spec, "penalty", penalty_at(s, index)));
    mere_training all = *s->training;
    all.end = NULL;
    if (on_all_rows || !s->sums) {
        MERE_TRY(mere_train_ridge(s->trial, on_all_rows ? &all : &s->early));
    } else {
        MERE_TRY(mere_sums_solve(s->sums, s->trial));
    }
    MERE_TRY(judge(s, index, false));
    return on_all_rows && s->driven ? judge(s, index, true) : MERE_OK;
}

// The least error. But no model follows chaos for long without an input that leads it, and the mean
// would then win: so there it is the least penalty that does not run away.
static size_t best_of(const search *s, size_t count) {
    size_t best = 0;
    for (size_t k = 1; k < count; k++) {
        best = s->errors[k] < s->errors[best] ? k : best;
    }
    for (size_t k = 0; !s->driven && s->errors[best] > follows && k < best; k++) {
        if (s->errors[k] < runs_away) {
            return k;
        }
    }
    return best;
}

// Leaves the trial fitted to all rows with the chosen penalty.
static mere_status choose(search *s, size_t *best) {
    const size_t patience = 6;
    size_t count = 0;
    do {
        MERE_TRY(try_penalty(s, count++, false));
        *best = best_of(s, count);
    } while (count < MERE_PENALTIES && !(s->errors[*best] <= follows && *best + patience < count));

    // more rows give other weights, which must hold up too, and from rest as well
    size_t fitted = SIZE_MAX;
    while (fitted != *best) {
        fitted = *best;
        const double promised = s->errors[fitted];
        MERE_TRY(try_penalty(s, fitted, true));
        *best = s->errors[fitted] > 1.2 * promised ? best_of(s, count) : fitted;
    }
    return MERE_OK;
}

static mere_status adopt(const search *s, size_t best, mere_model *model) {
    const mere_spec *fitted = s->trial->readout->spec;
    const mere_solution solution = {mere_spec_held(fitted, "weights"),
                                    mere_spec_held(fitted, "bias"),
                                    mere_matrix_dense(model->outputs, 1)};
    for (size_t m = 0; solution.penalties && m < model->outputs; m++) {
        solution.penalties->values[m] = penalty_at(s, best);
    }
    const mere_status status =
        solution.penalties ? mere_solution_install(&solution, model) : MERE_ENOMEM;
    mere_matrix_free(solution.penalties);
    return status;
}

mere_status mere_penalty_by_free_run(mere_model *model, const mere_training *training) {
    search s = {.training = training, .least_penalty = INFINITY};
    const mere_matrix *taught = mere_spec_held(model->readout->spec, "chosen_penalty");
    for (size_t m = 0; m < model->outputs; m++) {
        s.least_penalty = fmin(s.least_penalty, taught->values[m]);
    }
    size_t best = 0;
    mere_status status = mere_model_copy(model, &s.trial);
    status = status == MERE_OK ? prepare(&s) : status;
    status = status == MERE_OK ? choose(&s, &best) : status;
    status = status == MERE_OK ? adopt(&s, best, model) : status;
    for (size_t run = 0; run < MOST_RUNS; run++) {
        mere_state_free(s.starts[run]);
    }
    mere_state_free(s.state);
    mere_sums_free(s.sums);
    mere_model_free(s.trial);
    free(s.tally.columns);
    free(s.out);
    free(s.cut);
    // the data has been fitted once already, so this means that the early rows lack a target
    return status == MERE_EINVAL ? MERE_OK : status;
}
