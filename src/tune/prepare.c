// What a search starts from, and the ranges that it takes unless it is given others.
#include "classify/fit.h"
#include "forecast/ensemble.h"
#include "forecast/task.h"
#include "readout/fast/holdout.h"
#include "tune/paths.h"
#include "tune/tuner.h"

#include <omp.h>
#include <string.h>

static const struct {
    double neurons;
    size_t rows;
} stages[MERE_TRIAL_STAGES] = {{0.25, 4000}, {0.5, 8000}, {1, 32000}};

mere_spec *mere_tuner_describe(const mere_tuner *tuner, const mere_point *point, size_t stage) {
    const double share = stages[stage].neurons;
    const mere_space *space = &tuner->search.space;
    mere_spec *network = mere_spec_copy(point->is_baseline ? tuner->start : tuner->base);
    mere_status status = mere_spec_check(network);
    if (status == MERE_OK && !point->is_baseline) {
        status = mere_paths_write(network, space->ranges, space->count, point->values);
    }
    status = status == MERE_OK && share < 1 ? mere_scale_down(network, share) : status;
    return status == MERE_OK ? network : mere_spec_failed(network, status);
}

// The description as fitting completes it, without anything drawn or learned.
static mere_status keep_description(const mere_model *model, mere_spec **description) {
    *description = mere_spec_copy(model->spec);
    MERE_TRY(mere_spec_check(*description));
    mere_spec_forget(*description);
    return mere_spec_unset(*description, "task");
}

static mere_status complete(const mere_job *job, mere_spec *network, mere_spec **description) {
    mere_model *model = NULL;
    MERE_TRY(mere_job_build(job, network, &model));
    const mere_status status = keep_description(model, description);
    mere_model_free(model);
    return status;
}

static mere_status start_from_ensemble(mere_tuner *t) {
    MERE_TRY(mere_job_fit_sequences(&t->job, NULL, &t->automatic));
    MERE_TRY(keep_description(t->automatic, &t->start));
    return complete(&t->job, mere_job_reservoir_for_sequences(&t->job), &t->base);
}

// What a backtest chose suits only the settings that it was chosen with.
static mere_status forget_backtest(mere_spec *layer, void *unused) {
    (void)unused;
    const bool weighs = strcmp(layer->kind->name, "combination") == 0;
    MERE_TRY(weighs ? mere_spec_unset(layer, "shares") : MERE_OK);
    return weighs ? mere_spec_unset(layer, "sharpness") : MERE_OK;
}

static mere_status start_from_predictors(mere_tuner *t) {
    MERE_TRY(mere_each_layer(t->start, forget_backtest, NULL));
    t->base = mere_spec_copy(t->start);
    MERE_TRY(mere_spec_check(t->base));
    return mere_each_layer(t->base, mere_add_reservoir, NULL);
}

// Valid time is a goal for dynamics, which a network learns. Ranges are a network's too, unless one
// names a member of the ensemble.
static bool asks_for_network(const mere_tune_settings *settings) {
    bool of_network = settings->ranges && settings->range_count > 0;
    for (size_t k = 0; of_network && k < settings->range_count; k++) {
        const char *name = settings->ranges[k].name;
        of_network = !name || !(strstr(name, "autoregression.") || strstr(name, "direct."));
    }
    return of_network || settings->goal == MERE_GOAL_VALID_TIME;
}

static mere_status fit_automatic(mere_tuner *t, mere_recipe *recipe) {
    const double began = omp_get_wtime();
    t->job.needs_network = asks_for_network(&t->settings);
    const mere_status status = mere_job_fit_rows(&t->job, recipe, &t->automatic);
    t->first_fit = omp_get_wtime() - began;
    return status;
}

