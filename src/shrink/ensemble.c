#include "shrink/ensemble.h"

#include "evaluate/score.h"
#include "forecast/forecaster.h"
#include "shrink/problem.h"

#include <stdio.h>

typedef struct {
    const mere_model *original;
    mere_shrink_options options;
    mere_task_settings settings;  // as the original was fitted
    mere_job job;
    mere_split split;
} resizing;

// Without neurons, the shared readout sees only its lags. After a failure the spec carries it.
static mere_spec *resized(const resizing *r, size_t neurons) {
    mere_model *copy = NULL;
    mere_status status = mere_model_copy(r->original, &copy);
    if (status != MERE_OK) {
        return mere_spec_failed(NULL, status);
    }
    const mere_layer *direct = mere_predictor_find(copy->body, MERE_DIRECT);
    if (direct && neurons < mere_model_about(copy).neurons) {
        status = neurons ? mere_set_reservoir(direct->spec, neurons)
                         : mere_spec_unset(direct->spec, "layer");
    }
    status = status == MERE_OK && direct ? mere_spec_unset(direct->spec, "weights") : status;
    status = status == MERE_OK ? mere_spec_unset(copy->spec, "task") : status;
    mere_spec *network =
        status == MERE_OK ? mere_spec_copy(copy->spec) : mere_spec_failed(NULL, status);
    mere_model_free(copy);
    return network;
}

static mere_status backtest(const resizing *r, size_t neurons, double *error) {
    mere_panel panel;
    mere_paths paths = {0};
    mere_model *model = NULL;
    mere_status status = mere_panel_init(&panel, &r->job, MERE_PANEL_ROWS);
    status = status == MERE_OK ? mere_job_build(&r->job, resized(r, neurons), &model) : status;
    if (status == MERE_OK) {
        mere_cut_for(model, r->settings.steps, &panel);
        status = mere_train_predictors(&panel, model, &paths);
    }
    *error = status == MERE_OK ? exp(mere_paths_loss(&paths)) : NAN;
    mere_paths_release(&paths);
    mere_model_free(model);
    mere_panel_release(&panel);
    return status;
}

static mere_status describe(const resizing *r, const mere_model *model, double error,
                            mere_shrink_entry *entry) {
    const mere_model_info info = mere_model_about(model);
    *entry = (mere_shrink_entry){info.neurons, info.multiply_adds, info.bytes,
                                 error,        MERE_NO_SCORE,      NAN};
    return mere_rows_score_any(model, &r->split.test, r->options.progress, &entry->test);
}

// Tries no neurons at all, and then doubles from an eighth. *neurons receives the last size tried.
static mere_status search(const resizing *r, size_t *neurons, double *error,
                          mere_shrink_report *report) {
    const size_t all = report->original.neurons;
    const double limit = (1 + r->options.tolerance) * report->original.validation;
    report->outcome = MERE_SHRINK_NO_SIZE;
    for (size_t size = r->options.neurons; size < all && report->outcome == MERE_SHRINK_NO_SIZE;
         size = size ? 2 * size : mere_divide_up(all, 8)) {
        MERE_TRY(backtest(r, *neurons = size, error));
        report->points[report->point_count].neurons = size;
        report->points[report->point_count].shrunk = *error;
        report->points[report->point_count++].fresh = *error;
        report->outcome = !(*error > limit)    ? MERE_SHRUNK
                          : r->options.neurons ? MERE_SHRUNK_WORSE
                                               : MERE_SHRINK_NO_SIZE;
    }
    report->attempts = report->point_count;
    return MERE_OK;
}

static mere_status refit(const resizing *r, size_t neurons, mere_model **small) {
    mere_task_settings settings = r->settings;
    mere_spec *network = resized(r, neurons);
    settings.description = network;
    mere_status status = mere_spec_check(network);
    status = status == MERE_OK ? mere_task_fit(r->job.data, &settings, small, NULL) : status;
    mere_spec_free(network);
    char *line = NULL;
    status = status == MERE_OK ? mere_describe_predictors(*small, &line) : status;
    if (status == MERE_OK) {
        status = mere_spec_set_text(((const mere_network_options *)(*small)->spec->options)->task,
                                    "chosen", line);
    }
    free(line);
    return status;
}

static mere_status shrink(const resizing *r, mere_model **small, mere_shrink_report *report) {
    const size_t all = mere_model_about(r->original).neurons;
    if (all > 0 && r->options.neurons >= all) {
        return mere_fail(MERE_EINVAL, "the model has %zu neurons, so it cannot be shrunk to %zu",
                         all, r->options.neurons);
    }
    report->first_row = r->split.test.first[0] + r->split.horizon;
    size_t neurons = all;
    double error = NAN;
    MERE_TRY(backtest(r, all, &error));
    MERE_TRY(describe(r, r->original, error, &report->original));
    report->shrunk = report->original;
    MERE_TRY(search(r, &neurons, &error, report));
    if (report->outcome == MERE_SHRINK_NO_SIZE) {
        report->outcome = all ? MERE_SHRINK_NO_SIZE : MERE_SHRINK_NO_NEURONS;
        snprintf(report->summary, sizeof report->summary, "%s, so the model is unchanged.",
                 all ? "No smaller model came within the tolerance"
                     : "The model has no neurons to remove");
        return mere_model_copy(r->original, small);
    }
    report->worse = report->outcome == MERE_SHRUNK_WORSE;
    snprintf(report->summary, sizeof report->summary,
             "Shrunk the ensemble's reservoir from %zu neurons to %zu%s its backtest error is %.3g "
             "times the original's.",
             all, neurons, report->worse ? ", but it is worse:" : ":",
             error / report->original.validation);
    MERE_TRY(refit(r, neurons, small));
    return describe(r, *small, error, &report->shrunk);
}

mere_status mere_shrink_ensemble(const mere_model *model, const mere_data *data,
                                 const mere_shrink_options *options, mere_model **small,
                                 mere_shrink_report *report) {
    const mere_task_options *task = mere_model_task(model);
    resizing r = {model,
                  .options = options ? *options : (mere_shrink_options){MERE_SHRINK_DEFAULTS}};
    MERE_TRY(mere_check_tolerance(r.options.tolerance));
    mere_status status = mere_split_for(&r.split, model, data);
    r.settings = (mere_task_settings){
        .horizon = 1,
        .test_fraction = r.split.scored == MERE_SCORED_HELD_OUT ? task->test_fraction : 0,
        .steps = task->leads,
        .input_names = task->input_names,
        .target_names = task->target_names,
        .missing = task->missing,
        .progress = r.options.progress};
    status = status == MERE_OK ? mere_job_init(&r.job, data, &r.settings) : status;
    mere_shrink_report made = {
        .fresh = {.validation = NAN, .test = MERE_NO_SCORE, .firing_rate = NAN},
        .forgets = true,
        .scored = r.split.scored};
    status = status == MERE_OK ? shrink(&r, small, &made) : status;
    if (status == MERE_OK && !r.options.force &&
        (made.worse || made.outcome == MERE_SHRINK_NO_SIZE)) {
        status = mere_fail_worse(made.summary);
    }
    if ((status == MERE_OK || status == MERE_EWORSE) && report) {
        *report = made;
    }
    if (status != MERE_OK) {
        mere_model_free(*small);
        *small = NULL;
    }
    mere_job_release(&r.job);
    mere_split_release(&r.split);
    return status;
}
