// Lyapunov exponents, and the parts of fields and ensembles.
#include "engine.h"

FUNCTION(lyapunov) {
    engine *self = NULL;
    PyObject *progress = NULL;
    mere_array in;
    int mode = 0;
    call c;
    mere_lyapunov_options options = {.progress = &c.progress};
    if (!PyArg_ParseTuple(args, "O&O&iO&O&dO", as_engine, &self, as_matrix, &in, &mode, as_size,
                          &options.count, as_size, &options.steps, &options.dt, &progress) ||
        !check_width(in.cols, self->inputs, "inputs") ||
        !call_begin(&c, &self->calls, READS, progress)) {
        return NULL;
    }
    options.mode = (mere_lyapunov_mode)mode;
    mere_lyapunov_report report;
    if (!call_end(&c, mere_lyapunov(self->model, in.rows, in.values, &options, &report))) {
        return NULL;
    }
    PyObject *exponents = copy_vector(report.count, report.exponents);
    PyObject *errors = exponents ? copy_vector(report.count, report.errors) : NULL;
    return Py_BuildValue("NNdnN", exponents, errors, report.dimension, (Py_ssize_t)report.steps,
                         PyBool_FromLong(report.driven));
}

// Gives None past the last part.
FUNCTION(part) {
    engine *self = NULL;
    size_t index = 0;
    call c;
    if (!PyArg_ParseTuple(args, "O&O&", as_engine, &self, as_size, &index) ||
        !call_begin(&c, &self->calls, READS, Py_None)) {
        return NULL;
    }
    if (index >= mere_model_parts(self->model)) {
        return none_if(call_end(&c, MERE_OK));
    }
    mere_model *part = NULL;
    mere_state *state = NULL;
    const mere_status status = mere_model_part(self->model, self->state, index, &part, &state);
    return end_with_stream(&c, status, part, state);
}

FUNCTION(run_spread) {
    engine *self = NULL;
    PyObject *progress = NULL;
    mere_array in;
    if (!PyArg_ParseTuple(args, "O&O&O", as_engine, &self, as_matrix, &in, &progress) ||
        !check_width(in.cols, self->inputs, "inputs")) {
        return NULL;
    }
    call c;
    PyObject *out =
        begin_with(&c, &self->calls, READS, progress, new_matrix(in.rows, self->outputs));
    if (!out) {
        return NULL;
    }
    return end_with(
        &c,
        mere_run_spread(self->model, self->state, in.rows, in.values, values_of(out), &c.progress),
        out);
}

PyMethodDef dynamics_functions[] = {ENTRY(lyapunov), ENTRY(part), ENTRY(run_spread), {0}};
