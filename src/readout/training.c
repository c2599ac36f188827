#include "readout/training.h"

static mere_status check_series(const mere_model *model, const mere_training *training, size_t s) {
    const mere_series *series = &training->series[s];
    if (series->rows == 0) {
        return training->options.last_only
                   ? mere_fail(MERE_EINVAL, "series %zu is empty, so it has no last row", s)
                   : MERE_OK;
    }
    if (!series->inputs || !series->targets) {
        return mere_fail(MERE_EINVAL, "series %zu has no %s", s,
                         series->inputs ? "targets" : "inputs");
    }
    for (size_t row = mere_training_first(training, s); row < series->rows; row++) {
        const double *targets = mere_training_targets(training, model->outputs, s, row);
        for (size_t m = 0; m < model->outputs; m++) {
            if (isinf(targets[m])) {
                return mere_fail(MERE_EINVAL,
                                 "target row %zu of series %zu, column %zu, is infinite", row, s,
                                 m);
            }
        }
    }
    return MERE_OK;
}

mere_status mere_training_check(const mere_model *model, const mere_training *training) {
    if (!model || (training->count > 0 && !training->series)) {
        return mere_fail(MERE_EINVAL, "the model or the series are NULL");
    }
    if (!model->readout) {
        return mere_fail(MERE_EINVAL, "the model has no readout to fit: end it with one, such as "
                                      "ridge");
    }
    if (model->feedback && training->options.last_only) {
        return mere_fail(MERE_EINVAL, "a model with feedback needs a target for every row, not "
                                      "only for the last");
    }
    size_t longest = 0;
    for (size_t s = 0; s < training->count; s++) {
        MERE_TRY(check_series(model, training, s));
        longest = mere_max(longest, training->series[s].rows);
    }
    if (longest == 0) {
        return mere_fail(MERE_EINVAL, "there are no rows to fit");
    }
    if (longest <= training->options.warmup) {
        return mere_fail(MERE_EINVAL, "a warmup of %zu rows leaves none to fit: the %s has %zu",
                         training->options.warmup,
                         training->count > 1 ? "longest series" : "series", longest);
    }
    return MERE_OK;
}

mere_status mere_training_check_each(const mere_training *training) {
    const mere_fit_options *options = &training->options;
    const size_t warmup = options->last_only || options->skip_short ? 0 : options->warmup;
    for (size_t s = 0; training->series && training->count > 1 && s < training->count; s++) {
        const size_t rows = training->series[s].rows;
        if (rows > 0 && rows <= warmup) {
            return mere_fail(MERE_EINVAL,
                             "a warmup of %zu rows leaves none to fit: series %zu has %zu", warmup,
                             s, rows);
        }
    }
    return MERE_OK;
}

bool mere_training_loops(const mere_model *model, const mere_training *training) {
    bool loops = model->outputs <= model->inputs && !training->options.last_only;
    for (const mere_series *s = training->series; s < training->series + training->count; s++) {
        for (size_t row = 1; loops && row < s->rows; row++) {
            for (size_t m = 0; m < model->outputs; m++) {
                loops &= !islessgreater(s->targets[(row - 1) * model->outputs + m],
                                        s->inputs[row * model->inputs + m]);
            }
        }
    }
    return loops;
}

mere_status mere_training_finish(const mere_model *model, const mere_training *training) {
    if (!training->end) {
        return MERE_OK;
    }
    size_t s = training->count - 1;
    while (training->series[s].rows == 0) {
        s--;
    }
    double *last = mere_alloc(model->outputs, sizeof *last);
    if (!last) {
        return MERE_ENOMEM;
    }
    const size_t rows = training->series[s].rows;
    const size_t first = training->options.last_only ? rows - 1 : 0;
    for (size_t m = 0; m < model->outputs; m++) {
        last[m] = NAN;
        for (size_t row = rows; row > first && isnan(last[m]); row--) {
            last[m] = mere_training_targets(training, model->outputs, s, row - 1)[m];
        }
        // a series that goes on from a state keeps the target that was last known there
        if (isnan(last[m]) && !training->start) {
            last[m] = model->output_scaling ? model->output_scaling[m] : 0;
        }
    }
    const mere_status status = mere_state_set_output(model, training->end, last);
    free(last);
    return status;
}

mere_stream mere_training_stream(const mere_training *training) {
    return (mere_stream){.series = training->series,
                         .count = training->count,
                         .skip = training->options.last_only ? 0 : training->options.warmup,
                         .last_only = training->options.last_only,
                         .features = true,
                         .training = true,
                         .start = training->start,
                         .end = training->end,
                         .progress = training->options.progress,
                         .stage = "fitting"};
}

mere_status mere_refuse_empty_target(size_t output) {
    return mere_fail(MERE_EINVAL, "target column %zu is missing from every row to fit", output);
}

mere_status mere_forget_split(const mere_model *model) {
    mere_spec *task = ((const mere_network_options *)model->spec->options)->task;
    return mere_model_task(model) ? mere_spec_set_text(task, "checksum", "") : MERE_OK;
}