static mere_status find_start(mere_tuner *t) {
    if (t->settings.task.description) {
        MERE_TRY(complete(&t->job, mere_spec_copy(t->settings.task.description), &t->start));
        t->base = mere_spec_copy(t->start);
        return mere_spec_check(t->base);
    }
    if (mere_tunes_sequences(t)) {
        return start_from_ensemble(t);
    }
    mere_recipe recipe;
    MERE_TRY(fit_automatic(t, &recipe));
    MERE_TRY(keep_description(t->automatic, &t->start));
    if (mere_describes_predictors(t->start)) {
        return start_from_predictors(t);
    }
    if (recipe.neurons == 0) {
        recipe.neurons = 100;
        recipe.radius = 0.9;
        recipe.input_scale = 0.1;
        recipe.slowest_leak = recipe.fastest_leak = 1;
    }
    return complete(&t->job, mere_recipe_network(&recipe, t->job.data->inputs), &t->base);
}

static mere_status only_memory(mere_status status) {
    return status == MERE_ENOMEM ? status : MERE_OK;
}

// ---- Ranges

static mere_status try_value(const mere_tuner *t, const mere_range *range, double value) {
    mere_spec *network = mere_spec_copy(t->base);
    mere_status status = mere_spec_check(network);
    status = status == MERE_OK ? mere_paths_write(network, range, 1, &value) : status;
    mere_spec_free(network);
    return status;
}

static mere_status add_range(mere_tuner *t, const mere_range *given) {
    mere_space space = t->search.space;
    bool whole = false;
    MERE_TRY(mere_path_check(t->base, given->name, &whole));
    MERE_TRY(mere_space_add(&space, given, whole));
    const mere_range *range = &space.ranges[space.count - 1];
    for (size_t k = 0; k < (range->choices ? range->choice_count : 2); k++) {
        MERE_TRY(try_value(t, range,
                           range->choices ? range->choices[k]
                           : k            ? range->high
                                          : range->low));
    }
    t->search.space = space;
    return MERE_OK;
}

static mere_status add_predictor_ranges(mere_tuner *t) {
    static const double sizes[] = {50, 100, 200, 400};
    const double lags = mere_path_value(t->base, "direct.lags");
    const mere_range usual[] = {
        {"autoregression.penalty", 1, .high = 1000},
        {"direct.lags", ceil(lags / 4), .high = 2 * lags},
        {"radius", 0.1, 1.2, .spacing = MERE_SPACING_LINEAR},
        {"input_scale", 0.05, .high = 2},
        {"neurons", .choices = sizes, .choice_count = MERE_LENGTH(sizes)},
    };
    for (size_t k = 0; k < MERE_LENGTH(usual) - (t->settings.task.neurons > 0); k++) {
        // a description need not have them all
        MERE_TRY(only_memory(add_range(t, &usual[k])));
    }
    return MERE_OK;
}

static mere_status add_network_ranges(mere_tuner *t) {
    static const double degrees[] = {3, 10, 30};
    static const double sizes[] = {100, 200, 500, 1000};
    static const double modifiers[] = {0, 1, 2};
    const mere_task_settings *task = &t->settings.task;
    const double inputs = sqrt((double)t->job.data->inputs);
    // a reservoir with more neurons than half the rows costs much and gains little
    size_t size_count = 1;
    while (size_count < MERE_LENGTH(sizes) &&
           2 * sizes[size_count] <= (double)mere_rows_total(&t->job.split.training)) {
        size_count++;
    }
    const bool chosen = !task->description && !mere_tunes_sequences(t);
    const struct {
        bool wanted;
        mere_range range;
    } usual[] = {
        {true, {"radius", 0.1, 1.5, .spacing = MERE_SPACING_LINEAR}},
        {true, {"leak", 0.05, .high = 1}},
        {true, {"input_scale", round(100 / inputs + 0.49) / 1e4, .high = ceil(30 / inputs) / 10}},
        {true, {"bias_scale", 0.02, .high = 2}},
        {chosen, {"leak_spread", 1, .high = 20}},
        {chosen && (!task->neurons || task->neurons >= 30),
         {"degree", .choices = degrees, .choice_count = MERE_LENGTH(degrees)}},
        {chosen && !task->neurons && size_count > 1,
         {"neurons", .choices = sizes, .choice_count = size_count}},
        {chosen, {"modifier", .choices = modifiers, .choice_count = MERE_LENGTH(modifiers)}},
        // noise that stabilised the start may cost another reservoir its accuracy
        {t->settings.goal == MERE_GOAL_VALID_TIME ||
             (chosen && mere_path_value(t->base, "input_noise") > 0),
         {"input_noise", 1e-6, .high = 0.1}},
    };
    for (size_t k = 0; k < MERE_LENGTH(usual); k++) {
        // a description need not have them all
        const mere_status status = usual[k].wanted ? add_range(t, &usual[k].range) : MERE_OK;
        MERE_TRY(status == MERE_EINVAL ? MERE_OK : status);
    }
    return MERE_OK;
}

