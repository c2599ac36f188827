#include "evaluate/closed_loop.h"

#include "data/targets.h"
#include "model/stream.h"

static mere_matrix *range_of(const mere_series *series, size_t count, size_t width) {
    return mere_target_range((mere_target_rows){series, count, .outputs = width});
}

static mere_spec *task_of(const mere_model *model) {
    return ((const mere_network_options *)model->spec->options)->task;
}

// The mean of a target in the later halves of the series, less that in their earlier halves.
// *apart is how many rows lie between the two.
static double rise_of(const mere_rows *rows, size_t width, size_t column, double *apart) {
    double sums[2] = {0};
    double places[2] = {0};
    double counts[2] = {0};
    for (const mere_series *s = rows->series; s < rows->series + rows->count; s++) {
        for (size_t row = 0; row < s->rows; row++) {
            const double value = s->targets[row * width + column];
            const size_t half = 2 * row / s->rows;
            if (!isnan(value)) {
                sums[half] += value;
                places[half] += (double)row;
                counts[half]++;
            }
        }
    }
    *apart = places[1] / counts[1] - places[0] / counts[0];
    return sums[1] / counts[1] - sums[0] / counts[0];
}

// The farthest that a target ever goes back against its direction, which is 1 or -1.
static double setback_of(const mere_rows *rows, size_t width, size_t column, double direction) {
    double setback = 0;
    for (const mere_series *s = rows->series; s < rows->series + rows->count; s++) {
        double record = -INFINITY;
        for (size_t row = 0; row < s->rows; row++) {
            const double value = direction * s->targets[row * width + column];
            record = fmax(record, value);
            setback = fmax(setback, record - value);
        }
    }
    return setback;
}

// Each target's change in a row, or 0 unless it is steady. A model can mistake swings about a trend
// for ever faster growth, and needs a fence that stays.
static mere_matrix *trend_of(const mere_rows *rows, const mere_matrix *range) {
    const size_t width = range->cols;
    mere_matrix *trend = mere_matrix_dense(1, width);
    for (size_t m = 0; trend && m < width; m++) {
        double apart = 0;
        const double rise = rise_of(rows, width, m, &apart);
        const double span = range->values[width + m] - range->values[m];
        const bool steady =
            fabs(rise) > span / 4 && setback_of(rows, width, m, copysign(1, rise)) < span / 10;
        trend->values[m] = steady && apart > 0 ? rise / apart : 0;
    }
    return trend;
}

mere_status mere_loop_note_range(const mere_model *model, const mere_rows *training) {
    mere_matrix *range = range_of(training->series, training->count, model->outputs);
    MERE_TRY(mere_spec_hold(task_of(model), "range", range));
    return mere_spec_hold(task_of(model), "trend", trend_of(training, range));
}

static const mere_matrix *noted(const mere_model *model, const char *name, size_t rows) {
    const mere_matrix *held = task_of(model) ? mere_spec_held(task_of(model), name) : NULL;
    return held && !held->starts && held->rows == rows && held->cols == model->outputs ? held
                                                                                       : NULL;
}

mere_status mere_loop_clamp(const mere_model *model, const mere_series *series, size_t count,
                            mere_matrix **fence) {
    const size_t width = model->outputs;
    const mere_matrix *fitted = noted(model, "range", 2);
    *fence = NULL;
    if (!fitted) {
        return MERE_OK;
    }
    *fence = range_of(series, count, width);
    for (size_t m = 0; *fence && m < width; m++) {
        const double low = fmin((*fence)->values[m], fitted->values[m]);
        const double high = fmax((*fence)->values[width + m], fitted->values[width + m]);
        const double margin = 0.95 * (high - low);
        (*fence)->values[m] = low - margin;
        (*fence)->values[width + m] = high + margin;
    }
    return *fence ? MERE_OK : MERE_ENOMEM;
}

void mere_loop_confine(const mere_model *model, const mere_matrix *fence, size_t step,
                       double *row) {
    const size_t width = model->outputs;
    const mere_matrix *trend = noted(model, "trend", 1);
    for (size_t m = 0; m < width; m++) {
        // at twice the trend, since growth is seldom slower at the end than on average
        const double moved = trend ? 2 * trend->values[m] * (double)step : 0;
        row[m] = fmin(fmax(row[m], fence->values[m] + fmin(moved, 0)),
                      fence->values[width + m] + fmax(moved, 0));
    }
}

mere_status mere_loop_run(const mere_model *model, mere_state *state, const mere_matrix *fence,
                          size_t steps, double *forecast, const mere_progress *progress) {
    const size_t width = model->outputs;
    if (!fence) {
        return steps > 1 ? mere_forecast(model, state, steps - 1, forecast + width, progress)
                         : MERE_OK;
    }
    const size_t between_reports = 1 + (size_t)(MERE_WORK_PER_REPORT / mere_model_cost(model));
    for (size_t step = 0; step < steps; step++) {
        double *row = forecast + step * width;
        MERE_TRY(step > 0 ? mere_step(model, state, row - width, row) : MERE_OK);
        mere_loop_confine(model, fence, step, row);
        if (step % between_reports == 0) {
            MERE_TRY(mere_report(progress, "forecasting", (double)step / (double)steps));
        }
    }
    return MERE_OK;
}

bool mere_task_loops(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return task && task->autoregressive && task->horizon == 1 && model->inputs == model->outputs;
}
