#include "tune/validate.h"

#include "evaluate/closed_loop.h"
#include "evaluate/score.h"
#include "evaluate/significance.h"
#include "forecast/ensemble.h"
#include "forecast/sample.h"
#include "layers/readouts/ridge.h"
#include "readout/fast/holdout.h"
#include "readout/training.h"
#include "tune/paths.h"

#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

static_assert((int)MERE_TRIAL_FOLDS == (int)MERE_MOST_FOLDS, "ridge fills in a trial's folds");

enum { STARTS_A_FOLD = 10, LOOP_STARTS = 16 };

// A model that is validated by running is fitted without this share of the rows.
static const double held_out = 0.3;

static mere_status find_noise(mere_spec *layer, void *context) {
    for (const mere_option *o = layer->kind->options; o && o->name; o++) {
        *(bool *)context |= o->type == MERE_REAL && strstr(o->name, "_noise") &&
                            *(const double *)mere_option_field(layer, o) > 0;
    }
    return MERE_OK;
}

bool mere_needs_running(const mere_model *model) {
    bool noisy = false;
    mere_each_layer(model->spec, find_noise, &noisy);
    const mere_layer *readout = model->readout;
    return noisy || model->feedback || !readout || readout->ops != &mere_ridge_ops ||
           mere_spec_has(readout->spec, "penalty") || mere_ridge_is_bounded(readout);
}

typedef struct {
    mere_goal goal;
    const mere_trial_request *request;
    const mere_progress *progress;
    mere_sample sample;
    mere_model *model;
    mere_folds folds;
    mere_rows rows;  // some parts of the sample
} trial;

// Makes `rows` those from one part to another. Part 0 is what comes before the folds.
static void take_parts(const trial *t, size_t first, size_t last) {
    for (size_t s = 0; s < t->rows.count; s++) {
        const size_t *borders = t->folds.borders + s * MERE_TRIAL_FOLDS;
        mere_series *series = &t->rows.series[s];
        *series = t->sample.series[s];
        series->rows = last < MERE_TRIAL_FOLDS ? borders[last] : series->rows;
        t->rows.first[s] =
            mere_min(mere_max(first ? borders[first - 1] : 0, t->request->warmup), series->rows);
    }
}

static mere_status fit_up_to(const trial *t, size_t part, double *losses) {
    take_parts(t, 0, part);
    const mere_training training = {
        .series = t->rows.series,
        .count = t->rows.count,
        .options = {.warmup = t->request->warmup, .progress = t->progress},
        .validation = losses};
    if (!losses || t->request->fitted_rows == 0) {
        return mere_train(t->model, &training);
    }
    const mere_thinned_fit plan = {
        mere_targets_choose(training.series, training.count, t->model->outputs),
        t->request->fitted_rows, t->request->tries_loop};
    return mere_validate_thinned(t->model, &training, &plan);
}

static mere_status run_fold(const trial *t, size_t fold, mere_tune_outcome *outcome) {
    take_parts(t, fold + 1, fold + 1);
    if (t->goal == MERE_GOAL_VALID_TIME) {
        mere_loop_outcome loop;
        MERE_TRY(mere_try_loop(t->model, &t->rows, STARTS_A_FOLD, MERE_VALID_TIME_STEPS,
                               t->progress, &loop));
        outcome->score += loop.valid_steps / MERE_TRIAL_FOLDS;
        outcome->losses[fold] = 1 / (1 + loop.valid_steps);
        return MERE_OK;
    }
    mere_score score;
    MERE_TRY(mere_rows_score(t->model, &t->rows, t->progress, &score));
    // a fold without targets, or with constant ones, tells no trials apart
    outcome->losses[fold] = isnan(score.nrmse) ? 0 : score.nrmse * score.nrmse / MERE_TRIAL_FOLDS;
    return MERE_OK;
}

