// Tries a closed loop from many starts, whose forecasts run side by side in the vector lanes.
#include "evaluate/closed_loop.h"

#include "base/threads.h"
#include "data/targets.h"
#include "evaluate/score.h"
#include "kernels/transfer.h"
#include "layers/readouts/ridge.h"
#include "model/advance.h"
#include "model/stream.h"

enum { MOST_STATE_BYTES = 64 << 20 };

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
    mere_matrix *range;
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

// Lists the series that have starts, each up to its last, and returns their number.
static size_t list_stops(const trial *t, mere_series *series, mere_stop *stops) {
    size_t count = 0;
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        count += s == t->starts || s[-1].series != s->series;
        series[count - 1] = (mere_series){s->row + 1, t->rows->series[s->series].inputs, NULL};
        *stops++ = (mere_stop){count - 1, s->row, s->state};
    }
    return count;
}

// Gives each start its state, and room for its forecast.
static mere_status reach_all(const trial *t, const mere_progress *progress) {
    size_t longest = 0;
    for (start *s = t->starts; s < t->starts + t->count; s++) {
        s->forecast = mere_alloc(t->steps * t->model->outputs, sizeof *s->forecast);
        MERE_TRY(s->forecast ? mere_state_new(t->model, &s->state) : MERE_ENOMEM);
        longest = mere_max(longest, s->row + 1);
    }
    mere_series *series = mere_alloc(t->count, sizeof *series);
    mere_stop *stops = mere_alloc(t->count, sizeof *stops);
    double none = 0;
    const mere_status status =
        series && stops
            ? mere_stream_run(t->model, &(mere_stream){.series = series,
                                                       .count = list_stops(t, series, stops),
                                                       .skip = longest,
                                                       .out = &none,
                                                       .stops = stops,
                                                       .stop_count = t->count,
                                                       .progress = progress,
                                                       .stage = "reaching the forecasts' starts"})
            : MERE_ENOMEM;
    free(series);
    free(stops);
    return status;
}

static mere_status status_after(const mere_fault *fault) {
    return fault->kind == MERE_LAYER_FAILED ? MERE_EINVAL : MERE_ENUMERIC;
}

// Writes a step of a forecast, and feeds it back.
static void take_output(const trial *t, const mere_memory *memory, size_t lane, size_t step,
                        start *s) {
    const mere_model *model = t->model;
    const mere_view last = mere_model_state(memory, model->last_output, model->outputs);
    double *row = s->forecast + step * model->outputs;
    mere_fault fault = {.kind = MERE_DIVERGED};
    bool sound = mere_advanced(memory, lane, step, &fault) &&
                 mere_transfer_for(model->target)->store(row, &last, lane, model->output_scaling) ==
                     SIZE_MAX;
    if (sound && step + 1 < t->steps) {
        sound = mere_feed(model, memory, lane, &(mere_series){1, row, NULL}, 0, 1, (mere_pass){0},
                          &fault);
    }
    s->status = sound ? MERE_OK : status_after(&fault);
}

static void forecast_group(const trial *t, start *starts, size_t count, size_t lanes) {
    mere_memory memory;
    const mere_status made = mere_memory_init(&memory, t->model, lanes, 1);
    for (size_t i = 0; i < count; i++) {
        starts[i].status = made;
        if (made == MERE_OK) {
            mere_memory_copy(t->model, &memory, i, &starts[i].state->memory, 0);
        }
    }
    for (size_t step = 0, sound = count; made == MERE_OK && sound > 0 && step < t->steps; step++) {
        if (step > 0) {
            mere_advance(t->model, &memory, 1, (mere_pass){.readout = true});
        }
        for (size_t i = 0; i < count; i++) {
            if (starts[i].status == MERE_OK) {
                take_output(t, &memory, i, step, &starts[i]);
                sound -= starts[i].status != MERE_OK;
            }
        }
    }
    mere_memory_release(&memory);
}

static size_t lanes_for(const trial *t, size_t workers) {
    const size_t vector = mere_vector_lanes(t->model->target);
    const size_t each = mere_divide_up(t->count, workers);
    return t->model->single_stream || t->model->in_order || 2 * each <= vector ? 1
           : each <= vector                                                    ? vector
                                                                               : 2 * vector;
}

