#include "data/split.h"

#include "data/examples.h"
#include "data/folds.h"
#include "data/known.h"
#include "model/missing.h"

#include <string.h>

static size_t less(size_t count, size_t fewer) {
    return count > fewer ? count - fewer : 0;
}

// In doubles, (1 - 0.9) x 10 falls just short of 1.
static size_t rows_before(size_t rows, double fraction) {
    return mere_min((size_t)((1 - fraction) * (double)rows + 1e-6), rows);
}

// Makes room for `count` series in each part.
static mere_status make_room(mere_split *split, size_t count, size_t outputs) {
    mere_series *series = mere_alloc(count, 3 * sizeof *series);
    size_t *first = mere_alloc(count, 4 * sizeof *first);
    *split = (mere_split){.training = {series, first, count}, .outputs = outputs};
    if (!series || !first) {
        return MERE_ENOMEM;
    }
    split->early = (mere_rows){series + count, first + count, count};
    split->validation = (mere_rows){series, first + 2 * count, count};
    split->test = (mere_rows){series + 2 * count, first + 3 * count, count};
    return MERE_OK;
}

mere_status mere_split_init(mere_split *split, const mere_data *data, size_t horizon,
                            double test_fraction) {
    MERE_TRY(make_room(split, data->count, data->targets));
    split->horizon = horizon;
    for (size_t s = 0; s < data->count; s++) {
        const size_t rows = data->series[s].rows;
        if (rows > horizon) {
            split->test.series[s] =
                (mere_series){rows - horizon, data->series[s].inputs,
                              mere_data_targets(data, s) + horizon * data->targets};
        }
        split->training.series[s] = split->test.series[s];
        split->training.series[s].rows = split->test.first[s] =
            less(rows_before(rows, test_fraction), horizon);
    }
    split->test = test_fraction > 0 ? split->test : split->training;
    split->scored = test_fraction > 0 ? MERE_SCORED_HELD_OUT : MERE_SCORED_FITTED;
    mere_split_set_warmup(split, 0);
    return MERE_OK;
}

void mere_split_set_warmup(mere_split *split, size_t warmup) {
    const mere_rows *training = &split->training;
    split->warmup = warmup;
    mere_hold_out(
        (mere_target_rows){training->series, training->count, split->outputs, warmup, false}, 0.2,
        true, split->early.series);
    for (size_t s = 0; s < training->count; s++) {
        const size_t rows = training->series[s].rows;
        // other data that ends with the warm-up is better scored from its middle than not at all
        const bool halved = split->scored == MERE_SCORED_OTHER && rows < warmup + 2;
        training->first[s] = mere_min(warmup, halved ? rows / 2 : rows);
        split->early.first[s] = mere_min(training->first[s], split->early.series[s].rows);
        split->validation.first[s] = mere_max(training->first[s], split->early.series[s].rows);
    }
}

void mere_split_release(mere_split *split) {
    free(split->training.series);
    free(split->training.first);
    free(split->answers);
    free(split->unmarked);
    free(split->aligned);
    *split = (mere_split){0};
}

// ---- Whole sequences

// The sequences of one class share a block of targets, whose end each of them points into.
static size_t block_of(const mere_examples *examples, size_t s) {
    return examples->classes ? mere_example_class(examples, s) : s;
}

// Writes the examples with a target in every row. `ends` has a zero for each block.
static mere_status pad(const mere_examples *examples, size_t *ends, size_t blocks,
                       mere_split *split, mere_series *padded) {
    const size_t width = examples->outputs;
    for (size_t s = 0; s < examples->count; s++) {
        size_t *longest = &ends[block_of(examples, s)];
        *longest = mere_max(*longest, examples->series[s].rows);
    }
    for (size_t b = 1; b < blocks; b++) {
        ends[b] += ends[b - 1];
    }
    split->answers = mere_alloc(mere_times(ends[blocks - 1], width), sizeof(double));
    MERE_TRY(split->answers ? MERE_OK : MERE_ENOMEM);
    for (size_t k = 0; k < ends[blocks - 1] * width; k++) {
        split->answers[k] = NAN;
    }
    for (size_t s = 0; s < examples->count; s++) {
        const mere_series *one = &examples->series[s];
        double *end = split->answers + ends[block_of(examples, s)] * width;
        memcpy(end - width, one->targets, width * sizeof *end);
        padded[s] = (mere_series){one->rows, one->inputs, end - one->rows * width};
    }
    return MERE_OK;
}

static mere_status split_examples(mere_split *split, const mere_examples *examples) {
    MERE_TRY(make_room(split, examples->count, examples->outputs));
    const size_t blocks = examples->classes ? examples->outputs + 1 : examples->count;
    size_t *ends = mere_alloc(blocks, sizeof *ends);
    const mere_status status =
        ends ? pad(examples, ends, blocks, split, split->training.series) : MERE_ENOMEM;
    free(ends);
    MERE_TRY(status);
    const size_t first = mere_first_scored(examples);
    split->training.count = split->early.count = split->validation.count = examples->training;
    split->test.series = split->training.series + first;
    split->test.count = examples->count - first;
    for (size_t s = 0; s < split->test.count; s++) {
        split->test.first[s] = split->test.series[s].rows - 1;
    }
    mere_split_set_warmup(split, 0);
    split->scored = examples->scored;
    return MERE_OK;
}

static mere_status split_as_fitted(mere_split *split, const mere_model *model,
                                   const mere_data *data) {
    if (mere_takes_sequences(model)) {
        mere_examples examples;
        mere_status status = mere_examples_for(&examples, model, data);
        status = status == MERE_OK ? split_examples(split, &examples) : status;
        mere_examples_release(&examples);
        return status;
    }
    MERE_TRY(mere_data_check_for(model, data, true));
    const mere_task_options *task = mere_model_task(model);
    const bool fitted = mere_was_fitted_to(model, data);
    void *aligned = NULL;
    MERE_TRY(mere_align_known(model, &data, &aligned));
    const mere_status status = mere_split_init(split, data, task ? task->horizon : 0,
                                               task && fitted ? task->test_fraction : 0);
    split->aligned = aligned;
    MERE_TRY(status);
    split->scored = fitted ? split->scored : MERE_SCORED_OTHER;
    mere_split_set_warmup(split, task ? task->warmup : 0);
    return MERE_OK;
}

mere_status mere_split_for(mere_split *split, const mere_model *model, const mere_data *data) {
    *split = (mere_split){0};
    void *unmarked = NULL;
    MERE_TRY(model ? mere_unmark(mere_model_mark(model), &data, &unmarked) : MERE_OK);
    const mere_status status = split_as_fitted(split, model, data);
    split->unmarked = unmarked;
    return status;
}

size_t mere_rows_total(const mere_rows *rows) {
    size_t total = 0;
    for (size_t s = 0; s < rows->count; s++) {
        total += rows->series[s].rows - rows->first[s];
    }
    return total;
}