static mere_status add_usual_ranges(mere_tuner *t) {
    MERE_TRY(t->found.backtests ? add_predictor_ranges(t) : add_network_ranges(t));
    return t->search.space.count ? MERE_OK
                                 : mere_fail(MERE_EINVAL, "the description has none of the usual "
                                                          "settings to tune: give some ranges");
}

// Two names may stand for one thing, as density and degree do. Only the later would act.
static mere_status check_overlap(const mere_tuner *t) {
    const mere_space *space = &t->search.space;
    mere_point highest = {0};
    for (size_t k = 0; k < space->count; k++) {
        highest.values[k] = space->ranges[k].high;
    }
    mere_spec *network = mere_tuner_describe(t, &highest, MERE_LAST_STAGE);
    const mere_status made = mere_spec_check(network);
    mere_status status = only_memory(made);
    for (size_t k = 0; made == MERE_OK && status == MERE_OK && k < space->count; k++) {
        const char *name = space->ranges[k].name;
        status = isnan(mere_path_value(network, name))
                     ? mere_fail(MERE_EINVAL, "another range undoes that of \"%s\"", name)
                     : MERE_OK;
    }
    mere_spec_free(network);
    return status;
}

static mere_status find_ranges(mere_tuner *t) {
    const mere_tune_settings *settings = &t->settings;
    MERE_TRY(settings->range_count ? MERE_OK : add_usual_ranges(t));
    for (size_t k = 0; k < settings->range_count; k++) {
        MERE_TRY(add_range(t, &settings->ranges[k]));
    }
    mere_search *search = &t->search;
    double values[MERE_MOST_RANGES];
    for (size_t k = 0; k < search->space.count; k++) {
        values[k] = mere_path_value(t->base, search->space.ranges[k].name);
        t->start_values[k] = mere_path_value(t->start, search->space.ranges[k].name);
    }
    search->start = mere_space_place(&search->space, values);
    search->has_baseline =
        !settings->range_count || mere_space_holds(&search->space, t->start_values);
    return check_overlap(t);
}

// ---- A stage's trials get the same warm-up and kind of validation: what the extremes need.

typedef struct {
    size_t warmup, features;  // at the first stage
    bool by_running, no_holdout;
} needs;

static mere_status allow_for(mere_tuner *t, const mere_point *point, needs *n) {
    mere_model *model = NULL;
    const size_t stage = MERE_TRIAL_STAGES - t->search.stages;
    const mere_status status = mere_model_new(mere_tuner_describe(t, point, stage), &model);
    if (status == MERE_OK) {
        n->warmup =
            mere_tunes_sequences(t) ? 0 : mere_max(n->warmup, mere_job_warmup_for(&t->job, model));
        n->features = mere_max(n->features, model->features);
        n->by_running |= mere_needs_running(model);
        n->no_holdout |= !model->readout || !mere_suits_holdout(model);
        t->in_order |= model->in_order;
    }
    mere_model_free(model);
    return status;
}

