#include "model/advance.h"

#include "kernels/transfer.h"
#include "model/missing.h"

#include <stdio.h>

mere_status mere_fault_status(const mere_fault *fault, size_t series) {
    char of_series[40] = "";
    if (series != SIZE_MAX) {
        snprintf(of_series, sizeof of_series, " of series %zu", series);
    }
    if (fault->kind == MERE_LAYER_FAILED) {
        return mere_fail(MERE_EINVAL, "at row %zu%s, %s", fault->row, of_series, fault->reason);
    }
    if (fault->kind == MERE_DIVERGED) {
        return mere_fail(MERE_ENUMERIC,
                         "the model diverged: its values are not finite at step %zu%s", fault->row,
                         of_series);
    }
    return mere_fail(MERE_EINVAL, "%s row %zu%s, column %zu, is %s (%g)",
                     fault->kind == MERE_BAD_INPUT ? "input" : "target", fault->row, of_series,
                     fault->column, isinf(fault->value) ? "infinite" : "too large", fault->value);
}

static bool load(const mere_model *model, const mere_view *to, size_t lane, const double *rows,
                 size_t row, bool targets, const mere_view *known, mere_fault *fault) {
    rows += row * to->width;
    const double *scaling = targets ? model->output_scaling : model->input_scaling;
    const size_t bad = mere_transfer_for(model->target)
                           ->load(to, lane, rows, scaling, mere_model_mark(model), known);
    if (bad != SIZE_MAX) {
        *fault = (mere_fault){targets ? MERE_BAD_TARGET : MERE_BAD_INPUT, row + bad / to->width,
                              bad % to->width, rows[bad], NULL};
    }
    return bad == SIZE_MAX;
}

bool mere_feed(const mere_model *model, const mere_memory *memory, size_t lane,
               const mere_series *series, size_t row, size_t steps, mere_pass pass,
               mere_fault *fault) {
    const mere_view input = mere_model_buffer(memory, model->input, model->inputs, steps);
    const mere_view known = mere_model_state(memory, model->known_input, model->inputs);
    if (!load(model, &input, lane, series->inputs, row, false,
              mere_takes_gaps(model) ? NULL : &known, fault)) {
        return false;
    }
    if (!pass.taught) {
        return true;
    }
    const mere_view last = mere_model_state(memory, model->last_output, model->outputs);
    const mere_view taught = mere_model_buffer(memory, model->taught, model->outputs, steps + 1);
    const mere_view targets = mere_view_steps(&taught, 1, steps);
    mere_transfer_for(model->target)->copy(&taught, lane, &last, lane);
    return load(model, &targets, lane, series->targets, row, true, &last, fault);
}

static void advance(const mere_model *model, const mere_memory *memory, size_t steps,
                    mere_pass pass) {
    const mere_view last = mere_model_state(memory, model->last_output, model->outputs);
    if (model->readout && model->readout->needs.state > 0) {
        // a readout that has a state must take every step
        pass.readout = true;
        pass.unread = 0;
    }
    mere_view feedback = last;
    feedback.stride = 0;
    if (pass.taught) {
        feedback = mere_model_buffer(memory, model->taught, model->outputs, steps);
    }
    mere_block block = {
        .in = mere_model_buffer(memory, model->input, model->inputs, steps),
        .out = mere_model_buffer(memory, model->feature_rows, model->features, steps),
        .feedback = &feedback,
        .memory = memory,
        .training = pass.training,
        .adapting = pass.adapting,
        .unread = pass.unread,
    };
    for (size_t lane = 0; lane < memory->lanes; lane++) {
        memory->failures[lane].reason[0] = '\0';
    }
    // a chain of one layer only adds a call
    const mere_layer *body = model->body->child_count == 1 ? model->body->children[0] : model->body;
    mere_layer_run(body, &block);

    const bool reads_out = pass.readout && model->readout && model->readout->packed;
    if (reads_out) {
        const mere_view outputs = mere_model_buffer(memory, model->output, model->outputs, steps);
        block.in = mere_view_steps(&block.out, pass.unread, steps - pass.unread);
        block.out = mere_view_steps(&outputs, pass.unread, steps - pass.unread);
        block.unread = 0;
        model->readout->ops->forward(model->readout, &block);
    }
    if (!pass.taught && (reads_out || (pass.readout && !model->readout))) {
        const mere_view newest = mere_view_steps(&block.out, block.out.steps - 1, 1);
        mere_view_copy(&last, &newest);
    }
    for (size_t lane = 0; lane < memory->lanes; lane++) {
        memory->clock[lane] += steps;
    }
}

void mere_prime(const mere_model *model, const mere_memory *memory, mere_pass pass) {
    if (memory->lanes > 1 || memory->clock[0] > 0) {
        return;
    }
    const mere_pass silent = {.readout = model->feedback && !pass.taught, .taught = pass.taught};
    for (size_t k = 0; k < model->priming; k++) {
        advance(model, memory, 1, silent);
    }
}

void mere_advance(const mere_model *model, const mere_memory *memory, size_t steps,
                  mere_pass pass) {
    mere_prime(model, memory, pass);
    advance(model, memory, steps, pass);
}

bool mere_advanced(const mere_memory *memory, size_t lane, size_t row, mere_fault *fault) {
    const mere_failure *failure = &memory->failures[lane];
    if (failure->reason[0]) {
        *fault = (mere_fault){
            .kind = MERE_LAYER_FAILED, .row = row + failure->step, .reason = failure->reason};
    }
    return !failure->reason[0];
}

bool mere_collect(const mere_model *model, const mere_memory *memory, size_t lane, bool features,
                  size_t row, size_t first, size_t end, double *out, mere_fault *fault) {
    if (!mere_advanced(memory, lane, row, fault)) {
        return false;
    }
    const mere_view all = features
                              ? mere_model_buffer(memory, model->feature_rows, model->features, end)
                              : mere_model_buffer(memory, model->output, model->outputs, end);
    const mere_view wanted = mere_view_steps(&all, first, end - first);
    const size_t bad = mere_transfer_for(model->target)
                           ->store(out, &wanted, lane, features ? NULL : model->output_scaling);
    if (bad != SIZE_MAX) {
        *fault = (mere_fault){.kind = MERE_DIVERGED, .row = row + first + bad};
    }
    return bad == SIZE_MAX;
}

mere_status mere_advance_row(const mere_model *model, const mere_memory *memory,
                             const mere_series *series, size_t row) {
    const mere_pass pass = {.readout = model->feedback};
    mere_fault fault;
    if (!mere_feed(model, memory, 0, series, row, 1, pass, &fault)) {
        return mere_fault_status(&fault, SIZE_MAX);
    }
    mere_advance(model, memory, 1, pass);
    return mere_advanced(memory, 0, row, &fault) ? MERE_OK : mere_fault_status(&fault, SIZE_MAX);
}
