#include "data/data.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

// The place of the first infinite value, or `count`.
static size_t find_infinite(const double *values, size_t count) {
    size_t k = values ? 0 : count;
    while (k < count && !isinf(values[k])) {
        k++;
    }
    return k;
}

static mere_status check_finite(const double *values, size_t rows, size_t width, const char *what,
                                size_t series) {
    const size_t k = find_infinite(values, rows * width);
    return k == rows * width
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "%s row %zu of series %zu, column %zu, is infinite", what,
                           k / width, series, k % width);
}

static mere_status check_sequences(const mere_data *data) {
    for (size_t s = 0; s < data->count; s++) {
        const mere_series *series = &data->series[s];
        if (mere_sequence(data, s).rows == 0) {
            return mere_fail(MERE_EINVAL, "sequence %zu is empty", s);
        }
        const size_t k = find_infinite(series->inputs, series->rows * data->inputs);
        if (k < series->rows * data->inputs) {
            return mere_fail(MERE_EINVAL, "step %zu of sequence %zu, channel %zu, is infinite",
                             k / data->inputs, s, k % data->inputs);
        }
    }
    return MERE_OK;
}

static mere_status check_rows(const mere_data *data) {
    if (data->known > data->inputs) {
        return mere_fail(MERE_EINVAL, "%zu inputs are known ahead, but there are only %zu",
                         data->known, data->inputs);
    }
    for (size_t s = 0; s < data->count; s++) {
        const mere_series *series = &data->series[s];
        if (series->rows > 0 && !series->inputs) {
            return mere_fail(MERE_EINVAL, "series %zu has no inputs", s);
        }
        if (series->rows > 0 && !series->targets && data->inputs != data->targets) {
            return mere_fail(MERE_EINVAL, "series %zu has no targets", s);
        }
        MERE_TRY(check_finite(series->inputs, series->rows, data->inputs, "input", s));
        MERE_TRY(check_finite(series->targets, series->rows, data->targets, "target", s));
    }
    return MERE_OK;
}

static mere_status check_weights(const mere_data *data) {
    double total = 0;
    for (size_t s = 0; data->weights && s < data->count; s++) {
        total += data->weights[s];
        if (!(data->weights[s] >= 0 && total < 1e100)) {
            return mere_fail(MERE_EINVAL,
                             "sequence %zu has a weight of %g: each must be 0 or more, and their "
                             "sum below 1e100",
                             s, data->weights[s]);
        }
    }
    return data->weights && total < 1e-100
               ? mere_fail(MERE_EINVAL, "the weights of all sequences are zero")
               : MERE_OK;
}

static mere_status check_answers(const mere_data *data) {
    MERE_TRY(check_sequences(data));
    MERE_TRY(check_weights(data));
    if (data->labels && data->values && data->targets > 0) {
        return mere_fail(MERE_EINVAL, "the sequences need either labels or values, not both");
    }
    for (size_t s = 0; data->labels && s < data->count; s++) {
        if (!data->labels[s] || !data->labels[s][strspn(data->labels[s], " \t")]) {
            return mere_fail(MERE_EINVAL, "sequence %zu has no label", s);
        }
    }
    for (size_t k = 0; !data->labels && k < data->count * data->targets; k++) {
        if (isinf(data->values[k])) {
            return mere_fail(MERE_EINVAL, "a target of sequence %zu is infinite",
                             k / data->targets);
        }
    }
    return MERE_OK;
}

mere_status mere_data_check(const mere_data *data) {
    if (!data || !data->series || data->count == 0 || data->inputs == 0 ||
        (data->targets == 0 && !data->labels)) {
        return mere_fail(MERE_EINVAL, "the data needs a series, an input column, and a target "
                                      "column or labels");
    }
    return mere_has_answers(data) ? check_answers(data) : check_rows(data);
}

