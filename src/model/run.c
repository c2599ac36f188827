// The public ways to run a model.
#include "kernels/transfer.h"
#include "model/advance.h"
#include "model/stream.h"

#include <math.h>
#include <string.h>

static mere_status check_call(const mere_model *model, const mere_state *state, const void *in,
                              const void *out) {
    if (!model || !in || !out) {
        return mere_fail(MERE_EINVAL, "the model or an array is NULL");
    }
    MERE_TRY(mere_state_check(model, state));
    return mere_model_check_ready(model);
}

static bool step(const mere_model *model, const mere_memory *memory, const double *input,
                 double *output, mere_fault *fault) {
    const mere_pass pass = {.readout = true};
    if (!mere_feed(model, memory, 0, &(mere_series){1, input, NULL}, 0, 1, pass, fault)) {
        return false;
    }
    mere_advance(model, memory, 1, pass);
    return mere_collect(model, memory, 0, false, 0, 0, 1, output, fault);
}

mere_status mere_step(const mere_model *model, mere_state *state, const double *input,
                      double *output) {
    MERE_TRY(check_call(model, state, input, output));
    const mere_memory *memory = &state->memory;
    const size_t bytes = state->size.state * memory->feature;
    const uint64_t clock = memory->clock[0];
    memcpy(state->backup, memory->state, bytes);
    mere_fault fault;
    if (step(model, memory, input, output, &fault)) {
        return MERE_OK;
    }
    memcpy(memory->state, state->backup, bytes);
    memory->clock[0] = clock;
    fault.row = fault.kind == MERE_DIVERGED ? clock : 0;
    return mere_fault_status(&fault, SIZE_MAX);
}

static mere_status run(const mere_model *model, mere_state *state, size_t rows,
                       const double *inputs, bool features, double *out,
                       const mere_progress *progress) {
    return mere_stream_run(model, &(mere_stream){.series = &(mere_series){rows, inputs, NULL},
                                                 .count = 1,
                                                 .features = features,
                                                 .start = state,
                                                 .end = state,
                                                 .out = out,
                                                 .progress = progress});
}

mere_status mere_run(const mere_model *model, mere_state *state, size_t rows, const double *inputs,
                     double *outputs, const mere_progress *progress) {
    return rows == 1 && state ? mere_step(model, state, inputs, outputs)
                              : run(model, state, rows, inputs, false, outputs, progress);
}

mere_status mere_features(const mere_model *model, mere_state *state, size_t rows,
                          const double *inputs, double *features, const mere_progress *progress) {
    return run(model, state, rows, inputs, true, features, progress);
}

mere_status mere_run_batch(const mere_model *model, const mere_series *series, size_t count,
                           const mere_batch_options *options, double *out) {
    const mere_batch_options given = options ? *options : (mere_batch_options){0};
    return mere_stream_run(model, &(mere_stream){.series = series,
                                                 .count = count,
                                                 .features = given.features,
                                                 .last_only = given.last_only,
                                                 .out = out,
                                                 .progress = given.progress});
}

typedef struct {
    size_t steps;
    const double *known;
    double *outputs, *input;
    const mere_progress *progress;
} loop;

static mere_status close_loop(const mere_model *model, const mere_memory *memory, loop l) {
    const size_t between_reports = 1 + (size_t)(MERE_WORK_PER_REPORT / mere_model_cost(model));
    const size_t known = model->inputs - model->outputs;
    const mere_view last = mere_model_state(memory, model->last_output, model->outputs);
    mere_transfer_for(model->target)->store(l.input, &last, 0, model->output_scaling);
    size_t next_report = between_reports;
    for (size_t t = 0; t < l.steps; t++) {
        double *output = l.outputs + t * model->outputs;
        for (size_t k = 0; k < known; k++) {
            l.input[model->outputs + k] = l.known[t * known + k];
        }
        mere_fault fault;
        if (!step(model, memory, l.input, output, &fault)) {
            const bool given = fault.kind == MERE_BAD_INPUT && fault.column >= model->outputs;
            fault.kind = given || fault.kind == MERE_LAYER_FAILED ? fault.kind : MERE_DIVERGED;
            fault.row = t;
            return mere_fault_status(&fault, SIZE_MAX);
        }
        for (size_t m = 0; m < model->outputs; m++) {
            l.input[m] = output[m];
        }
        if (t == next_report) {
            MERE_TRY(mere_report(l.progress, "forecasting", (double)t / (double)l.steps));
            next_report += between_reports;
        }
    }
    return MERE_OK;
}

