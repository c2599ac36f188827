// Stepping, running and the closed loop.
#include "engine.h"

// A number, a list or a plain array as float64. Anything else, and whatever NumPy will not convert
// without loss, gives NULL with no error: the package converts or refuses it.
static PyObject *row_from_python(PyObject *row) {
    if (is_plain_array(row, NPY_DOUBLE)) {
        return Py_NewRef(row);
    }
    if (!PyArray_CheckExact(row) && !PyFloat_Check(row) && !PyList_CheckExact(row)) {
        return NULL;
    }
    PyObject *array = PyArray_FROM_O(row);
    PyObject *values = array ? PyArray_FROM_OTF(array, NPY_DOUBLE, NPY_ARRAY_IN_ARRAY) : NULL;
    Py_XDECREF(array);
    if (!values && PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear();
    }
    return values;
}

static bool check_row(const engine *self, PyArrayObject *row) {
    const int axes = PyArray_NDIM(row);
    const size_t size = (size_t)PyArray_SIZE(row);
    if (size == self->inputs && (axes < 2 || (size_t)PyArray_DIM(row, axes - 1) == size)) {
        return true;
    }
    PyErr_Format(PyExc_ValueError, "a step takes one row of %zu inputs, not %zu values%s",
                 self->inputs, size, axes < 2 ? "" : " in several rows");
    return false;
}

static PyObject *step(engine *self, const double *input) {
    PyObject *output = new_vector(self->outputs);
    call c;
    if (!output || !(self->long_steps ? call_begin(&c, &self->calls, CHANGES, Py_None)
                                      : call_enter(&c, &self->calls, CHANGES))) {
        Py_XDECREF(output);
        return NULL;
    }
    return end_with(&c, mere_step(self->model, self->state, input, values_of(output)), output);
}

// Gives None if there is no engine yet, or the row needs converting. It does without a tuple of
// arguments, whose parsing takes as long as a small step.
static PyObject *py_step(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    engine *self = NULL;
    if (count != 2) {
        PyErr_SetString(PyExc_TypeError, "step takes an engine and a row");
        return NULL;
    }
    PyObject *row =
        args[0] != Py_None && as_engine(args[0], &self) ? row_from_python(args[1]) : NULL;
    if (!row) {
        return none_if(!PyErr_Occurred());
    }
    PyObject *output = check_row(self, (PyArrayObject *)row) ? step(self, values_of(row)) : NULL;
    Py_DECREF(row);
    return output;
}

FUNCTION(run) {
    engine *self = NULL;
    mere_array in;
    int features = false, adapts = false;
    PyObject *progress = NULL;
    if (!PyArg_ParseTuple(args, "O&O&ppO", as_engine, &self, as_matrix, &in, &features, &adapts,
                          &progress) ||
        !check_width(in.cols, self->inputs, "inputs")) {
        return NULL;
    }
    call c;
    PyObject *out = begin_with(&c, &self->calls, CHANGES, progress,
                               new_matrix(in.rows, features ? self->features : self->outputs));
    if (!out) {
        return NULL;
    }
    if (adapts) {
        const mere_adapt_options options = {features, &c.progress};
        return end_with(
            &c, mere_adapt(self->model, self->state, in.rows, in.values, &options, values_of(out)),
            out);
    }
    const mere_status status = (features ? mere_features : mere_run)(
        self->model, self->state, in.rows, in.values, values_of(out), &c.progress);
    return end_with(&c, status, out);
}

FUNCTION(run_batch) {
    engine *self = NULL;
    PyObject *inputs = NULL, *progress = NULL;
    int features = false, last_only = false;
    series_list data;
    if (!PyArg_ParseTuple(args, "O&OppO", as_engine, &self, &inputs, &features, &last_only,
                          &progress) ||
        !series_for(self, inputs, Py_None, false, &data)) {
        return NULL;
    }
    call c;
    PyObject *out = begin_with(
        &c, &self->calls, READS, progress,
        new_matrix(last_only ? data.count : data.rows, features ? self->features : self->outputs));
    if (out) {
        const mere_batch_options options = {features, last_only, &c.progress};
        out = end_with(
            &c, mere_run_batch(self->model, data.series, data.count, &options, values_of(out)),
            out);
    }
    series_release(&data);
    return out;
}

// Gives the forecast, or else an ensemble's spread about it.
FUNCTION(forecast) {
    engine *self = NULL;
    size_t steps = 0;
    int spread = false;
    mere_array known = {0};
    PyObject *given = NULL, *progress = NULL;
    if (!PyArg_ParseTuple(args, "O&O&OpO", as_engine, &self, as_size, &steps, &given, &spread,
                          &progress) ||
        (given != Py_None && !as_matrix(given, &known))) {
        return NULL;
    }
    if (given != Py_None && (known.rows != steps || known.cols + self->outputs != self->inputs)) {
        return PyErr_Format(PyExc_ValueError,
                            "known is %zu x %zu, but there are %zu steps, and the model has %zu "
                            "inputs for %zu outputs",
                            known.rows, known.cols, steps, self->inputs, self->outputs);
    }
    call c;
    PyObject *out =
        begin_with(&c, &self->calls, CHANGES, progress, new_matrix(steps, self->outputs));
    if (!out) {
        return NULL;
    }
    double *values = values_of(out);
    return end_with(&c,
                    spread ? mere_forecast_spread(self->model, self->state, steps, known.values,
                                                  values, &c.progress)
                           : mere_forecast_known(self->model, self->state, steps, known.values,
                                                 values, &c.progress),
                    out);
}

PyMethodDef run_functions[] = {
    {"step", (PyCFunction)(void (*)(void))py_step, METH_FASTCALL, NULL},
    ENTRY(run),
    ENTRY(run_batch),
    ENTRY(forecast),
    {0},
};
