#include "task/job.h"

#include "evaluate/score.h"
#include "model/missing.h"
#include "model/needs.h"
#include "readout/training.h"

#include <stdio.h>
#include <string.h>

static bool is_autoregressive(const mere_data *data) {
    bool same = data->inputs == data->targets;
    for (size_t s = 0; same && s < data->count; s++) {
        same = mere_same_values(data->series[s].inputs, mere_data_targets(data, s),
                                data->series[s].rows * data->inputs);
    }
    return same;
}

static mere_status check_names(const char *const *names, size_t columns, const char *what) {
    size_t count = 0;
    while (names && names[count]) {
        count++;
    }
    return !names || count == columns
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "there are %zu %s names for %zu columns", count, what,
                           columns);
}

static bool same_column(const mere_data *data, size_t input, size_t target) {
    bool same = true;
    for (size_t s = 0; same && s < data->count; s++) {
        for (size_t row = 0; same && row < data->series[s].rows; row++) {
            same = mere_same_values(data->series[s].inputs + row * data->inputs + input,
                                    mere_data_targets(data, s) + row * data->targets + target, 1);
        }
    }
    return same;
}

// At horizon 0 a model would only have to copy a target that is also an input.
static mere_status check_targets_apart(const mere_data *data, const mere_task_settings *settings) {
    const char *const *inputs = settings->input_names;
    const char *const *targets = settings->target_names;
    for (size_t t = 0; inputs && targets && t < data->targets && targets[t]; t++) {
        for (size_t i = 0; i < data->inputs && inputs[i]; i++) {
            if (strcmp(inputs[i], targets[t]) == 0 && same_column(data, i, t)) {
                return mere_fail(MERE_EINVAL,
                                 "at horizon 0, column %s cannot be both an input and a target",
                                 targets[t]);
            }
        }
    }
    return MERE_OK;
}

static mere_status check_settings(const mere_job *job) {
    const mere_task_settings *settings = job->settings;
    MERE_TRY(mere_check_test_fraction(settings->test_fraction));
    if (job->autoregressive && settings->horizon == 0) {
        return mere_fail(MERE_EINVAL, "at horizon 0 the inputs must differ from the targets, or "
                                      "there is nothing to learn");
    }
    if (settings->test) {
        MERE_TRY(mere_data_check(settings->test));
        if (settings->test->inputs != job->data->inputs ||
            settings->test->targets != job->data->targets) {
            return mere_fail(MERE_EINVAL, "the test data must have the same columns as the rest");
        }
    }
    MERE_TRY(check_names(settings->input_names, job->data->inputs, "input"));
    return check_names(settings->target_names, job->data->targets, "target");
}

static mere_status check_target(const mere_job *job, size_t column) {
    const mere_rows *rows = &job->split.training;
    for (size_t s = 0; s < rows->count; s++) {
        for (size_t row = rows->first[s]; row < rows->series[s].rows; row++) {
            if (!isnan(rows->series[s].targets[row * job->data->targets + column])) {
                return MERE_OK;
            }
        }
    }
    const char *const *names = job->settings->target_names;
    return names ? mere_fail(MERE_EINVAL, "target \"%s\" has no value in the training rows",
                             names[column])
                 : mere_fail(MERE_EINVAL, "target column %zu has no value in the training rows",
                             column);
}

static mere_status check_targets(const mere_job *job) {
    for (size_t column = 0; column < job->data->targets; column++) {
        MERE_TRY(check_target(job, column));
    }
    return MERE_OK;
}

static double held_out(const mere_task_settings *settings) {
    return settings->test ? 0 : settings->test_fraction;
}

static mere_status check_size(const mere_job *job) {
    const mere_spec *description = job->settings->description;
    const size_t neurons = job->settings->neurons;
    const size_t rows = mere_job_rows_to_fit(job);
    if (description && neurons) {
        return mere_fail(MERE_EINVAL,
                         "a description states its own neurons: give one or the other");
    }
    if (!neurons) {
        return description ? mere_fit_check(description, rows) : MERE_OK;
    }
    mere_spec *plain = mere_network(mere_list(mere_esn(neurons), mere_spec_new("ridge")));
    const mere_status status = mere_fit_check(plain, rows);
    mere_spec_free(plain);
    return status;
}

size_t mere_job_rows_to_fit(const mere_job *job) {
    const mere_rows *rows = &job->split.training;
    size_t count = job->examples.training;
    for (size_t s = 0; s < rows->count; s++) {
        for (size_t row = rows->first[s]; row < rows->series[s].rows; row++) {
            count += !isnan(rows->series[s].targets[row * job->data->targets]);
        }
    }
    return count;
}

mere_status mere_job_init(mere_job *job, const mere_data *data,
                          const mere_task_settings *settings) {
    *job = (mere_job){.settings = settings};
    MERE_TRY(mere_unmark(mere_mark_of(settings->missing), &data, &job->unmarked));
    job->data = data;
    MERE_TRY(mere_data_check(data));
    job->autoregressive = !mere_has_answers(data) && is_autoregressive(data);
    MERE_TRY(check_settings(job));
    if (mere_has_answers(data)) {
        MERE_TRY(mere_examples_init(&job->examples, data, held_out(settings)));
        return check_size(job);
    }
    MERE_TRY(settings->horizon == 0 ? check_targets_apart(data, settings) : MERE_OK);
    MERE_TRY(mere_split_init(&job->split, data, settings->horizon, held_out(settings)));
    const size_t least = 3;
    size_t given = 0;
    for (size_t s = 0; s < data->count; s++) {
        given += data->series[s].rows;
    }
    const size_t rows = mere_rows_total(&job->split.training);
    if (rows < least) {
        return mere_fail(MERE_EINVAL,
                         "too few rows: of %zu, a horizon of %zu and a test fraction of %g leave "
                         "%zu to fit, and %zu are needed",
                         given, settings->horizon, held_out(settings), rows, least);
    }
    MERE_TRY(check_targets(job));
    return check_size(job);
}