static mere_status forecast_all(const trial *t, const mere_progress *progress) {
    const mere_model *model = t->model;
    const double cost = mere_model_cost(model) * (double)t->steps;
    const int workers = model->in_order ? 1 : mere_workers_for(cost * (double)t->count);
    const size_t lanes = lanes_for(t, (size_t)workers);
    const size_t round =
        (size_t)workers * lanes * (1 + (size_t)(MERE_WORK_PER_REPORT / cost / (double)lanes));
    for (size_t first = 0; first < t->count; first += round) {
        MERE_TRY(mere_report(progress, "trying forecasts", (double)first / (double)t->count));
        const size_t end = mere_min(first + round, t->count);
#pragma omp parallel for num_threads(workers) schedule(dynamic)
        for (size_t k = first; k < end; k += lanes) {
            forecast_group(t, t->starts + k, mere_min(lanes, end - k), lanes);
        }
    }
    for (start *s = t->starts; s < t->starts + t->count; s++) {
        if (s->status == MERE_ENOMEM) {
            return mere_fail(MERE_ENOMEM, "out of memory for trial forecasts");
        }
        if (s->status == MERE_EINVAL) {
            // the message stayed on its own thread, and the state is as it was: fail again here
            MERE_TRY(
                mere_forecast(model, s->state, t->steps - 1, s->forecast + model->outputs, NULL));
            s->status = MERE_OK;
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

static bool has_new_sign(const trial *t, const start *s) {
    const size_t width = t->model->outputs;
    bool found = false;
    for (size_t k = 0; k < t->steps * width; k++) {
        found |= s->forecast[k] < 0 && t->range->values[k % width] >= 0;
    }
    return found;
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

// The root mean square over the columns, in ranges.
static double error_of(const trial *t, const double *truth, const double *forecast) {
    const size_t width = t->model->outputs;
    double squares = 0;
    for (size_t m = 0; m < width; m++) {
        const double range = t->range->values[width + m] - t->range->values[m];
        const double error = range > 0 && !isnan(truth[m]) ? (forecast[m] - truth[m]) / range : 0;
        squares += error * error;
    }
    return sqrt(squares / (double)width);
}

static double horizon_of(const trial *t, const start *s, double excursion) {
    const double near = 0.05;
    const double exact = 1e-10;
    const size_t width = t->model->outputs;
    const mere_series *series = &t->rows->series[s->series];
    const size_t ahead = mere_min(t->steps, series->rows - s->row);
    double worst = exact;
    size_t steps = 0;
    for (; steps < ahead; steps++) {
        const double error =
            error_of(t, series->targets + (s->row + steps) * width, s->forecast + steps * width);
        worst = error <= worst ? worst : error;
        if (!(worst < near)) {
            break;
        }
    }
    const double spare = worst < near ? log(near / worst) / log(near / exact) : 0;
    return (double)steps * (1 + spare) * (excursion < 0.7 ? 1 : 0.5);
}

static mere_status score_steps(const trial *t, size_t steps, bool diverged, mere_score *score) {
    const size_t width = t->model->outputs;
    mere_tally tally;
    MERE_TRY(mere_tally_init(&tally, width));
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        const mere_series *series = &t->rows->series[s->series];
        for (size_t step = 0; step < mere_min(steps, series->rows - s->row); step++) {
            mere_tally_add(&tally, series->targets + (s->row + step) * width,
                           s->forecast + step * width);
        }
    }
    *score = mere_tally_score(&tally);
    if (diverged) {
        score->nrmse = score->rmse = INFINITY;
    }
    free(tally.columns);
    return MERE_OK;
}

static mere_status judge(const trial *t, mere_loop_outcome *outcome) {
    outcome->pinned = pinned_share(t);
    outcome->valid_steps = mean_valid_steps(t);
    outcome->excursion = 0;
    double longest = 0;
    for (const start *s = t->starts; s < t->starts + t->count; s++) {
        const double excursion = excursion_of(t, s);
        outcome->excursion = fmax(outcome->excursion, excursion);
        outcome->horizon += horizon_of(t, s, excursion);
        longest += 2 * (double)mere_min(t->steps, t->rows->series[s->series].rows - s->row);
        outcome->new_sign |= has_new_sign(t, s);
    }
    outcome->horizon /= longest;
    const bool diverged = isinf(outcome->excursion);
    MERE_TRY(score_steps(t, t->steps, diverged, &outcome->whole));
    return score_steps(t, mere_min(MERE_LOOP_SCORED_STEPS, t->steps), diverged, &outcome->score);
}

bool mere_task_loops(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return task && task->autoregressive && task->horizon == 1 && model->inputs == model->outputs;
}

mere_status mere_try_loop(const mere_model *model, const mere_rows *rows, size_t starts,
                          size_t steps, const mere_progress *progress, mere_loop_outcome *outcome) {
    *outcome =
        (mere_loop_outcome){MERE_NO_SCORE, MERE_NO_SCORE, .excursion = NAN, .valid_steps = NAN};
    const size_t total = mere_rows_total(rows);
    if (total == 0) {
        return MERE_OK;
    }
    // each start holds a state, and where those are huge their many columns make up for the starts
    const size_t state_bytes = mere_memory_bytes(model, 1, 1);
    starts = mere_min(starts, mere_max(MOST_STATE_BYTES / state_bytes, 2));
    trial t = {model,
               rows,
               steps,
               mere_alloc(starts, sizeof(start)),
               mere_min(starts, total),
               mere_target_range(
                   (mere_target_rows){rows->series, rows->count, .outputs = model->outputs})};
    mere_status status = t.starts && t.range ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        place_starts(&t, total);
    }
    status = status == MERE_OK ? reach_all(&t, progress) : status;
    status = status == MERE_OK ? forecast_all(&t, progress) : status;
    status = status == MERE_OK ? judge(&t, outcome) : status;
    for (size_t k = 0; t.starts && k < t.count; k++) {
        mere_state_free(t.starts[k].state);
        free(t.starts[k].forecast);
    }
    free(t.starts);
    mere_matrix_free(t.range);
    return status;
}
