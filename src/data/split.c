#include "data/split.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static mere_status check_finite(const double *values, size_t rows, size_t width, const char *what,
                                size_t series) {
    for (size_t k = 0; values && k < rows * width; k++) {
        if (isinf(values[k])) {
            return mere_fail(MERE_EINVAL, "%s row %zu of series %zu, column %zu, is infinite", what,
                             k / width, series, k % width);
        }
    }
    return MERE_OK;
}

mere_status mere_data_check(const mere_data *data) {
    if (!data || !data->series || data->count == 0 || data->inputs == 0 || data->targets == 0) {
        return mere_fail(MERE_EINVAL,
                         "the data needs a series, an input column and a target column");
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

mere_status mere_data_check_widths(const mere_model *model, const mere_data *data, bool targets) {
    if (model && mere_model_task(model) && mere_model_task(model)->sequences) {
        return mere_fail(MERE_EINVAL, "the model answers for whole sequences, not row by row");
    }
    if (!model || !data || !data->series || data->count == 0) {
        return mere_fail(MERE_EINVAL, "the model is NULL, or the data has no series");
    }
    if (data->inputs != model->inputs) {
        return mere_fail(MERE_EINVAL, "the model takes %zu input columns, but the data has %zu",
                         model->inputs, data->inputs);
    }
    if (targets && data->targets != model->outputs) {
        return mere_fail(MERE_EINVAL, "the model has %zu outputs, but the data has %zu targets",
                         model->outputs, data->targets);
    }
    return MERE_OK;
}

static size_t less(size_t count, size_t fewer) {
    return count > fewer ? count - fewer : 0;
}

// In doubles, (1 - 0.9) x 10 falls just short of 1.
static size_t rows_before(size_t rows, double fraction) {
    return mere_min((size_t)((1 - fraction) * (double)rows + 1e-6), rows);
}

mere_status mere_split_init(mere_split *split, const mere_data *data, size_t horizon,
                            double test_fraction) {
    const size_t count = data->count;
    mere_series *series = mere_alloc(count, 3 * sizeof *series);
    size_t *first = mere_alloc(count, 3 * sizeof *first);
    *split = (mere_split){.training = {series, first, count}, .horizon = horizon};
    if (!series || !first) {
        return MERE_ENOMEM;
    }
    split->early = (mere_rows){series + count, first, count};
    split->validation = (mere_rows){series, first + count, count};
    split->test = test_fraction > 0 ? (mere_rows){series + 2 * count, first + 2 * count, count}
                                    : split->training;
    split->scored = test_fraction > 0 ? MERE_SCORED_HELD_OUT : MERE_SCORED_FITTED;
    for (size_t s = 0; s < count; s++) {
        const size_t rows = data->series[s].rows;
        if (rows > horizon) {
            series[2 * count + s] =
                (mere_series){rows - horizon, data->series[s].inputs,
                              mere_data_targets(data, s) + horizon * data->targets};
        }
        series[s] = series[count + s] = series[2 * count + s];
        series[s].rows = first[2 * count + s] = less(rows_before(rows, test_fraction), horizon);
    }
    mere_split_set_warmup(split, 0);
    return MERE_OK;
}

void mere_split_set_warmup(mere_split *split, size_t warmup) {
    split->warmup = warmup;
    for (size_t s = 0; s < split->training.count; s++) {
        const size_t rows = split->training.series[s].rows;
        // other data that ends with the warm-up is better scored from its middle than not at all
        const bool halved = split->scored == MERE_SCORED_OTHER && rows < warmup + 2;
        const size_t first = mere_min(warmup, halved ? rows / 2 : rows);
        split->training.first[s] = first;
        split->early.series[s].rows = split->validation.first[s] = rows - (rows - first) / 5;
    }
}

void mere_split_release(mere_split *split) {
    free(split->training.series);
    free(split->training.first);
    *split = (mere_split){0};
}

mere_status mere_split_for(mere_split *split, const mere_model *model, const mere_data *data) {
    *split = (mere_split){0};
    MERE_TRY(mere_data_check_widths(model, data, true));
    MERE_TRY(mere_data_check(data));
    const mere_task_options *task = mere_model_task(model);
    const bool fitted =
        task && task->checksum && strcmp(task->checksum, mere_data_checksum(data).text) == 0;
    MERE_TRY(
        mere_split_init(split, data, task ? task->horizon : 0, fitted ? task->test_fraction : 0));
    split->scored = fitted ? split->scored : MERE_SCORED_OTHER;
    mere_split_set_warmup(split, task ? task->warmup : 0);
    return MERE_OK;
}

size_t mere_rows_total(const mere_rows *rows) {
    size_t total = 0;
    for (size_t s = 0; s < rows->count; s++) {
        total += rows->series[s].rows - rows->first[s];
    }
    return total;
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
        const size_t rows = data->series[s].rows;
        hash = mere_hash_values(data->series[s].inputs, rows * data->inputs, hash);
        hash = mere_hash_values(mere_data_targets(data, s), rows * data->targets, hash);
    }
    mere_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, hash);
    return checksum;
}
