#include "forecast/sample.h"

#include "readout/training.h"

#include <float.h>
#include <string.h>

enum {
    MOST_ROWS = 16000,
    LEAST_PIECE = 4000,     // rows of one series, so that long delays still have room
    LONGEST_PERIOD = 2100,  // a week of five-minute rows is 2016
};

// The end of a series, cut to hold `wanted` rows with targets.
static mere_series tail_of(const mere_targets *chosen, const mere_series *series, size_t inputs,
                           size_t wanted) {
    size_t end = series->rows;
    while (!mere_targets_known(chosen, series, end - 1)) {
        end--;
    }
    size_t first = end;
    for (size_t known = 0; first > 0 && known < wanted;) {
        known += mere_targets_known(chosen, series, --first);
    }
    return (mere_series){end - first, series->inputs + first * inputs,
                         series->targets + first * chosen->width};
}

// Takes the same share of each series, or of the series themselves where they are short.
static size_t take_tails(mere_sample *sample, const mere_job *job, const mere_targets *chosen,
                         size_t most_rows) {
    const mere_rows *rows = &job->split.training;
    const double share = fmin(
        (double)most_rows / (double)mere_targets_complete(chosen, rows->series, rows->count), 1);
    double allowed = 0;
    size_t total = 0;
    for (const mere_series *s = rows->series; s < rows->series + rows->count; s++) {
        const size_t known = mere_targets_complete(chosen, s, 1);
        allowed += share * (double)known;
        if (known > 0 && (double)sample->rows < allowed) {
            const size_t wanted = mere_max((size_t)(share * (double)known), LEAST_PIECE);
            mere_series *tail = &sample->series[sample->data.count++];
            *tail = tail_of(chosen, s, job->data->inputs, wanted);
            sample->rows += mere_min(wanted, known);
            total += tail->rows;
        }
    }
    return total;
}

static mere_status begin(mere_sample *sample, const mere_job *job) {
    *sample = (mere_sample){.series = mere_alloc(job->data->count, sizeof(mere_series)),
                            .job = {.data = &sample->data, .settings = job->settings}};
    sample->data = (mere_data){sample->series, 0, job->data->inputs, .targets = job->data->targets};
    return sample->series ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_sample_tails(mere_sample *sample, const mere_job *job, size_t most_rows) {
    const mere_targets chosen = mere_targets_choose(job->split.training.series,
                                                    job->split.training.count, job->data->targets);
    MERE_TRY(begin(sample, job));
    take_tails(sample, job, &chosen, most_rows);
    return MERE_OK;
}

mere_status mere_sample_init(mere_sample *sample, const mere_job *job) {
    const mere_targets chosen = mere_targets_choose(job->split.training.series,
                                                    job->split.training.count, job->data->targets);
    MERE_TRY(begin(sample, job));
    sample->data.targets = chosen.count;
    memcpy(sample->columns, chosen.columns, sizeof sample->columns);
    const size_t total = take_tails(sample, job, &chosen, MOST_ROWS);
    double *next = sample->targets = mere_alloc(total * chosen.count, sizeof *next);
    if (!next) {
        return MERE_ENOMEM;
    }
    for (mere_series *s = sample->series; s < sample->series + sample->data.count; s++) {
        const mere_series whole = *s;
        s->targets = next;
        for (size_t row = 0; row < whole.rows; row++) {
            const bool known = mere_targets_known(&chosen, &whole, row);
            for (size_t k = 0; k < chosen.count; k++) {
                *next++ = known ? whole.targets[row * chosen.width + chosen.columns[k]] : NAN;
            }
        }
    }
    return MERE_OK;
}

void mere_sample_release(mere_sample *sample) {
    free(sample->series);
    free(sample->targets);
}

// products[lag] = the sum of changes[t] changes[t + lag]; `changes` ends with `lags` zeros.
static void correlate(size_t rows, const float *changes, size_t lags, float *restrict products) {
    for (size_t t = 0; t < rows; t++) {
        for (size_t lag = 0; lag < lags; lag++) {
            products[lag] += changes[t] * changes[t + lag];
        }
    }
}

mere_status mere_sample_period(const mere_sample *sample, size_t shortest, size_t *period) {
    const mere_series *series = sample->series;
    for (size_t s = 1; s < sample->data.count; s++) {
        series = sample->series[s].rows > series->rows ? &sample->series[s] : series;
    }
    const size_t width = sample->data.targets;
    const size_t rows = mere_min(series->rows - 1, MOST_ROWS);
    const size_t lags = mere_min(rows / 3, LONGEST_PERIOD) + 1;
    const double *values = series->targets + (series->rows - 1 - rows) * width;
    float *changes = mere_alloc(rows + 2 * lags, sizeof *changes);
    if (!changes) {
        return MERE_ENOMEM;
    }
    double largest = DBL_MIN;
    for (size_t t = 0; t < rows; t++) {
        largest = fmax(largest, fabs(values[(t + 1) * width] - values[t * width]));
    }
    for (size_t t = 0; t < rows; t++) {
        const double change = (values[(t + 1) * width] - values[t * width]) / largest;
        // products of tiny changes would be subnormal, and slow
        changes[t] = fabs(change) > 1e-9 ? (float)change : 0;
    }
    float *products = changes + rows + lags;
    correlate(rows, changes, lags, products);
    double strongest = 5 * products[0] / sqrt((double)rows);
    *period = 0;
    for (size_t lag = shortest; lag < lags; lag++) {
        *period = products[lag] > strongest ? lag : *period;
        strongest = fmax(strongest, products[lag]);
    }
    free(changes);
    return MERE_OK;
}

mere_status mere_sample_validate(const mere_sample *sample, size_t warmup,
                                 const mere_progress *progress, mere_scored_recipe *candidate) {
    *candidate = (mere_scored_recipe){.recipe = candidate->recipe};
    mere_model *model = NULL;
    MERE_TRY(mere_job_build(&sample->job,
                            mere_recipe_network(&candidate->recipe, sample->data.inputs), &model));
    const mere_status status =
        mere_train(model, &(mere_training){.series = sample->series,
                                           .count = sample->data.count,
                                           .options = {.warmup = warmup, .progress = progress},
                                           .validation = candidate->folds,
                                           .sources = sample->columns});
    mere_model_free(model);
    for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
        candidate->error += status == MERE_OK ? candidate->folds[fold] : INFINITY;
    }
    // data that suits no recipe is refused, with the reason, by the final fit
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}
