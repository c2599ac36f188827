// Learning while running. A failure must leave the model as it was, so a series works on a copy.
// That would be too dear for a single row, which is instead tried first without learning.
#include "model/advance.h"
#include "model/stream.h"

#include <string.h>

static mere_status take_step(const mere_model *model, const mere_memory *memory,
                             const double *input, mere_pass pass, bool features, double *out) {
    mere_fault fault;
    if (!mere_feed(model, memory, 0, &(mere_series){1, input, NULL}, 0, 1, pass, &fault)) {
        return mere_fault_status(&fault, SIZE_MAX);
    }
    mere_advance(model, memory, 1, pass);
    MERE_TRY(pass.adapting ? *pass.adapting : MERE_OK);
    const bool sound = out ? mere_collect(model, memory, 0, features, 0, 0, 1, out, &fault)
                           : mere_advanced(memory, 0, 0, &fault);
    return sound ? MERE_OK : mere_fault_status(&fault, SIZE_MAX);
}

static mere_status adapt_row(mere_model *model, mere_state *state, const double *input,
                             bool features, double *out) {
    const mere_memory *memory = &state->memory;
    const size_t bytes = state->size.state * memory->feature;
    const uint64_t clock = memory->clock[0];
    memcpy(state->backup, memory->state, bytes);
    mere_status adapting = MERE_OK;
    mere_status *const trials[] = {NULL, &adapting};
    mere_status status = MERE_OK;
    for (size_t t = 0; t < MERE_LENGTH(trials) && status == MERE_OK; t++) {
        const mere_pass pass = {.readout = true, .adapting = trials[t]};
        status = take_step(model, memory, input, pass, features, out);
        if (status != MERE_OK || !pass.adapting) {
            memcpy(memory->state, state->backup, bytes);
            memory->clock[0] = clock;
        }
    }
    return status;
}

static mere_status discard(void *context, const mere_row *rows, size_t count) {
    (void)context;
    (void)rows;
    (void)count;
    return MERE_OK;
}

static mere_status adapt_series(mere_model *model, mere_state *state, mere_stream stream) {
    mere_model *pupil = NULL;
    mere_status adapting = MERE_OK;
    stream.adapting = &adapting;
    mere_status status = mere_model_copy(model, &pupil);
    status = status == MERE_OK ? mere_state_new(pupil, &stream.end) : status;
    status = status == MERE_OK ? mere_stream_run(pupil, &stream) : status;
    status = adapting == MERE_OK ? status : adapting;
    if (status == MERE_OK) {
        mere_model_swap(model, pupil);
        status = state ? mere_state_copy(state, stream.end) : MERE_OK;
    }
    mere_state_free(stream.end);
    mere_model_free(pupil);
    return status;
}

mere_status mere_adapt(mere_model *model, mere_state *state, size_t rows, const double *inputs,
                       const mere_adapt_options *options, double *out) {
    const mere_adapt_options given = options ? *options : (mere_adapt_options){0};
    if (!model || (rows > 0 && !inputs)) {
        return mere_fail(MERE_EINVAL, "the model or an array is NULL");
    }
    const bool features = given.features || !out;
    MERE_TRY(state ? mere_state_check(model, state) : MERE_OK);
    MERE_TRY(features ? MERE_OK : mere_model_check_ready(model));
    if (rows == 0) {
        return MERE_OK;
    }
    if (rows == 1 && state) {
        return adapt_row(model, state, inputs, features, out);
    }
    return adapt_series(model, state,
                        (mere_stream){.series = &(mere_series){rows, inputs, NULL},
                                      .count = 1,
                                      .features = features,
                                      .in_order = true,
                                      .start = state,
                                      .out = out,
                                      .consumer = {.take = discard, .batch_rows = 64},
                                      .progress = given.progress,
                                      .stage = "adapting"});
}