void mere_job_release(mere_job *job) {
    mere_split_release(&job->split);
    mere_examples_release(&job->examples);
    free(job->unmarked);
}

static mere_status set_width(mere_spec *network, const char *name, size_t stated, size_t columns) {
    if (mere_spec_has(network, name) && stated != columns) {
        return mere_fail(MERE_EINVAL, "the description has %zu %s, but the data has %zu", stated,
                         name, columns);
    }
    return mere_spec_set_count(network, name, columns);
}

static mere_status complete(const mere_job *job, mere_spec *network) {
    MERE_TRY(mere_spec_check(network));
    if (network->kind != &mere_network_kind) {
        return MERE_OK;  // building says what is wrong with it
    }
    const mere_network_options *given = network->options;
    MERE_TRY(set_width(network, "inputs", given->inputs, job->data->inputs));
    MERE_TRY(set_width(network, "outputs", given->outputs,
                       job->data->labels ? job->examples.outputs : job->data->targets));
    if (!mere_spec_has(network, "standardise")) {
        MERE_TRY(mere_spec_set_flag(network, "standardise", true));
    }
    const mere_task_settings *settings = job->settings;
    if (settings->has_seed || !mere_spec_has(network, "seed")) {
        if (settings->seed != given->seed) {
            mere_spec_forget(network);
        }
        MERE_TRY(mere_spec_set_count(network, "seed", settings->seed));
    }
    return MERE_OK;
}

mere_status mere_job_build(const mere_job *job, mere_spec *network, mere_model **model) {
    *model = NULL;
    mere_status status = complete(job, network);
    if (status != MERE_OK) {
        mere_spec_free(network);
        return status;
    }
    return mere_model_build(network, job->settings->progress, model);
}

// Longer series count for more, as they do in the fit.
size_t mere_job_length(const mere_job *job) {
    const mere_rows *rows = &job->split.training;
    double total = 0;
    double squares = 0;
    for (size_t s = 0; s < rows->count; s++) {
        total += (double)rows->series[s].rows;
        squares += (double)rows->series[s].rows * (double)rows->series[s].rows;
    }
    return (size_t)lround(squares / total);
}

size_t mere_job_warmup(const mere_job *job, size_t reach) {
    const size_t length = mere_job_length(job);
    const size_t to_forget_rest = mere_min(100, length / 10);
    return mere_max(to_forget_rest, mere_min(reach, length / 2));
}

size_t mere_job_warmup_for(const mere_job *job, const mere_model *model) {
    return mere_job_warmup(job, mere_least_needs(model->spec, model->inputs).lags);
}

static mere_status fit(mere_job *job, mere_model *model) {
    mere_split_set_warmup(&job->split, mere_job_warmup_for(job, model));
    MERE_TRY(check_targets(job));
    return mere_train(model, &(mere_training){.series = job->split.training.series,
                                              .count = job->split.training.count,
                                              .options = {.warmup = job->split.warmup,
                                                          .progress = job->settings->progress}});
}

mere_status mere_job_fit(mere_job *job, mere_spec *network, mere_model **model) {
    MERE_TRY(mere_job_build(job, network, model));
    const mere_status status = fit(job, *model);
    if (status != MERE_OK) {
        mere_model_free(*model);
        *model = NULL;
    }
    return status;
}

// Export weighs rounding against this when it has no data, for which a rough figure is enough.
static double fitted_nrmse(const mere_job *job, const mere_model *model) {
    enum { ENOUGH_ROWS = 1000 };
    mere_series start = job->split.training.series[0];
    start.rows = mere_min(start.rows, job->split.warmup + ENOUGH_ROWS);
    mere_score score;
    const mere_status status =
        mere_rows_score(model, &(mere_rows){&start, job->split.training.first, 1}, NULL, &score);
    return status == MERE_OK && isfinite(score.nrmse) ? score.nrmse : 0;
}

mere_status mere_job_record(const mere_job *job, const char *chosen, mere_model *model) {
    const mere_task_settings *settings = job->settings;
    const mere_checksum checksum = mere_data_checksum(job->data);
    const mere_task_options task = {.written = "",
                                    .input_names = settings->input_names,
                                    .target_names = settings->target_names,
                                    .id_names = settings->id_names,
                                    .known_names = settings->known_names,
                                    .time_name = settings->time_name,
                                    .missing = settings->missing,
                                    .horizon = settings->horizon,
                                    .warmup = job->split.warmup,
                                    .test_fraction = held_out(settings),
                                    .autoregressive = job->autoregressive,
                                    .checksum = checksum.text,
                                    .chosen = chosen,
                                    .fitted_nrmse = fitted_nrmse(job, model)};
    return mere_spec_set_spec(model->spec, "task",
                              mere_spec_from_options("task", &task, sizeof task));
}
