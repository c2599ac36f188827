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
    return !model->readout && !model->input_scaling && body->child_count == 1 &&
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

mere_predictor_view mere_walk_view(const mere_walker *w, const mere_state *state) {
    mere_predictor_view view = {.gain = 1, .error = 1};
    if (w->of_predictors) {
        mere_predictor_inspect(w->model->body->children[0], &state->memory, &view);
    }
    return view;
}

// The data's columns that the walker's model does not hear: the other targets.
static size_t unheard(const mere_walker *w) {
    return w->data->inputs - w->model->inputs;
}

// Unlike mere_step, it keeps no copy of the state: after a failure the walk is over.
static mere_status step(const mere_walker *w, mere_state *state, size_t row, double *output) {
    const mere_pass pass = {.readout = true};
    mere_fault fault;
    const mere_series input = {1, w->input + unheard(w), NULL};
    if (mere_feed(w->model, &state->memory, 0, &input, 0, 1, pass, &fault)) {
        mere_advance(w->model, &state->memory, 1, pass);
        if (mere_collect(w->model, &state->memory, 0, false, 0, 0, 1, output, &fault)) {
            return MERE_OK;
        }
    }
    fault.row = row;
    fault.column += fault.column ? unheard(w) : w->target;
    return mere_fault_status(&fault, w->data->count > 1 ? w->series : SIZE_MAX);
}

static size_t known_ahead(const mere_walker *w) {
    return w->of_predictors ? w->data->known : 0;
}

static mere_status step_on_data(const mere_walker *w, mere_state *state, size_t row,
                                double *output) {
    const double *values = w->data->series[w->series].inputs + row * w->data->inputs;
    memcpy(w->input + unheard(w), values + unheard(w), w->model->inputs * sizeof(double));
    w->input[unheard(w)] = values[w->target];
    if (known_ahead(w)) {
        mere_copy_known(w->data, w->series, row + 1, w->input);
    }
    return step(w, state, row, output);
}

mere_status mere_walk_to(mere_walker *w, size_t row) {
    enum { LONG_RUN = 256 };  // from which cutting a reservoir's run into pieces can pay
    if (!w->of_predictors && row >= w->row + LONG_RUN) {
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
    if (!w->of_predictors && !mere_model_loops(w->model)) {
        return step_on_data(w, w->branch, row, w->branch_output);
    }
    for (size_t i = 0; i < w->model->inputs; i++) {
        w->input[unheard(w) + i] = i < outputs ? w->branch_output[i] : NAN;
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

static mere_status equip(mere_walker *w) {
    const mere_model *model = w->model;
    MERE_TRY(mere_state_new(model, &w->state));
    MERE_TRY(mere_state_new(model, &w->branch));
    w->input =
        mere_alloc_aligned(w->data->inputs + 2 * model->outputs + MERE_CACHE_LINE, sizeof(double));
    MERE_TRY(w->input ? MERE_OK : MERE_ENOMEM);
    w->output = w->input + w->data->inputs;
    w->branch_output = w->output + model->outputs;
    return MERE_OK;
}

static size_t walks_of_a_series(const mere_walker *w) {
    return unheard(w) + 1;
}

static void work(worker *w, size_t walk, mere_visit *visit, void *context) {
    if (w->status != MERE_OK) {
        return;
    }
    w->walker.series = walk / walks_of_a_series(&w->walker);
    w->walker.target = walk % walks_of_a_series(&w->walker);
    w->walker.row = 0;
    mere_reset(w->walker.model, w->walker.state);
    w->status = visit(&w->walker, context);
    if (w->status != MERE_OK) {
        snprintf(w->message, sizeof w->message, "%s", mere_last_error());
    }
}

// `cost` is that of a row of one walk.
static mere_status run_rounds(worker *workers, int count, double cost, mere_visit *visit,
                              void *context, const mere_progress *progress) {
    const mere_data *data = workers->walker.data;
    const size_t each = walks_of_a_series(&workers->walker);
    const size_t walks = data->count * each;
    for (size_t first = 0, end = 0; first < walks; first = end) {
        double queued = 0;
        while (end < walks &&
               (queued < 4 * MERE_WORK_PER_REPORT * count || end < first + (size_t)count)) {
            const size_t rows = data->series[end++ / each].rows;
            queued += cost * (double)rows;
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
        MERE_TRY(mere_report(progress, "forecasting", (double)end / (double)walks));
    }
    return MERE_OK;
}

// A view of a model of predictors without the copies of their memory for the other targets.
static mere_model for_one_target(const mere_model *model, mere_layer *body) {
    const mere_layer *each = mere_model_predictors(model);
    mere_model one = *model;
    *body = *model->body;
    body->children = each->children;
    one.body = body;
    one.inputs = each->children[0]->inputs;
    one.outputs = one.features = 1;
    one.known_input.state = each->at.state;
    one.last_output.state = one.known_input.state + one.inputs;
    one.size.state = one.last_output.state + 1;
    one.size.history = each->at.history;
    return one;
}

mere_status mere_walk(const mere_model *model, const mere_data *data, mere_visit *visit,
                      void *context, const mere_progress *progress) {
    double rows = 0;
    for (size_t s = 0; s < data->count; s++) {
        rows += (double)data->series[s].rows;
    }
    const size_t most =
        model->in_order ? 1 : (size_t)mere_workers_for(rows * mere_model_cost(model));
    const bool of_predictors = mere_model_predictors(model) != NULL;
    mere_layer body;
    const mere_model walked = of_predictors ? for_one_target(model, &body) : *model;
    const mere_walker blank = {&walked, data, .of_predictors = of_predictors};
    const size_t count = mere_max(mere_min(most, data->count * walks_of_a_series(&blank)), 1);
    worker *workers = mere_alloc(count, sizeof *workers);
    mere_status status = workers ? MERE_OK : MERE_ENOMEM;
    for (size_t k = 0; status == MERE_OK && k < count; k++) {
        workers[k].walker = blank;
        status = equip(&workers[k].walker);
    }
    const double cost = mere_model_cost(model) / (double)walks_of_a_series(&blank);
    status = status == MERE_OK ? run_rounds(workers, (int)count, cost, visit, context, progress)
                               : status;
    for (size_t k = 0; workers && k < count; k++) {
        mere_state_free(workers[k].walker.state);
        mere_state_free(workers[k].walker.branch);
        free(workers[k].walker.input);
    }
    free(workers);
    return status;
}