static mere_status judge(const trial *t, mere_tune_outcome *outcome) {
    const bool runs = t->request->by_running;
    MERE_TRY(fit_up_to(t, runs ? 0 : MERE_TRIAL_FOLDS, runs ? NULL : outcome->losses));
    for (size_t fold = 0; runs && fold < MERE_TRIAL_FOLDS; fold++) {
        MERE_TRY(run_fold(t, fold, outcome));
    }
    const double error = mere_typical_error(outcome->losses);
    if (!(isfinite(error) && error > 0)) {
        return mere_fail(MERE_ENUMERIC, "the validation rows give no score: they are too few, or "
                                        "constant, or the model diverged");
    }
    outcome->score = t->goal == MERE_GOAL_NRMSE ? sqrt(error) : outcome->score;
    if (t->request->tries_loop) {
        mere_loop_outcome loop;
        take_parts(t, 0, MERE_TRIAL_FOLDS);
        MERE_TRY(
            mere_try_loop(t->model, &t->rows, LOOP_STARTS, MERE_LOOP_STEPS, t->progress, &loop));
        outcome->divergent = mere_divergence(&loop) > 1;
    }
    return MERE_OK;
}

static mere_status attempt(trial *t, const mere_job *job, mere_draws *draws,
                           mere_tune_outcome *outcome) {
    MERE_TRY(mere_sample_tails(&t->sample, job, t->request->rows));
    const size_t count = t->sample.data.count;
    t->rows = (mere_rows){mere_alloc(count, sizeof(mere_series)), mere_alloc(count, sizeof(size_t)),
                          count};
    if (!t->rows.series || !t->rows.first) {
        return MERE_ENOMEM;
    }
    const mere_target_rows all = {t->sample.series, count, job->data->targets, t->request->warmup,
                                  false};
    MERE_TRY(mere_folds_init(&t->folds,
                             (mere_fold_plan){all, MERE_TRIAL_FOLDS, held_out, .in_time = true}));
    outcome->rows = t->sample.rows;
    MERE_TRY(mere_draws_build(draws, t->request->description, t->progress, &t->model));
    MERE_TRY(mere_data_check_for(t->model, &t->sample.data, true));
    outcome->neurons = mere_model_about(t->model).neurons;
    return judge(t, outcome);
}

void mere_conclude(mere_tune_outcome *outcome, mere_status status) {
    outcome->status = status;
    if (status != MERE_OK) {
        outcome->score = NAN;
        snprintf(outcome->message, sizeof outcome->message, "%s", mere_last_error());
    }
}

void mere_validate_request(const mere_job *job, mere_goal goal, const mere_trial_request *request,
                           mere_draws *draws, const mere_progress *progress,
                           mere_tune_outcome *outcome) {
    *outcome = (mere_tune_outcome){0};
    trial t = {.goal = goal, .request = request, .progress = progress};
    const double began = omp_get_wtime();
    mere_conclude(outcome, mere_describes_predictors(request->description)
                               ? mere_backtest_request(job, request, draws, progress, outcome)
                               : attempt(&t, job, draws, outcome));
    outcome->seconds = omp_get_wtime() - began;
    mere_model_free(t.model);
    mere_sample_release(&t.sample);
    free(t.rows.series);
    free(t.rows.first);
    free(t.folds.borders);
}

void mere_tune_run(const mere_data *data, mere_goal goal, const mere_task_settings *task,
                   const mere_trial_request *request, mere_tune_outcome *outcome) {
    *outcome = (mere_tune_outcome){0};
    const size_t threads = mere_threads();
    mere_set_threads(1);
    mere_draws draws = MERE_NO_DRAWS;
    mere_job job;
    mere_conclude(outcome, mere_job_init(&job, data, task));
    if (outcome->status == MERE_OK) {
        mere_validate_request(&job, goal, request, &draws, task->progress, outcome);
    }
    mere_job_release(&job);
    mere_draws_release(&draws);
    mere_set_threads(threads);
}
