// Runs a model over a subset's runs.
#include "evaluate/tally.h"
#include "finetune/split.h"
#include "model/stream.h"

#include <string.h>

enum { BATCH_ROWS = 512 };

typedef struct {
    const mere_subset *subset;
    size_t width;
    double *out;
} collector;

static int compare_rows(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static mere_status take_scored(void *context, const mere_row *rows, size_t count) {
    const collector *c = context;
    const size_t *scored = c->subset->rows;
    for (const mere_row *r = rows; r < rows + count; r++) {
        const mere_segment *run = &c->subset->runs.items[r->series];
        const size_t row = run->start + r->row;
        const size_t *found =
            bsearch(&row, scored + run->first, run->stop - run->first, sizeof row, compare_rows);
        if (found) {
            memcpy(c->out + (found - scored) * c->width, r->values, c->width * sizeof *c->out);
        }
    }
    return MERE_OK;
}

static void overwrite_later(void *context) {
    (void)context;
}

static mere_status collect(const mere_subset *subset, const mere_model *model, bool features,
                           double *out) {
    mere_series *runs = mere_alloc(subset->runs.count, sizeof *runs);
    if (!runs) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < subset->runs.count; i++) {
        runs[i] = mere_segment_series(subset, &subset->runs.items[i], model->inputs);
    }
    collector c = {subset, features ? model->features : model->outputs, out};
    const mere_stream stream = {.series = runs,
                                .count = subset->runs.count,
                                .features = features,
                                .training = features && model->feedback,
                                .consumer = {take_scored, overwrite_later, &c, BATCH_ROWS}};
    const mere_status status = mere_stream_run(model, &stream);
    free(runs);
    return status;
}

mere_status mere_subset_features(const mere_subset *subset, const mere_model *model, double *out) {
    return collect(subset, model, true, out);
}

// The caller frees *predicted, even after a failure.
static mere_status predict(const mere_holdout *holdout, const mere_subset *subset,
                           const mere_model *model, double **predicted) {
    const size_t outputs = model->outputs;
    double *values = *predicted = mere_alloc(subset->count * outputs, sizeof *values);
    MERE_TRY(values ? collect(subset, model, false, values) : MERE_ENOMEM);
    for (double *row = values; row < values + subset->count * outputs; row += outputs) {
        for (size_t m = 0; m < outputs; m++) {
            row[m] = (row[m] - holdout->scaling[m]) / holdout->scaling[outputs + m];
        }
    }
    return MERE_OK;
}

mere_status mere_holdout_complete(mere_holdout *holdout, const mere_model *teacher) {
    mere_subset *subset = &holdout->training;
    double *predicted = NULL;
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < subset->count * subset->outputs; i++) {
        if (isnan(subset->targets[i])) {
            status = predicted ? MERE_OK : predict(holdout, subset, teacher, &predicted);
            subset->targets[i] = status == MERE_OK ? predicted[i] : NAN;
        }
    }
    if (predicted && status == MERE_OK) {
        status = mere_holdout_standardise(holdout);
    }
    free(predicted);
    return status;
}

double mere_subset_error(const mere_subset *subset, const double *predicted) {
    const double error = mere_error_of(mere_predictions_score(
        (mere_predictions){subset->count, subset->outputs, subset->targets, predicted}));
    return isfinite(error) ? error : INFINITY;
}

mere_status mere_validate(const mere_holdout *holdout, const mere_model *model, double *error) {
    double *predicted = NULL;
    const mere_status status = predict(holdout, &holdout->validation, model, &predicted);
    *error = status == MERE_OK ? mere_subset_error(&holdout->validation, predicted) : INFINITY;
    free(predicted);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
