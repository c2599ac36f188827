// The states between the pieces of a series.
#include "internal/pieces.h"
#include "model/plan.h"
#include "readout/training.h"

mere_status mere_state_seek(const mere_model *model, mere_state *state, size_t row) {
    MERE_TRY(mere_reset(model, state));
    state->memory.clock[0] = row > 0 ? model->priming + row : 0;
    return MERE_OK;
}

static mere_status drive(const mere_model *model, const mere_training *training, double *last) {
    mere_stream stream = mere_training_stream(training);
    stream.last_only = true;
    stream.out = last;
    MERE_TRY(mere_stream_run(model, &stream));
    return mere_training_finish(model, training);
}

mere_status mere_drive(const mere_model *model, mere_state *state, const mere_series *series,
                       const mere_progress *progress) {
    mere_training training = {series, 1, {.progress = progress}, .start = state};
    MERE_TRY(mere_training_check(model, &training));
    MERE_TRY(mere_state_check(model, state));
    double *last = mere_alloc(model->features, sizeof *last);
    mere_status status = last ? mere_state_new(model, &training.end) : MERE_ENOMEM;
    status = status == MERE_OK ? drive(model, &training, last) : status;
    status = status == MERE_OK ? mere_state_copy(state, training.end) : status;
    mere_state_free(training.end);
    free(last);
    return status;
}

bool mere_states_meet(const mere_model *model, const mere_state *a, const mere_state *b) {
    return mere_state_check(model, a) == MERE_OK && mere_state_check(model, b) == MERE_OK &&
           a->memory.clock[0] == b->memory.clock[0] &&
           mere_state_distance(model, a, b) <= mere_seam_tolerance(model);
}
