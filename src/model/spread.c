// How far the members of an ensemble disagree.
#include "model/parts.h"

#include <string.h>

typedef struct {
    const mere_model *model;
    const mere_state *state;
    size_t rows;
    const double *inputs;  // in a closed loop, those that are known
    bool closed;
    double *outputs, *mean, *squares;
} request;

// Writes a member's outputs, which stay NaN from any step at which it diverges.
static mere_status follow(const request *r, const mere_model *member, mere_state *state) {
    if (!r->closed) {
        return mere_run(member, state, r->rows, r->inputs, r->outputs, NULL);
    }
    for (size_t k = 0; k < r->rows * member->outputs; k++) {
        r->outputs[k] = NAN;
    }
    const mere_status status =
        mere_forecast_known(member, state, r->rows, r->inputs, r->outputs, NULL);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

// Welford's update.
static mere_status add_member(const request *r, size_t index) {
    mere_model *member = NULL;
    mere_state *state = NULL;
    MERE_TRY(mere_model_part(r->model, r->state, index, &member, &state));
    mere_status status = state ? MERE_OK : mere_state_new(member, &state);
    status = status == MERE_OK ? follow(r, member, state) : status;
    for (size_t k = 0; status == MERE_OK && k < r->rows * member->outputs; k++) {
        const double offset = r->outputs[k] - r->mean[k];
        r->mean[k] += offset / (double)(index + 1);
        r->squares[k] += offset * (r->outputs[k] - r->mean[k]);
    }
    mere_state_free(state);
    mere_model_free(member);
    return status;
}

static mere_status find_spread(request r, double *spread, const mere_progress *progress) {
    const size_t members = mere_model_parts(r.model);
    if (members == 0 || r.model->readout->spec->kind->options != mere_ensemble_table) {
        return mere_fail(MERE_EINVAL, "only an ensemble has a spread");
    }
    if (!spread) {
        return mere_fail(MERE_EINVAL, "the array for the spread is NULL");
    }
    const size_t size = mere_times(r.rows, r.model->outputs);
    r.outputs = mere_alloc(size, 3 * sizeof(double));
    if (!r.outputs) {
        return MERE_ENOMEM;
    }
    r.mean = r.outputs + size;
    r.squares = r.mean + size;
    mere_status status = MERE_OK;
    for (size_t k = 0; status == MERE_OK && k < members; k++) {
        status = mere_report(progress, "running the members", (double)k / (double)members);
        status = status == MERE_OK ? add_member(&r, k) : status;
    }
    for (size_t k = 0; status == MERE_OK && k < size; k++) {
        spread[k] = isfinite(r.squares[k]) ? sqrt(r.squares[k] / (double)(members - 1)) : INFINITY;
    }
    free(r.outputs);
    return status;
}

mere_status mere_run_spread(const mere_model *model, const mere_state *state, size_t rows,
                            const double *inputs, double *spread, const mere_progress *progress) {
    return find_spread((request){model, state, rows, inputs, .closed = false}, spread, progress);
}

mere_status mere_forecast_spread(const mere_model *model, const mere_state *state, size_t steps,
                                 const double *known, double *spread,
                                 const mere_progress *progress) {
    return find_spread((request){model, state, steps, known, .closed = true}, spread, progress);
}
