// Fitting a readout, whole or in parts. Python holds sums as their bytes.
#include "train.h"

bool begin_fitting(fitting *fit, PyObject *args, call_access access) {
    PyObject *inputs = NULL, *targets = NULL, *progress = NULL;
    size_t warmup = 0;
    int last_only = false;
    if (!PyArg_ParseTuple(args, "O&OOO&pO", as_engine, &fit->engine, &inputs, &targets, as_size,
                          &warmup, &last_only, &progress) ||
        !series_for(fit->engine, inputs, targets, last_only, &fit->data)) {
        return false;
    }
    fit->options = (mere_fit_options){
        .warmup = warmup, .last_only = last_only, .progress = &fit->call.progress};
    if (!call_begin(&fit->call, &fit->engine->calls, access, progress)) {
        series_release(&fit->data);
        return false;
    }
    return true;
}

bool end_fitting(fitting *fit, mere_status status) {
    const bool ok = call_end(&fit->call, status);
    series_release(&fit->data);
    return ok;
}

mere_status keep_sums(engine *self, mere_status status, mere_sums *sums) {
    if (status == MERE_OK) {
        mere_sums_free(self->sums);
        self->sums = sums;
    } else {
        mere_sums_free(sums);
    }
    return status;
}

FUNCTION(fit) {
    fitting fit;
    if (!begin_fitting(&fit, args, CHANGES)) {
        return NULL;
    }
    engine *self = fit.engine;
    const mere_status status =
        mere_fit(self->model, self->state, fit.data.series, fit.data.count, &fit.options);
    return none_if(end_fitting(&fit, keep_sums(self, status, NULL)));
}

static mere_status fit_scaling(const fitting *fit) {
    return mere_fit_scaling(fit->engine->model, fit->data.series, fit->data.count, &fit->options);
}

FUNCTION(fit_scaling) {
    fitting fit;
    return none_if(begin_fitting(&fit, args, CHANGES) && end_fitting(&fit, fit_scaling(&fit)));
}

FUNCTION(fit_plasticity) {
    fitting fit;
    if (!begin_fitting(&fit, args, CHANGES)) {
        return NULL;
    }
    engine *self = fit.engine;
    const mere_status status = mere_fit_plasticity(self->model, self->state, fit.data.series,
                                                   fit.data.count, &fit.options);
    return none_if(end_fitting(&fit, keep_sums(self, status, NULL)));
}

static mere_status sum_up(const fitting *fit, mere_state *state, mere_sums **sums) {
    const mere_model *model = fit->engine->model;
    TRY(mere_sums_new(model, sums));
    return mere_sums_add(*sums, model, state, fit->data.series, fit->data.count, &fit->options);
}

// The engine's state moves only if all succeeds.
static mere_status fit_further(const fitting *fit, mere_state **state, mere_sums **sums) {
    engine *self = fit->engine;
    TRY(mere_state_new(self->model, state));
    if (goes_on(fit)) {
        TRY(mere_state_copy(*state, self->state));
    }
    TRY(self->sums ? MERE_OK : fit_scaling(fit));
    TRY(sum_up(fit, *state, sums));
    TRY(self->sums ? mere_sums_merge(*sums, self->sums) : MERE_OK);
    TRY(mere_sums_solve(*sums, self->model));
    return mere_state_copy(self->state, *state);
}

FUNCTION(partial_fit) {
    fitting fit;
    if (!begin_fitting(&fit, args, CHANGES)) {
        return NULL;
    }
    const mere_model_info info = mere_model_about(fit.engine->model);
    if (info.online) {
        return none_if(end_fitting(&fit, learn_further(&fit)));
    }
    if (info.has_readout && info.ready && !fit.engine->sums) {
        end_fitting(&fit, MERE_OK);
        PyErr_SetString(PyExc_ValueError,
                        "partial_fit would discard the readout's weights, which did not come from "
                        "partial_fit: use it for all of the data, on a new model");
        return NULL;
    }
    mere_state *state = NULL;
    mere_sums *sums = NULL;
    const mere_status status = fit_further(&fit, &state, &sums);
    mere_state_free(state);
    return none_if(end_fitting(&fit, keep_sums(fit.engine, status, sums)));
}

typedef struct {
    void *bytes;
    size_t size, rows;
} written_sums;

// Writes sums, which it frees, if the status allows.
static mere_status write_sums(mere_status status, mere_sums *sums, written_sums *written) {
    *written = (written_sums){0};
    if (status == MERE_OK) {
        written->rows = mere_sums_rows(sums);
        status = mere_sums_to_bytes(sums, &written->bytes, &written->size);
    }
    mere_sums_free(sums);
    return status;
}

static PyObject *sums_to_python(bool ok, const written_sums *written) {
    if (!ok) {
        free(written->bytes);
        return NULL;
    }
    return Py_BuildValue("nN", (Py_ssize_t)written->rows,
                         take_bytes(written->bytes, written->size));
}

// From rest, or onward from the engine's state, which then moves to the end.
static PyObject *sums_of(PyObject *args, bool onward) {
    fitting fit;
    if (!begin_fitting(&fit, args, onward ? CHANGES : READS)) {
        return NULL;
    }
    mere_sums *sums = NULL;
    written_sums written;
    const mere_status status = sum_up(&fit, onward ? fit.engine->state : NULL, &sums);
    return sums_to_python(end_fitting(&fit, write_sums(status, sums, &written)), &written);
}

FUNCTION(sums) {
    return sums_of(args, false);
}

FUNCTION(sums_onward) {
    return sums_of(args, true);
}

FUNCTION(merge_sums) {
    const char *bytes[2];
    Py_ssize_t sizes[2];
    call c;
    if (!PyArg_ParseTuple(args, "y#y#", &bytes[0], &sizes[0], &bytes[1], &sizes[1]) ||
        !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    mere_sums *sums[2] = {NULL, NULL};
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < 2; i++) {
        status = mere_sums_from_bytes(bytes[i], (size_t)sizes[i], &sums[i]);
    }
    status = status == MERE_OK ? mere_sums_merge(sums[0], sums[1]) : status;
    mere_sums_free(sums[1]);
    written_sums written;
    return sums_to_python(call_end(&c, write_sums(status, sums[0], &written)), &written);
}

FUNCTION(solve) {
    engine *self = NULL;
    const char *bytes = NULL;
    Py_ssize_t size = 0;
    call c;
    if (!PyArg_ParseTuple(args, "O&y#", as_engine, &self, &bytes, &size) ||
        !call_begin(&c, &self->calls, CHANGES, Py_None)) {
        return NULL;
    }
    mere_sums *sums = NULL;
    mere_status status = mere_sums_from_bytes(bytes, (size_t)size, &sums);
    status = status == MERE_OK ? mere_sums_solve(sums, self->model) : status;
    return none_if(call_end(&c, keep_sums(self, status, sums)));
}

PyMethodDef train_functions[] = {
    ENTRY(fit),         ENTRY(fit_scaling), ENTRY(fit_plasticity),
    ENTRY(partial_fit), ENTRY(sums),        ENTRY(sums_onward),
    ENTRY(merge_sums),  ENTRY(solve),       {0},
};
