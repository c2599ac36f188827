// Finds the mean and the deviation of each input and target, and the targets' range.
#include "layers/readouts/ridge.h"
#include "model/parts.h"
#include "readout/training.h"

#include <float.h>

typedef struct {
    double count, largest;
    double unit;  // 1 / largest, by which values are multiplied so that none overflows when squared
    double origin, sum, squares;
} column;

static void survey(column *columns, size_t width, size_t rows, const double *values) {
    for (size_t r = 0; r < rows; r++) {
        for (size_t j = 0; j < width; j++) {
            const double value = values[r * width + j];
            if (isfinite(value)) {
                column *c = &columns[j];
                c->origin = c->count == 0 ? value : c->origin;
                c->count++;
                c->largest = fabs(value) > c->largest ? fabs(value) : c->largest;
            }
        }
    }
}

static void add_up(column *columns, size_t width, size_t rows, const double *values) {
    for (size_t r = 0; r < rows; r++) {
        for (size_t j = 0; j < width; j++) {
            column *c = &columns[j];
            const double offset = values[r * width + j] * c->unit - c->origin * c->unit;
            if (isfinite(offset)) {
                c->sum += offset;
                c->squares += offset * offset;
            }
        }
    }
}

static void visit(const mere_training *training, bool targets, size_t width, column *columns,
                  void (*take)(column *, size_t, size_t, const double *)) {
    for (size_t s = 0; s < training->count; s++) {
        const mere_series *series = &training->series[s];
        const size_t first = targets ? mere_training_first(training, s) : 0;
        if (first < series->rows) {
            take(columns, width, series->rows - first,
                 targets ? mere_training_targets(training, width, s, first) : series->inputs);
        }
    }
}

static mere_matrix *measure(const mere_training *training, bool targets, size_t width) {
    column *columns = mere_alloc(width, sizeof *columns);
    mere_matrix *scaling = columns ? mere_matrix_dense(2, width) : NULL;
    if (!scaling) {
        free(columns);
        return NULL;
    }
    visit(training, targets, width, columns, survey);
    for (column *c = columns; c < columns + width; c++) {
        c->largest = c->largest >= DBL_MIN ? c->largest : 1;
        c->unit = 1 / c->largest;
    }
    visit(training, targets, width, columns, add_up);
    for (size_t j = 0; j < width; j++) {
        const column *c = &columns[j];
        const double mean = c->sum / fmax(c->count, 1);
        const double deviation = sqrt(fmax(c->squares / fmax(c->count, 1) - mean * mean, 0));
        scaling->values[j] = (c->origin * c->unit + mean) * c->largest;
        // a constant column keeps its own size as its unit, in case it changes later
        scaling->values[width + j] = (deviation > 8 * DBL_EPSILON ? deviation : 1) * c->largest;
    }
    free(columns);
    return scaling;
}

// Gives each of the first `count` columns the mean and the deviation of all that lie a multiple of
// `period` from it.
static void pool(mere_matrix *scaling, size_t count, size_t period) {
    double *means = scaling->values;
    double *deviations = means + scaling->cols;
    const double share = (double)period / (double)count;
    for (size_t first = 0; first < period; first++) {
        double mean = 0;
        double deviation = 0;
        for (size_t j = first; j < count; j += period) {
            mean += share * means[j];
        }
        for (size_t j = first; j < count; j += period) {
            deviation = hypot(deviation, sqrt(share) * hypot(deviations[j], means[j] - mean));
        }
        for (size_t j = first; j < count; j += period) {
            means[j] = mean;
            deviations[j] = deviation;
        }
    }
}

static mere_status standardise(mere_model *model, const mere_training *training) {
    if (!((const mere_network_options *)model->spec->options)->standardise) {
        return MERE_OK;
    }
    mere_matrix *inputs = measure(training, false, model->inputs);
    mere_matrix *outputs = inputs ? measure(training, true, model->outputs) : NULL;
    if (!outputs) {
        mere_matrix_free(inputs);
        return MERE_ENOMEM;
    }
    const size_t period = mere_scaling_period(model);
    if (period > 0) {
        pool(inputs, model->outputs, period);
        pool(outputs, model->outputs, period);
    }
    return mere_model_set_scaling(model, inputs, outputs);
}

static mere_status find_limits(const mere_model *model, const mere_training *training) {
    const size_t width = model->outputs;
    const double *scaling = model->output_scaling;
    mere_matrix *limits = mere_target_range(mere_training_rows(training, width));
    const double margin = ((const mere_ridge_options *)model->readout->options)->margin;
    for (size_t m = 0; limits && margin > 0 && m < width; m++) {
        const double low = limits->values[m];
        const double beyond = margin * fmax(limits->values[width + m] - low, 0);
        limits->values[m] = low >= 0 ? fmax(low - beyond, 0) : low - beyond;
        limits->values[width + m] += beyond;
    }
    for (size_t k = 0; limits && k < 2 * width; k++) {
        const size_t m = k < width ? k : k - width;
        if (isinf(limits->values[k])) {
            mere_matrix_free(limits);
            return mere_refuse_empty_target(m);
        }
        if (scaling) {
            limits->values[k] = (limits->values[k] - scaling[m]) / scaling[width + m];
        }
    }
    return mere_spec_hold(model->readout->spec, "limits", limits);
}

mere_status mere_train_scaling(mere_model *model, const mere_training *training) {
    MERE_TRY(standardise(model, training));
    return mere_ridge_is_bounded(model->readout) ? find_limits(model, training) : MERE_OK;
}
