// The public calls on raw data.
#include "forecast/task.h"

#include "classify/fit.h"
#include "data/known.h"
#include "data/targets.h"
#include "evaluate/closed_loop.h"
#include "evaluate/score.h"
#include "forecast/choose.h"
#include "forecast/forecaster.h"
#include "internal/answers.h"
#include "model/stream.h"
#include "task/sound.h"

#include <string.h>

static size_t count_missing(const double *values, size_t count) {
    size_t missing = 0;
    for (size_t k = 0; k < count; k++) {
        missing += isnan(values[k]) != 0;
    }
    return missing;
}

static void add_missing(const mere_data *data, mere_task_report *report) {
    for (size_t s = 0; s < data->count; s++) {
        const size_t rows = data->series[s].rows;
        report->missing_inputs += count_missing(data->series[s].inputs, rows * data->inputs);
        if (!mere_has_answers(data)) {
            report->missing_targets +=
                count_missing(mere_data_targets(data, s), rows * data->targets);
        }
    }
}

static mere_status score_split(const mere_model *model, const mere_split *split,
                               const mere_progress *progress, mere_task_report *report) {
    if (mere_rows_total(&split->test) == 0) {
        return mere_fail(MERE_EINVAL, "too few rows: none is left to score at a horizon of %zu",
                         split->horizon);
    }
    *report = (mere_task_report){.scored = split->scored,
                                 .first_row = split->test.first[0] + split->horizon,
                                 .linear = MERE_NO_SCORE,
                                 .closed_loop = MERE_NO_SCORE,
                                 .excursion = NAN};
    MERE_TRY(mere_rows_score(model, &split->test, progress, &report->test));
    MERE_TRY(mere_rows_score_persistence(&split->test, model->outputs, split->horizon,
                                         &report->persistence));
    if (mere_task_loops(model)) {
        mere_loop_outcome outcome;
        MERE_TRY(mere_try_loop(model, &split->test, MERE_LOOP_STARTS, MERE_LOOP_STEPS, progress,
                               &outcome));
        report->closed_loop = outcome.score;
        report->closed_loop_steps = MERE_LOOP_SCORED_STEPS;
        report->excursion = outcome.excursion;
    }
    return mere_overall_firing_rate(model, &split->test.series[0], &report->firing_rate);
}

mere_status mere_task_score(const mere_model *model, const mere_data *data,
                            const mere_progress *progress, mere_task_report *report) {
    mere_split split;
    mere_status status = mere_split_for(&split, model, data);
    status = status == MERE_OK ? score_split(model, &split, progress, report) : status;
    if (status == MERE_OK) {
        add_missing(data, report);
    }
    mere_split_release(&split);
    return status;
}

static mere_status score_linear(mere_job *job, const mere_rows *rows, mere_score *score) {
    mere_model *linear = NULL;
    const mere_recipe recipe = {.taps = mere_usual_taps(job)};
    mere_status status =
        mere_job_fit(job, mere_recipe_network(&recipe, job->data->inputs), &linear);
    status =
        status == MERE_OK ? mere_rows_score(linear, rows, job->settings->progress, score) : status;
    mere_model_free(linear);
    // a baseline that cannot be fitted is no reason to lose the model
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_job_report(mere_job *job, const mere_model *model, mere_task_report *report) {
    const mere_data *test = job->settings->test;
    mere_split split;
    mere_status status = mere_split_for(&split, model, test ? test : job->data);
    status =
        status == MERE_OK ? score_split(model, &split, job->settings->progress, report) : status;
    if (status == MERE_OK) {
        const mere_rows *fitted = &job->split.training;
        report->fitted_rows =
            job->examples.training +
            mere_rows_with_targets((mere_target_rows){fitted->series, fitted->count, model->outputs,
                                                      .warmup = job->split.warmup});
        add_missing(job->data, report);
        if (test) {
            add_missing(test, report);
        }
        status =
            mere_has_answers(job->data) ? MERE_OK : score_linear(job, &split.test, &report->linear);
    }
    mere_split_release(&split);
    return status;
}

mere_status mere_job_fit_rows(mere_job *job, mere_recipe *recipe, mere_model **model) {
    if (mere_job_forecasts(job)) {
        return mere_fit_forecaster(job, recipe, model);
    }
    if (job->data->known > 0) {
        return mere_fail(MERE_EINVAL, "inputs known ahead need the automatic forecaster or a "
                                      "description of predictors, and a horizon of 1");
    }
    if (job->settings->description) {
        MERE_TRY(mere_job_fit(job, mere_spec_copy(job->settings->description), model));
        return mere_job_record(job, NULL, *model);
    }
    MERE_TRY(mere_choose_and_fit(job, recipe, model));
    char *line = NULL;
    MERE_TRY(mere_recipe_describe(recipe, *model, &line));
    const mere_status status = mere_job_record(job, line, *model);
    free(line);
    return status;
}

static mere_status fit_job(mere_job *job, mere_model **model) {
    if (mere_is_sound_job(job->data, job->settings)) {
        return mere_job_fit_sound(job, model);
    }
    mere_recipe recipe;
    return mere_has_answers(job->data)
               ? mere_job_fit_sequences(job, job->settings->description, model)
               : mere_job_fit_rows(job, &recipe, model);
}

mere_status mere_task_fit(const mere_data *data, const mere_task_settings *settings,
                          mere_model **model, mere_task_report *report) {
    *model = NULL;
    const mere_task_settings defaults = {MERE_TASK_DEFAULTS};
    mere_job job;
    mere_status status = mere_job_init(&job, data, settings ? settings : &defaults);
    status = status == MERE_OK ? fit_job(&job, model) : status;
    status = status == MERE_OK && report ? mere_job_report(&job, *model, report) : status;
    if (status != MERE_OK) {
        mere_model_free(*model);
        *model = NULL;
    }
    mere_job_release(&job);
    return status;
}

mere_status mere_task_predict(const mere_model *model, const mere_data *data,
                              const mere_progress *progress, double *outputs) {
    if (mere_takes_sequences(model)) {
        return mere_predict_answers(model, data, progress, outputs, NULL);
    }
    MERE_TRY(mere_data_check_for(model, data, false));
    void *aligned = NULL;
    MERE_TRY(mere_align_known(model, &data, &aligned));
    const mere_status status = mere_run_batch(model, data->series, data->count,
                                              &(mere_batch_options){.progress = progress}, outputs);
    free(aligned);
    return status;
}

mere_status mere_task_forecast(const mere_model *model, const mere_data *data, size_t steps,
                               const mere_progress *progress, double *outputs) {
    if (steps == 0 || !data || !data->series || data->count == 0) {
        return mere_fail(MERE_EINVAL, "a forecast needs %s or more", steps ? "1 series" : "1 step");
    }
    const size_t index = data->count - 1;
    mere_data last = *data;
    last.series += index;
    last.count = 1;
    last.future = data->future ? data->future + index : NULL;
    last.ids = data->ids ? data->ids + index : NULL;
    mere_forecasts forecasts;
    const mere_status status = mere_forecast_series(
        model, &last, &(mere_forecast_options){steps, .progress = progress}, &forecasts);
    if (status == MERE_OK) {
        memcpy(outputs, forecasts.values, steps * model->outputs * sizeof *outputs);
    }
    mere_forecasts_release(&forecasts);
    return status;
}
