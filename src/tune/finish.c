// Picks a search's winner, and fits it.
#include "base/text.h"
#include "classify/fit.h"
#include "evaluate/closed_loop.h"
#include "evaluate/significance.h"
#include "forecast/forecaster.h"
#include "forecast/stabilise.h"
#include "forecast/task.h"
#include "tune/tuner.h"

enum { MOST_FINALISTS = 4 };

// The trial of a stage with the least loss above `above`, other than the start; or SIZE_MAX.
static size_t next_best(const mere_tuner *t, size_t stage, double above) {
    size_t best = SIZE_MAX;
    double least = INFINITY;
    for (size_t i = 0; i < t->search.count; i++) {
        const mere_point *point = &t->search.points[i];
        if (point->place.stage == stage && !point->is_baseline && point->loss > above &&
            point->loss < least) {
            best = i;
            least = point->loss;
        }
    }
    return best;
}

static size_t baseline_of(const mere_tuner *t, size_t stage) {
    for (size_t i = 0; i < t->search.count; i++) {
        if (t->search.points[i].place.stage == stage && t->search.points[i].is_baseline) {
            return i;
        }
    }
    return SIZE_MAX;
}

// The last stage that has something to compare, which is not the last if the search was cut short.
static size_t deciding_stage(const mere_tuner *t) {
    size_t stage = MERE_LAST_STAGE;
    while (stage > 0 && (next_best(t, stage, -INFINITY) == SIZE_MAX ||
                         (t->search.has_baseline && baseline_of(t, stage) == SIZE_MAX))) {
        stage--;
    }
    return stage;
}

static bool beats_start(const mere_tuner *t, size_t trial) {
    if (t->baseline == SIZE_MAX || t->outcomes[t->baseline].status != MERE_OK) {
        return !t->search.has_baseline || t->baseline != SIZE_MAX;
    }
    const mere_tune_outcome *next = &t->outcomes[trial];
    const mere_tune_outcome *start = &t->outcomes[t->baseline];
    bool beats = mere_gain_is_real(next->losses, start->losses, next->rows);
    // the automatic settings have won a search of their own, which a description has not
    beats &= !t->automatic || mere_gain_is_consistent(next->losses, start->losses);
    return beats && (t->settings.goal != MERE_GOAL_ACCURACY || next->score >= start->score);
}

static mere_status record(const mere_tuner *t, const mere_point *point, mere_model *model) {
    mere_text text = {0};
    mere_text_add(&text, "the best of %zu trials", t->search.count);
    for (size_t k = 0; k < t->search.space.count; k++) {
        mere_text_add(&text, "%s %s %s", k ? "," : ":", t->search.space.ranges[k].name,
                      mere_shortest(point->values[k], MERE_F64).text);
    }
    char *line = NULL;
    MERE_TRY(mere_text_finish(&text, &line));
    mere_status status = t->found.backtests ? MERE_OK : mere_job_record(&t->job, NULL, model);
    if (status == MERE_OK && !point->is_baseline) {
        status = mere_spec_set_text(((const mere_network_options *)model->spec->options)->task,
                                    "chosen", line);
    }
    free(line);
    return status;
}

// Takes the description, and records the task.
static mere_status fit_predictors(mere_tuner *t, mere_spec *description, mere_model **model) {
    mere_task_settings *task = &t->settings.task;
    const mere_spec *given = task->description;
    mere_recipe unused;
    task->description = description;
    mere_status status = mere_spec_check(description);
    status = status == MERE_OK ? mere_fit_forecaster(&t->job, &unused, model) : status;
    task->description = given;
    mere_spec_free(description);
    return status;
}

static mere_status fit_point(mere_tuner *t, const mere_point *point, mere_model **model) {
    if (mere_tunes_sequences(t)) {
        mere_spec *description = mere_tuner_describe(t, point, MERE_LAST_STAGE);
        const mere_status status = mere_job_fit_sequences(&t->job, description, model);
        mere_spec_free(description);
        return status;
    }
    mere_spec *network = mere_tuner_describe(t, point, MERE_LAST_STAGE);
    MERE_TRY(t->found.backtests ? fit_predictors(t, network, model)
                                : mere_job_fit(&t->job, network, model));
    return record(t, point, *model);
}

