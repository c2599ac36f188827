#include "train/loop.h"

#include "base/threads.h"
#include "layers/readouts/ridge.h"
#include "train/score.h"
#include "train/training.h"

static mere_matrix *range_of(const mere_series *series, size_t count, size_t width) {
    return mere_target_range(&(mere_training){.series = series, .count = count}, width);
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

// Each target's change in a row, or 0 where it has no clear trend.
static mere_matrix *trend_of(const mere_rows *rows, const mere_matrix *range) {
    const size_t width = range->cols;
    mere_matrix *trend = mere_matrix_dense(1, width);
    for (size_t m = 0; trend && m < width; m++) {
        double apart = 0;
        const double rise = rise_of(rows, width, m, &apart);
        const bool clear = fabs(rise) > (range->values[width + m] - range->values[m]) / 4;
        trend->values[m] = clear && apart > 0 ? rise / apart : 0;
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

mere_status mere_loop_fence(const mere_model *model, const mere_series *series, size_t count,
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

mere_status mere_loop_run(const mere_model *model, mere_state *state, const mere_matrix *fence,
                          size_t steps, double *forecast, const mere_progress *progress) {
    const size_t width = model->outputs;
    if (!fence) {
        return steps > 1 ? mere_forecast(model, state, steps - 1, forecast + width, progress)
                         : MERE_OK;
    }
    const size_t between_reports = 1 + (size_t)(MERE_WORK_PER_REPORT / mere_model_cost(model));
    const mere_matrix *trend = noted(model, "trend", 1);
    for (size_t step = 0; step < steps; step++) {
        double *row = forecast + step * width;
        MERE_TRY(step > 0 ? mere_step(model, state, row - width, row) : MERE_OK);
        for (size_t m = 0; m < width; m++) {
            // at twice the trend, since growth is seldom slower at the end than on average
            const double moved = trend ? 2 * trend->values[m] * (double)step : 0;
            row[m] = fmin(fmax(row[m], fence->values[m] + fmin(moved, 0)),
                          fence->values[width + m] + fmax(moved, 0));
        }
        if (step % between_reports == 0) {
            MERE_TRY(mere_report(progress, "forecasting", (double)step / (double)steps));
        }
    }
    return MERE_OK;
}

// ---- Trials

typedef struct {
    size_t series, row;  // the first output is the estimate of this row's target
    mere_state *state;   // after that row
    double *forecast;
    mere_status status;
} start;

typedef struct {
    const mere_model *model;
    const mere_rows *rows;
    size_t steps;
    start *starts;
    size_t count;
    mere_matrix *range, *fence;
} trial;

static void place_starts(const trial *t, size_t total) {
    size_t series = 0;
    size_t passed = 0;
    for (size_t k = 0; k < t->count; k++) {
        // the last start is the last row, from which a real forecast would go on
        const size_t place = t->count > 1 ? k * (total - 1) / (t->count - 1) : total - 1;
        while (place >= passed + t->rows->series[series].rows - t->rows->first[series]) {
            passed += t->rows->series[series].rows - t->rows->first[series];
            series++;
        }
        t->starts[k] =
            (start){series, t->rows->first[series] + place - passed, NULL, NULL, MERE_OK};
    }
}

// Runs the data from the start before, or from rest, up to this one.
static mere_status reach(const trial *t, start *s) {
    const mere_model *model = t->model;
    const start *before = s > t->starts && s[-1].series == s->series ? s - 1 : NULL;
    const size_t from = before ? before->row + 1 : 0;
    const mere_series piece = {s->row + 1 - from,
                               t->rows->series[s->series].inputs + from * model->inputs, NULL};
    s->forecast = mere_alloc(t->steps * model->outputs, sizeof *s->forecast);
    if (!s->forecast) {
        return MERE_ENOMEM;
    }
    MERE_TRY(mere_state_new(model, &s->state));
    return mere_stream_run(model, &(mere_stream){.series = &piece,
                                                 .count = 1,
                                                 .last_only = true,
                                                 .start = before ? before->state : NULL,
                                                 .end = s->state,
                                                 .out = s->forecast});
}

static mere_status forecast_all(const trial *t, const mere_progress *progress) {
    const mere_model *model = t->model;
    const double cost = mere_model_cost(model) * (double)t->steps;
    const int workers = model->in_order ? 1 : mere_workers_for(cost * (double)t->count);
    const size_t round = (size_t)workers * (1 + (size_t)(MERE_WORK_PER_REPORT / cost));
    for (size_t first = 0; first < t->count; first += round) {
        MERE_TRY(mere_report(progress, "trying forecasts", (double)first / (double)t->count));
        const size_t end = mere_min(first + round, t->count);
#pragma omp parallel for num_threads(workers) schedule(dynamic)
        for (size_t k = first; k < end; k++) {
            start *s = &t->starts[k];
            s->status = mere_loop_run(model, s->state, t->fence, t->steps, s->forecast, NULL);
        }
    }
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        if (s->status != MERE_OK && s->status != MERE_ENUMERIC) {
            // the message stayed on its own thread, and the state is as it was: fail again here
            return mere_loop_run(model, s->state, t->fence, t->steps, s->forecast, NULL);
        }
    }
    return MERE_OK;
}

static size_t count_at_limits(const mere_model *model, const double *rows, size_t count) {
    const size_t width = model->outputs;
    const double *limits = mere_ridge_limits(model->readout);
    const double *scaling = model->output_scaling;
    size_t found = 0;
    for (size_t m = 0; m < width; m++) {
        const double near = 1e-6 * (limits[width + m] - limits[m]);
        for (size_t row = 0; row < count; row++) {
            const double raw = rows[row * width + m];
            const double value = scaling ? (raw - scaling[m]) / scaling[width + m] : raw;
            found += value <= limits[m] + near || value >= limits[width + m] - near;
        }
    }
    return found;
}

static double pinned_share(const trial *t) {
    const mere_model *model = t->model;
    if (!model->readout || !mere_ridge_limits(model->readout)) {
        return 0;
    }
    double share = 0;
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        share +=
            (double)count_at_limits(model, s->forecast, t->steps) / (double)(t->count * t->steps);
    }
    const double total = (double)mere_rows_total(t->rows);
    for (size_t s = 0; s < t->rows->count; s++) {
        const mere_series *series = &t->rows->series[s];
        const size_t first = t->rows->first[s];
        if (first < series->rows) {
            const double *targets = series->targets + first * model->outputs;
            share -= (double)count_at_limits(model, targets, series->rows - first) / total;
        }
    }
    return share / (double)model->outputs;
}

static double excursion_of(const trial *t, const start *s) {
    const size_t width = t->model->outputs;
    double farthest = s->status == MERE_OK ? 0 : INFINITY;
    for (size_t m = 0; m < width; m++) {
        const double low = t->range->values[m];
        const double range = t->range->values[width + m] - low;
        for (size_t step = 0; range > 0 && step < t->steps; step++) {
            const double away = fabs((s->forecast[step * width + m] - low) / range - 0.5);
            farthest = away > farthest ? away : farthest;
        }
    }
    return farthest;
}

static double mean_valid_steps(const trial *t) {
    const size_t width = t->model->outputs;
    double sum = 0;
    double count = 0;
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        const mere_series *series = &t->rows->series[s->series];
        const size_t ahead = mere_min(t->steps, series->rows - s->row);
        const size_t most = mere_min(t->steps, series->rows - t->rows->first[s->series]);
        size_t steps = 0;
        if (2 * ahead >= most && mere_valid_steps(ahead, width, series->targets + s->row * width,
                                                  s->forecast, 0.4, &steps) == MERE_OK) {
            sum += (double)steps;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static mere_status judge(const trial *t, mere_loop_outcome *outcome) {
    const size_t width = t->model->outputs;
    mere_tally tally = {mere_alloc(width, sizeof(mere_tally_column)), width, 0};
    if (!tally.columns) {
        return MERE_ENOMEM;
    }
    outcome->pinned = pinned_share(t);
    outcome->valid_steps = mean_valid_steps(t);
    outcome->excursion = 0;
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        const mere_series *series = &t->rows->series[s->series];
        const size_t known =
            mere_min(mere_min(MERE_LOOP_SCORED_STEPS, t->steps), series->rows - s->row);
        for (size_t step = 0; step < known; step++) {
            mere_tally_add(&tally, series->targets + (s->row + step) * width,
                           s->forecast + step * width);
        }
        outcome->excursion = fmax(outcome->excursion, excursion_of(t, s));
    }
    outcome->score = mere_tally_score(&tally);
    if (isinf(outcome->excursion)) {
        outcome->score.nrmse = outcome->score.rmse = INFINITY;
    }
    free(tally.columns);
    return MERE_OK;
}

bool mere_task_loops(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return task && task->autoregressive && task->horizon == 1 && model->inputs == model->outputs;
}

mere_status mere_try_loop(const mere_model *model, const mere_rows *rows, size_t starts,
                          size_t steps, const mere_progress *progress, mere_loop_outcome *outcome) {
    *outcome = (mere_loop_outcome){MERE_NO_SCORE, NAN, 0, NAN};
    const size_t total = mere_rows_total(rows);
    if (total == 0) {
        return MERE_OK;
    }
    trial t = {model,
               rows,
               steps,
               mere_alloc(starts, sizeof(start)),
               mere_min(starts, total),
               range_of(rows->series, rows->count, model->outputs),
               NULL};
    mere_status status = t.starts && t.range
                             ? mere_loop_fence(model, rows->series, rows->count, &t.fence)
                             : MERE_ENOMEM;
    if (status == MERE_OK) {
        place_starts(&t, total);
    }
    for (size_t k = 0; status == MERE_OK && k < t.count; k++) {
        status =
            mere_report(progress, "reaching the forecasts' starts", (double)k / (double)t.count);
        status = status == MERE_OK ? reach(&t, &t.starts[k]) : status;
    }
    status = status == MERE_OK ? forecast_all(&t, progress) : status;
    status = status == MERE_OK ? judge(&t, outcome) : status;
    for (size_t k = 0; t.starts && k < t.count; k++) {
        mere_state_free(t.starts[k].state);
        free(t.starts[k].forecast);
    }
    free(t.starts);
    mere_matrix_free(t.range);
    mere_matrix_free(t.fence);
    return status;
}