// Any point may be the best, and is then fitted at full size.
static mere_status check_size(const mere_tuner *t, const mere_point *point) {
    const size_t rows = mere_job_rows_to_fit(&t->job);
    mere_spec *network = mere_tuner_describe(t, point, MERE_LAST_STAGE);
    const mere_status status = mere_fit_check(network, rows);
    mere_spec_free(network);
    return status;
}

static mere_status allow_for_extremes(mere_tuner *t, needs *n) {
    mere_point extremes[3] = {{.is_baseline = true}};
    for (size_t k = 0; k < t->search.space.count; k++) {
        extremes[1].values[k] = t->search.space.ranges[k].low;
        extremes[2].values[k] = t->search.space.ranges[k].high;
    }
    // a structure that cannot be built at another size is tried at its own alone
    t->search.stages = MERE_TRIAL_STAGES;
    const mere_status scaled = allow_for(t, &extremes[0], n);
    MERE_TRY(only_memory(scaled));
    t->search.stages = scaled == MERE_OK ? MERE_TRIAL_STAGES : 1;
    MERE_TRY(only_memory(check_size(t, &extremes[2])));
    for (size_t k = t->search.stages > 1; k < MERE_LENGTH(extremes); k++) {
        // a corner that cannot be built is only a failed trial
        MERE_TRY(only_memory(allow_for(t, &extremes[k], n)));
    }
    return MERE_OK;
}

// A few rows for each feature rank settings as all rows would. Where rows are scarce, a refit for
// each fold costs little and is the better guide.
static size_t rows_to_fit(const mere_tuner *t, const needs *n, size_t stage) {
    enum { FEW_ROWS = 1500 };
    const mere_rows *training = &t->job.split.training;
    const mere_targets scored =
        mere_targets_choose(training->series, training->count, t->job.data->targets);
    const size_t complete = mere_targets_complete(&scored, training->series, training->count);
    const size_t rows =
        mere_min(complete - mere_min(complete, n->warmup * training->count), stages[stage].rows);
    const double growth =
        stages[stage].neurons / stages[MERE_TRIAL_STAGES - t->search.stages].neurons;
    const double features = growth * (double)n->features;
    return (double)rows < fmax(2 * features, FEW_ROWS)
               ? 0
               : (size_t)fmax(3 * features + 250, stage == MERE_LAST_STAGE ? (double)rows / 5 : 0);
}

mere_status mere_tuner_prepare(mere_tuner *t) {
    const bool valid_time = t->settings.goal == MERE_GOAL_VALID_TIME;
    if (valid_time && !mere_job_loops(&t->job)) {
        return mere_fail(MERE_EINVAL, "valid time needs a closed loop: the inputs must be the "
                                      "targets, and the horizon 1");
    }
    MERE_TRY(find_start(t));
    t->found.backtests = mere_describes_predictors(t->start);
    if (t->found.backtests && valid_time) {
        return mere_fail(MERE_EINVAL, "valid time is a score for a network, not for predictors");
    }
    MERE_TRY(find_ranges(t));
    needs n = {0};
    MERE_TRY(allow_for_extremes(t, &n));
    for (size_t stage = 0; stage < MERE_TRIAL_STAGES; stage++) {
        const size_t fitted =
            valid_time || mere_tunes_sequences(t) || t->found.backtests || n.no_holdout
                ? 0
                : rows_to_fit(t, &n, stage);
        t->patterns[stage] =
            (mere_trial_request){.rows = stages[stage].rows,
                                 .warmup = n.warmup,
                                 .fitted_rows = fitted,
                                 .by_running = valid_time || (n.by_running && fitted == 0),
                                 .tries_loop = t->automatic && mere_job_loops(&t->job) &&
                                               !valid_time && !t->found.backtests};
    }
    return MERE_OK;
}