// The automatic settings see to it that forecasts stay stable, and tuning must not undo that.
static mere_status check_stable(const mere_tuner *t, const mere_model *model) {
    double divergence = 0;
    double allowed = 1;
    const bool has_choice = t->patterns->tries_loop && t->search.has_baseline;
    MERE_TRY(has_choice ? mere_measure_divergence(&t->job, model, &divergence) : MERE_OK);
    MERE_TRY(divergence > 1 ? mere_measure_divergence(&t->job, t->automatic, &allowed) : MERE_OK);
    return divergence > 1 && divergence > allowed
               ? mere_fail(MERE_ENUMERIC, "its forecasts diverge")
               : MERE_OK;
}

// Leaves *model NULL if no trial is to be preferred to the start.
static mere_status fit_winner(mere_tuner *t, size_t stage, mere_model **model) {
    size_t tried = 0;
    for (size_t i = t->best; i != SIZE_MAX && tried < MOST_FINALISTS;
         i = next_best(t, stage, t->search.points[i].loss)) {
        if (!beats_start(t, i)) {
            continue;
        }
        tried++;
        mere_status status = fit_point(t, &t->search.points[i], model);
        status = status == MERE_OK ? check_stable(t, *model) : status;
        if (status != MERE_ENUMERIC) {
            t->best = i;
            return status;
        }
        mere_model_free(*model);
        *model = NULL;
    }
    return MERE_OK;
}

// Where every trial of the ranges that were given fails, the fault is theirs, whatever the start
// did.
static mere_status check_some_fitted(const mere_tuner *t) {
    const mere_tune_outcome *failure = NULL;
    for (size_t i = 0; t->settings.range_count && i < t->search.count; i++) {
        if (!t->search.points[i].is_baseline && t->outcomes[i].status == MERE_OK) {
            return MERE_OK;
        }
        failure = t->search.points[i].is_baseline ? failure : &t->outcomes[i];
    }
    return failure
               ? mere_fail(failure->status, "no trial could be fitted: %.255s", failure->message)
               : MERE_OK;
}

static mere_status fit_start(mere_tuner *t, mere_model **model) {
    if (t->search.has_baseline && t->automatic) {
        mere_split_set_warmup(&t->job.split, mere_model_task(t->automatic)->warmup);
        return mere_model_copy(t->automatic, model);
    }
    if (t->search.has_baseline) {
        return fit_point(t, &(mere_point){.is_baseline = true}, model);
    }
    if (t->search.count > 0) {
        return mere_fail(MERE_ENUMERIC, "the best trials diverge on all the training rows");
    }
    mere_point nearest = {.place = t->search.start};
    mere_space_snap(&t->search.space, &nearest.place, nearest.values);
    return fit_point(t, &nearest, model);
}

static mere_status test_valid_time(mere_tuner *t, const mere_model *model) {
    const mere_task_settings *task = &t->settings.task;
    mere_loop_outcome loop = {.valid_steps = NAN};
    mere_split split;
    mere_status status = mere_split_for(&split, model, task->test ? task->test : t->job.data);
    if (status == MERE_OK) {
        status = mere_try_loop(model, &split.test, MERE_LOOP_STARTS, MERE_VALID_TIME_STEPS,
                               task->progress, &loop);
    }
    t->found.test_valid_steps = loop.valid_steps;
    mere_split_release(&split);
    return status;
}

static mere_status finish(mere_tuner *t, mere_model **model, mere_task_report *report) {
    MERE_TRY(check_some_fitted(t));
    const size_t stage = deciding_stage(t);
    t->best = next_best(t, stage, -INFINITY);
    t->baseline = baseline_of(t, stage);
    mere_search_importance(&t->search, t->found.importance);
    MERE_TRY(fit_winner(t, stage, model));
    t->found.kept_start = !*model;
    MERE_TRY(*model ? MERE_OK : fit_start(t, model));
    MERE_TRY(t->settings.goal == MERE_GOAL_VALID_TIME ? test_valid_time(t, *model) : MERE_OK);
    MERE_TRY(report ? mere_job_report(&t->job, *model, report) : MERE_OK);
    return t->hearing.sound ? mere_hearing_join(&t->hearing, model) : MERE_OK;
}

mere_status mere_tuner_finish(mere_tuner *tuner, const mere_progress *progress, mere_model **model,
                              mere_task_report *report) {
    *model = NULL;
    tuner->settings.task.progress = progress;
    const size_t threads = mere_tuner_limit_threads(tuner);
    const mere_status status = finish(tuner, model, report);
    mere_set_threads(threads);
    if (status != MERE_OK) {
        mere_model_free(*model);
        *model = NULL;
    }
    return status;
}
