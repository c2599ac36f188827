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
                                .last_only = subset->runs.count == subset->count,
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

// Standardises them unless `scaling` is NULL. The caller frees *predicted, even after a failure.
static mere_status predict(const mere_subset *subset, const mere_model *model,
                           const double *scaling, double **predicted) {
    const size_t outputs = model->outputs;
    double *values = *predicted = mere_alloc(subset->count * outputs, sizeof *values);
    MERE_TRY(values ? collect(subset, model, false, values) : MERE_ENOMEM);
    for (double *row = values; scaling && row < values + subset->count * outputs; row += outputs) {
        for (size_t m = 0; m < outputs; m++) {
            row[m] = (row[m] - scaling[m]) / scaling[outputs + m];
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
            status = predicted ? MERE_OK : predict(subset, teacher, holdout->scaling, &predicted);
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

// Of standardised indicators, only the true class's is positive.
static double cross_entropy(const mere_subset *subset, const double *class_weights,
                            double sharpness, double *outputs) {
    double sum = 0;
    double total = 0;
    for (size_t i = 0; i < subset->count; i++, outputs += subset->outputs) {
        const double *targets = subset->targets + i * subset->outputs;
        const size_t truth = mere_greatest(targets, subset->outputs);
        const double weight = targets[truth] > 0 ? class_weights[truth] : 0;
        const double logit = sharpness * outputs[truth];
        sum += weight * (mere_softmax(outputs, subset->outputs, sharpness) - logit);
        total += weight;
    }
    return total > 0 ? sum / total : 0;
}

mere_status mere_validate(const mere_holdout *holdout, const mere_model *model,
                          const double *class_weights, double *error) {
    const mere_subset *subset = &holdout->validation;
    double *predicted = NULL;
    const mere_status status =
        predict(subset, model, class_weights ? NULL : holdout->scaling, &predicted);
    *error = status != MERE_OK ? INFINITY
             : class_weights   ? cross_entropy(subset, class_weights,
                                               mere_model_task(model)->sharpness, predicted)
                               : mere_subset_error(subset, predicted);
    free(predicted);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_validate_absolute(const mere_holdout *holdout, const mere_model *model,
                                   double *error) {
    const mere_subset *subset = &holdout->validation;
    double *predicted = NULL;
    mere_status status = predict(subset, model, holdout->scaling, &predicted);
    const mere_predictions pooled = {subset->count * subset->outputs, 1, subset->targets,
                                     predicted};
    mere_tally_column *sums = status == MERE_OK ? mere_tally_columns(pooled, MERE_ABSOLUTE) : NULL;
    status = status == MERE_OK && !sums ? MERE_ENOMEM : status;
    *error =
        sums && isfinite(sums->loss) ? sums->loss / sums->count * mere_column_unit(sums) : INFINITY;
    free(sums);
    free(predicted);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
