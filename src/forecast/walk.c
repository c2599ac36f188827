#include "forecast/walk.h"

#include "base/threads.h"
#include "data/known.h"
#include "evaluate/closed_loop.h"
#include "model/advance.h"
#include "model/stream.h"

#include <stdio.h>
#include <string.h>

const mere_layer *mere_model_predictors(const mere_model *model) {
    const mere_layer *body = model->body;
    return !model->readout && body->child_count == 1 &&
                   body->children[0]->ops == &mere_each_target_ops
               ? body->children[0]
               : NULL;
}

bool mere_model_loops(const mere_model *model) {
    return mere_model_predictors(model) || mere_task_loops(model) || !mere_model_task(model);
}

size_t mere_model_horizon(const mere_model *model) {
    return mere_model_loops(model) ? 1 : mere_model_task(model)->horizon;
}

mere_predictor_view mere_view_target(const mere_model *model, const mere_state *state,
                                     size_t target) {
    const mere_layer *each = mere_model_predictors(model);
    mere_predictor_view view = {.gain = 1, .error = 1};
    if (each) {
        const mere_memory memory = mere_target_memory(each, &state->memory, target);
        mere_predictor_inspect(each, &memory, &view);
    }
    return view;
}

// Unlike mere_step, it keeps no copy of the state: after a failure the walk is over.
static mere_status step(const mere_walker *w, mere_state *state, size_t row, double *output) {
    const mere_pass pass = {.readout = true};
    mere_fault fault;
    if (mere_feed(w->model, &state->memory, 0, &(mere_series){1, w->input, NULL}, 0, 1, pass,
                  &fault)) {
        mere_advance(w->model, &state->memory, 1, pass);
        if (mere_collect(w->model, &state->memory, 0, false, 0, 0, 1, output, &fault)) {
            return MERE_OK;
        }
    }
    fault.row = row;
    return mere_fault_status(&fault, w->data->count > 1 ? w->series : SIZE_MAX);
}

static size_t known_ahead(const mere_walker *w) {
    return mere_model_predictors(w->model) ? w->data->known : 0;
}

static mere_status step_on_data(const mere_walker *w, mere_state *state, size_t row,
                                double *output) {
    const size_t width = w->data->inputs;
    memcpy(w->input, w->data->series[w->series].inputs + row * width, width * sizeof(double));
    if (known_ahead(w)) {
        mere_copy_known(w->data, w->series, row + 1, w->input);
    }
    return step(w, state, row, output);
}

mere_status mere_walk_to(mere_walker *w, size_t row) {
    enum { LONG_RUN = 256 };  // from which cutting a reservoir's run into pieces can pay
    if (!mere_model_predictors(w->model) && row >= w->row + LONG_RUN) {
        const mere_series rest = {
            row - w->row, w->data->series[w->series].inputs + w->row * w->data->inputs, NULL};
        w->row = row;
        return mere_stream_run(w->model, &(mere_stream){.series = &rest,
                                                        .count = 1,
                                                        .skip = rest.rows - 1,
                                                        .start = w->state,
                                                        .end = w->state,
                                                        .out = w->output});
    }
    for (; w->row < row; w->row++) {
        MERE_TRY(step_on_data(w, w->state, w->row, w->output));
    }
    return MERE_OK;
}

mere_status mere_walk_ahead(mere_walker *w, size_t lead) {
    const size_t outputs = w->model->outputs;
    const size_t row = w->row + lead - 1;
    if (lead == 0) {
        memcpy(w->branch_output, w->output, outputs * sizeof(double));
        return mere_state_copy(w->branch, w->state);
    }
    if (!mere_model_loops(w->model)) {
        return step_on_data(w, w->branch, row, w->branch_output);
    }
    for (size_t i = 0; i < w->data->inputs; i++) {
        w->input[i] = i < outputs ? w->branch_output[i] : NAN;
    }
    if (known_ahead(w)) {
        mere_copy_known(w->data, w->series, row + 1, w->input);
    }
    return step(w, w->branch, lead, w->branch_output);
}

// ---- Sharing out the series

typedef struct {
    mere_walker walker;
    mere_status status;
    char message[400];  // since an error's text belongs to the thread that met it
} worker;

static mere_status equip(mere_walker *w, const mere_model *model, const mere_data *data) {
    *w = (mere_walker){.model = model, .data = data};
    MERE_TRY(mere_state_new(model, &w->state));
    MERE_TRY(mere_state_new(model, &w->branch));
    w->input =
        mere_alloc_aligned(model->inputs + 2 * model->outputs + MERE_CACHE_LINE, sizeof(double));
    MERE_TRY(w->input ? MERE_OK : MERE_ENOMEM);
    w->output = w->input + model->inputs;
    w->branch_output = w->output + model->outputs;
    return MERE_OK;
}

static void work(worker *w, size_t series, mere_visit *visit, void *context) {
    if (w->status != MERE_OK) {
        return;
    }
    w->walker.series = series;
    w->walker.row = 0;
    mere_reset(w->walker.model, w->walker.state);
    w->status = visit(&w->walker, context);
    if (w->status != MERE_OK) {
        snprintf(w->message, sizeof w->message, "%s", mere_last_error());
    }
}

static mere_status run_rounds(worker *workers, int count, mere_visit *visit, void *context,
                              const mere_progress *progress) {
    const mere_data *data = workers->walker.data;
    const double cost = mere_model_cost(workers->walker.model);
    for (size_t first = 0, end = 0; first < data->count; first = end) {
        double queued = 0;
        while (end < data->count &&
               (queued < 4 * MERE_WORK_PER_REPORT * count || end < first + (size_t)count)) {
            queued += cost * (double)data->series[end++].rows;
        }
        size_t next = first;
#pragma omp parallel for num_threads(count) schedule(static, 1) if (count > 1)
        for (int k = 0; k < count; k++) {
            for (size_t s = 0; (s = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED)) < end;) {
                work(&workers[k], s, visit, context);
            }
        }
        for (int k = 0; k < count; k++) {
            if (workers[k].status != MERE_OK) {
                return mere_fail(workers[k].status, "%s", workers[k].message);
            }
        }
        MERE_TRY(mere_report(progress, "forecasting", (double)end / (double)data->count));
    }
    return MERE_OK;
}

mere_status mere_walk(const mere_model *model, const mere_data *data, mere_visit *visit,
                      void *context, const mere_progress *progress) {
    double rows = 0;
    for (size_t s = 0; s < data->count; s++) {
        rows += (double)data->series[s].rows;
    }
    const size_t most =
        model->in_order ? 1 : (size_t)mere_workers_for(rows * mere_model_cost(model));
    const size_t count = mere_max(mere_min(most, data->count), 1);
    worker *workers = mere_alloc(count, sizeof *workers);
    mere_status status = workers ? MERE_OK : MERE_ENOMEM;
    for (size_t k = 0; status == MERE_OK && k < count; k++) {
        status = equip(&workers[k].walker, model, data);
    }
    status = status == MERE_OK ? run_rounds(workers, (int)count, visit, context, progress) : status;
    for (size_t k = 0; workers && k < count; k++) {
        mere_state_free(workers[k].walker.state);
        mere_state_free(workers[k].walker.branch);
        free(workers[k].walker.input);
    }
    free(workers);
    return status;
}