static mere_status refuse_widths(const mere_model *model) {
    return mere_fail(
        MERE_EINVAL,
        "a closed loop feeds outputs back as inputs, but the model has %zu outputs and "
        "%zu inputs%s",
        model->outputs, model->inputs,
        model->inputs > model->outputs ? ": give the last ones as known" : "");
}

mere_status mere_check_loop(const mere_model *model) {
    MERE_TRY(mere_model_check_ready(model));
    return model->outputs > model->inputs ? refuse_widths(model) : mere_check_loop_names(model);
}

mere_status mere_forecast_known(const mere_model *model, mere_state *state, size_t steps,
                                const double *known, double *outputs,
                                const mere_progress *progress) {
    MERE_TRY(check_call(model, state, outputs, outputs));
    MERE_TRY(!known && model->outputs != model->inputs ? refuse_widths(model)
                                                       : mere_check_loop(model));
    if (steps == 0) {
        return mere_fail(MERE_EINVAL, "a forecast needs 1 step or more");
    }
    // other models, such as pattern generators, may well start from rest
    if (mere_model_task(model) && state->memory.clock[0] == 0) {
        return mere_fail(MERE_EINVAL, "the state is at rest, so a forecast has nothing to go on "
                                      "from: run the latest rows of the series first");
    }
    mere_memory memory = {0};
    double *input = mere_alloc(model->inputs, sizeof *input);
    mere_status status = input ? mere_memory_init(&memory, model, 1, 1) : MERE_ENOMEM;
    if (status == MERE_OK) {
        mere_memory_copy(model, &memory, 0, &state->memory, 0);
        status = close_loop(model, &memory, (loop){steps, known, outputs, input, progress});
    }
    if (status == MERE_OK) {
        mere_memory_copy(model, &state->memory, 0, &memory, 0);
    }
    mere_memory_release(&memory);
    free(input);
    return status;
}

mere_status mere_forecast(const mere_model *model, mere_state *state, size_t steps, double *outputs,
                          const mere_progress *progress) {
    return mere_forecast_known(model, state, steps, NULL, outputs, progress);
}

// A model would fill the gap from the row before, which in a plain matrix is an unrelated value.
static mere_status check_complete(size_t rows, size_t width, const double *values) {
    for (size_t k = 0; values && k < rows * width; k++) {
        if (isnan(values[k])) {
            return mere_fail(MERE_EINVAL,
                             "row %zu, column %zu, is missing: only a model fills in such values",
                             k / width, k % width);
        }
    }
    return MERE_OK;
}

mere_status mere_apply(mere_spec *layer, size_t rows, size_t width, const double *in, double **out,
                       size_t *out_width) {
    *out = NULL;
    mere_model *model = NULL;
    MERE_TRY(mere_model_new(mere_network(.layers = mere_list(layer), .inputs = width), &model));
    double *result = mere_alloc(mere_times(rows, model->outputs), sizeof *result);
    mere_status status = result ? check_complete(rows, width, in) : MERE_ENOMEM;
    status = status == MERE_OK ? mere_run(model, NULL, rows, in, result, NULL) : status;
    *out_width = model->outputs;
    mere_model_free(model);
    if (status != MERE_OK) {
        free(result);
        return status;
    }
    *out = result;
    return MERE_OK;
}