static mere_status check_for_sequences(const mere_model *model, const mere_data *data,
                                       bool answers) {
    const char *const *classes = mere_model_task(model)->classes;
    size_t count = 0;
    while (classes && classes[count]) {
        count++;
    }
    if (classes && count != model->outputs) {
        return mere_fail(MERE_EINVAL, "the model has %zu classes for %zu outputs", count,
                         model->outputs);
    }
    if (data->sample_rate != 0 && data->sample_rate != mere_sample_rate(model)) {
        return mere_fail(MERE_EINVAL, "the sound has %g samples a second, but the model takes %g",
                         data->sample_rate, mere_sample_rate(model));
    }
    if (data->inputs != model->inputs) {
        return mere_fail(MERE_EINVAL, "the model takes %zu channel%s, but the sequences have %zu",
                         model->inputs, model->inputs == 1 ? "" : "s", data->inputs);
    }
    if (!answers) {
        return check_sequences(data);
    }
    if (classes && !data->labels) {
        return mere_fail(MERE_EINVAL, "a classifier needs labels%s",
                         data->values ? ", not values" : ", one for each whole sequence");
    }
    if (!classes && (data->labels || !data->values || data->targets != model->outputs)) {
        return mere_fail(MERE_EINVAL, "the model needs %zu value%s for each sequence",
                         model->outputs, model->outputs == 1 ? "" : "s");
    }
    return mere_data_check(data);
}

mere_status mere_data_check_for(const mere_model *model, const mere_data *data, bool targets) {
    if (!model || !data || !data->series || data->count == 0) {
        return mere_fail(MERE_EINVAL, "the model is NULL, or the data has no series");
    }
    if (mere_takes_sequences(model)) {
        return check_for_sequences(model, data, targets);
    }
    if (mere_has_answers(data)) {
        return mere_fail(MERE_EINVAL, "the model was not fitted to whole sequences");
    }
    if (data->inputs != model->inputs) {
        return mere_fail(MERE_EINVAL, "the model takes %zu input columns, but the data has %zu",
                         model->inputs, data->inputs);
    }
    if (targets && data->targets != model->outputs) {
        return mere_fail(MERE_EINVAL, "the model has %zu outputs, but the data has %zu targets",
                         model->outputs, data->targets);
    }
    return targets ? mere_data_check(data) : MERE_OK;
}

mere_status mere_check_test_fraction(double fraction) {
    return fraction >= 0 && fraction < 1
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the test fraction must be 0 or more and below 1, not %g",
                           fraction);
}

// Equal values must hash alike, but NaN and zero each have several bit patterns.
uint64_t mere_hash_values(const double *values, size_t count, uint64_t hash) {
    double plain[512];
    for (size_t done = 0; done < count; done += MERE_LENGTH(plain)) {
        const size_t length = mere_min(count - done, MERE_LENGTH(plain));
        for (size_t k = 0; k < length; k++) {
            plain[k] = isnan(values[done + k]) ? INFINITY : values[done + k] + 0.0;
        }
        hash = XXH3_64bits_withSeed(plain, length * sizeof *plain, hash);
    }
    return hash;
}

mere_checksum mere_data_checksum(const mere_data *data) {
    uint64_t hash = 0;
    for (size_t s = 0; s < data->count; s++) {
        const size_t rows =
            (mere_has_answers(data) ? mere_sequence(data, s) : data->series[s]).rows;
        hash = mere_hash_values(data->series[s].inputs, rows * data->inputs, hash);
        hash = data->labels ? XXH3_64bits_withSeed(data->labels[s], strlen(data->labels[s]), hash)
               : data->values
                   ? mere_hash_values(data->values + s * data->targets, data->targets, hash)
                   : mere_hash_values(mere_data_targets(data, s), rows * data->targets, hash);
    }
    mere_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, hash);
    return checksum;
}

bool mere_was_fitted_to(const mere_model *model, const mere_data *data) {
    const mere_task_options *task = mere_model_task(model);
    return task && task->checksum && strcmp(task->checksum, mere_data_checksum(data).text) == 0;
}
