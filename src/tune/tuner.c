// A tuner's life, and its generations of trials.
#include "tune/tuner.h"

#include "evaluate/significance.h"
#include "forecast/panel.h"

#include <omp.h>
#include <string.h>

enum { MOST_ROWS_FOR_ONE_THREAD = 64000 };

size_t mere_tuner_limit_threads(const mere_tuner *tuner) {
    const size_t threads = mere_threads();
    const bool small = mere_rows_total(&tuner->job.split.training) <= MOST_ROWS_FOR_ONE_THREAD;
    mere_set_threads(small && tuner->settings.budget.seconds == 0 ? 1 : threads);
    return threads;
}

static mere_status begin(mere_tuner *t, const mere_data *data) {
    const mere_tune_settings *settings = &t->settings;
    if (settings->goal > MERE_GOAL_ACCURACY || (settings->range_count && !settings->ranges)) {
        return mere_fail(MERE_EINVAL, "the goal is not known, or the ranges are NULL");
    }
    MERE_TRY(mere_budget_check(&settings->budget));
    if (mere_is_sound_job(data, &settings->task)) {
        MERE_TRY(mere_hear_new(&t->hearing, data, &t->settings.task));
        data = &t->hearing.frames;
    }
    MERE_TRY(mere_job_init(&t->job, data, &settings->task));
    if (settings->goal == MERE_GOAL_ACCURACY && !data->labels) {
        return mere_fail(MERE_EINVAL, "accuracy needs sequences that have labels");
    }
    const size_t threads = mere_tuner_limit_threads(t);
    const mere_status status = mere_tuner_prepare(t);
    mere_set_threads(threads);
    MERE_TRY(status);
    const size_t seed = ((const mere_network_options *)t->start->options)->seed;
    MERE_TRY(mere_search_open(&t->search, seed));
    t->requests = mere_alloc(t->search.budget.generation, sizeof *t->requests);
    return t->requests ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_tuner_new(const mere_data *data, const mere_tune_settings *settings,
                           mere_tuner **tuner) {
    mere_tuner *t = *tuner = mere_alloc(1, sizeof *t);
    if (!t) {
        return MERE_ENOMEM;
    }
    t->settings = settings ? *settings : (mere_tune_settings){.task = {MERE_TASK_DEFAULTS}};
    t->search = (mere_search){.budget = t->settings.budget, .began = omp_get_wtime()};
    t->draws = MERE_NO_DRAWS;
    t->best = t->baseline = SIZE_MAX;
    t->least_loss = INFINITY;
    t->found.test_valid_steps = NAN;
    const mere_status status = begin(t, data);
    if (status != MERE_OK) {
        mere_tuner_free(t);
        *tuner = NULL;
    }
    return status;
}

static void drop_requests(mere_tuner *t) {
    for (size_t k = 0; t->requests && k < t->search.pending_count; k++) {
        mere_spec_free((mere_spec *)t->requests[k].description);
        t->requests[k].description = NULL;
    }
    t->search.pending_count = 0;
}

void mere_tuner_free(mere_tuner *t) {
    if (t) {
        drop_requests(t);
        mere_job_release(&t->job);
        mere_hearing_release(&t->hearing);
        mere_search_release(&t->search);
        mere_draws_release(&t->draws);
        mere_model_free(t->automatic);
        mere_spec_free(t->start);
        mere_spec_free(t->base);
        free(t->requests);
        free(t->trials);
        free(t->outcomes);
        free(t);
    }
}

static mere_status make_room(mere_tuner *t) {
    if (t->room >= t->search.room) {
        return MERE_OK;
    }
    mere_tune_trial *trials = mere_alloc(t->search.room, sizeof *trials);
    mere_tune_outcome *outcomes = trials ? mere_alloc(t->search.room, sizeof *outcomes) : NULL;
    if (!outcomes) {
        free(trials);
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < t->search.count; i++) {
        trials[i] = t->trials[i];
        outcomes[i] = t->outcomes[i];
    }
    free(t->trials);
    free(t->outcomes);
    t->trials = trials;
    t->outcomes = outcomes;
    t->room = t->search.room;
    return MERE_OK;
}

static mere_status next_generation(mere_tuner *t) {
    MERE_TRY(mere_search_next(&t->search));
    MERE_TRY(make_room(t));
    for (size_t k = 0; k < t->search.pending_count; k++) {
        const mere_point *point = &t->search.pending[k];
        t->requests[k] = t->patterns[point->place.stage];
        t->requests[k].description = mere_tuner_describe(t, point, point->place.stage);
    }
    return MERE_OK;
}

mere_status mere_tuner_ask(mere_tuner *t, const mere_trial_request **requests, size_t *count) {
    const mere_status status = t->search.pending_count ? MERE_OK : next_generation(t);
    if (status != MERE_OK) {
        drop_requests(t);
    }
    *requests = t->requests;
    *count = t->search.pending_count;
    return status;
}

// Where size gains nothing, the small charge for it steers the search to quick trials.
static double loss_of(const mere_tune_outcome *outcome) {
    const double error = mere_typical_error(outcome->losses) * (outcome->divergent ? 2 : 1);
    const double charge = 0.015 * log(1 + (double)outcome->neurons);
    return outcome->status == MERE_OK ? log(error) + charge : INFINITY;
}

// The last fit takes all the rows and refits for each fold: about four times a holdout's work. Its
// loop is then tried, it may be passed over for another, and the report fits a baseline.
static void leave_time_to_finish(mere_tuner *t, const mere_tune_outcome *outcome) {
    const double rows = (double)mere_rows_total(&t->job.split.training);
    const double share =
        t->found.backtests ? rows / MERE_PANEL_VALUES : rows / (double)outcome->rows;
    const double trials = (t->patterns[MERE_LAST_STAGE].fitted_rows ? 4.5 : 1.5) * fmax(share, 1);
    const double fit = trials * outcome->seconds / sqrt((double)mere_threads());
    mere_search_set_aside(&t->search,
                          fmax(2 * fit, 0.03 * t->search.budget.seconds) + t->first_fit / 2);
}

mere_status mere_tuner_tell(mere_tuner *t, const mere_tune_outcome *outcomes, size_t count) {
    if (count != t->search.pending_count) {
        return mere_fail(MERE_EINVAL, "%zu outcomes were told for %zu requests", count,
                         t->search.pending_count);
    }
    for (size_t k = 0; k < count; k++) {
        const mere_point *point = &t->search.pending[k];
        const mere_tune_outcome outcome = outcomes[k];
        if (outcome.status == MERE_ECANCELLED) {
            continue;
        }
        mere_tune_trial *trial = &t->trials[t->search.count];
        *trial = (mere_tune_trial){point->place.stage, outcome.neurons,   outcome.rows,
                                   point->is_baseline, outcome.divergent, .score = outcome.score};
        memcpy(trial->values, point->is_baseline ? t->start_values : point->values,
               sizeof trial->values);
        t->outcomes[t->search.count] = outcome;
        mere_search_accept(&t->search, k, loss_of(&outcome));
        if (point->place.stage == MERE_LAST_STAGE && !point->is_baseline && outcome.seconds > 0 &&
            loss_of(&outcome) < t->least_loss) {
            t->least_loss = loss_of(&outcome);
            leave_time_to_finish(t, &outcome);
        }
    }
    drop_requests(t);
    return MERE_OK;
}

static void run_request(void *context, size_t index, const mere_progress *progress) {
    mere_tuner *t = context;
    mere_tune_outcome *outcome = &t->outcomes[t->search.count + index];
    if (mere_tunes_sequences(t)) {
        mere_tuner_validate_sequences(t, &t->requests[index], progress, outcome);
    } else {
        mere_validate_request(&t->job, t->settings.goal, &t->requests[index], &t->draws, progress,
                              outcome);
    }
}

// A lack of memory says nothing about a trial's settings.
static mere_status check_memory(const mere_tune_outcome *outcomes, size_t count) {
    for (size_t k = 0; k < count; k++) {
        if (outcomes[k].status == MERE_ENOMEM) {
            return mere_fail(MERE_ENOMEM, "a trial: %s", outcomes[k].message);
        }
    }
    return MERE_OK;
}

mere_status mere_tuner_search(mere_tuner *t, const mere_progress *progress) {
    for (;;) {
        const mere_trial_request *requests = NULL;
        size_t count = 0;
        MERE_TRY(mere_tuner_ask(t, &requests, &count));
        if (count == 0) {
            return MERE_OK;
        }
        mere_tune_outcome *outcomes = t->outcomes + t->search.count;
        for (size_t k = 0; k < count; k++) {
            outcomes[k].status = MERE_ECANCELLED;
        }
        const mere_status status =
            mere_search_run(&t->search, !t->in_order, run_request, t, progress);
        const mere_status memory = check_memory(outcomes, count);
        MERE_TRY(mere_tuner_tell(t, outcomes, count));
        MERE_TRY(status == MERE_OK ? memory : status);
    }
}

double mere_tuner_spent(const mere_tuner *t, double *seconds_left) {
    *seconds_left = fmax(t->search.deadline - omp_get_wtime(), 0);
    return mere_search_spent(&t->search);
}

mere_tuning mere_tuner_about(const mere_tuner *t) {
    mere_tuning about = t->found;
    about.ranges = t->search.space.ranges;
    about.range_count = t->search.space.count;
    about.trials = t->trials;
    about.trial_count = t->search.count;
    about.best = t->best == SIZE_MAX ? NULL : &t->trials[t->best];
    about.start = t->baseline == SIZE_MAX ? NULL : &t->trials[t->baseline];
    return about;
}
