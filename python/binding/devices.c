// Budgets of memory, and classifiers of streams.
#include "reports.h"
#include "sequences.h"
#include "task.h"

FUNCTION(shrink_to_fit) {
    engine *self = NULL;
    mere_memory_budget budget = {0};
    mere_export_options form = {0};
    PyObject *inputs = NULL, *answers = NULL, *progress = NULL;
    int whole = false;
    sequences given = {0};
    if (!PyArg_ParseTuple(args, "O&OOp(O&O&O&)O&O&O", as_engine, &self, &inputs, &answers, &whole,
                          as_size, &budget.flash_bytes, as_size, &budget.ram_bytes, as_size,
                          &budget.weight_bytes, as_export_form, &form, as_size, &budget.seed,
                          &progress) ||
        !(whole ? read_sequences(inputs, answers, &given)
                : series_for(self, inputs, answers, false, &given.list))) {
        return NULL;
    }
    call c;
    const mere_data data = whole ? given.data : data_of(&given.list);
    budget.precision = form.precision;
    budget.arduino = form.arduino;
    budget.progress = &c.progress;
    mere_export_report report;
    PyObject *result = NULL;
    if (call_begin(&c, &self->calls, READS, progress)) {
        mere_model *small = NULL;
        const mere_status status = mere_shrink_to_fit(self->model, &data, &budget, &small, &report);
        result = end_with_engine(&c, status, small);
    }
    sequences_release(&given);
    return result ? Py_BuildValue("NN", result, export_report_to_python(&report)) : NULL;
}

FUNCTION(with_windows) {
    engine *self = NULL;
    mere_window_options options = {0};
    PyObject *inputs = NULL, *answers = NULL;
    sequences given;
    if (!PyArg_ParseTuple(args, "O&OOO&O&d", as_engine, &self, &inputs, &answers, as_size,
                          &options.window, as_size, &options.hop, &options.threshold) ||
        !read_sequences(inputs, answers, &given)) {
        return NULL;
    }
    call c;
    options.progress = &c.progress;
    PyObject *result = NULL;
    if (call_begin(&c, &self->calls, READS, Py_None)) {
        mere_model *copy = NULL;
        mere_status status = mere_model_copy(self->model, &copy);
        status = status == MERE_OK ? mere_set_windows(copy, &given.data, &options) : status;
        if (status != MERE_OK) {
            mere_model_free(copy);
        }
        result = end_with_engine(&c, status, status == MERE_OK ? copy : NULL);
    }
    sequences_release(&given);
    return result;
}

// Writes a label and a percentage for each row, and for the stream's end.
static mere_status listen_to(const mere_model *model, const mere_array *rows, double *out) {
    mere_listener *listener = NULL;
    mere_status status = mere_listener_new(model, &listener);
    for (size_t t = 0; status == MERE_OK && t <= rows->rows; t++) {
        mere_answer answer = t < rows->rows ? (mere_answer){0} : mere_listen_end(listener);
        status = mere_listen(listener, t < rows->rows, rows->values + t * rows->cols, &answer);
        out[2 * t] = answer.label;
        out[2 * t + 1] = answer.percent;
    }
    mere_listener_free(listener);
    return status;
}

FUNCTION(listen) {
    engine *self = NULL;
    mere_array rows;
    if (!PyArg_ParseTuple(args, "O&O&", as_engine, &self, as_matrix, &rows)) {
        return NULL;
    }
    if (rows.cols != self->inputs) {
        return PyErr_Format(PyExc_ValueError,
                            "the model takes %zu channels, but the stream has %zu", self->inputs,
                            rows.cols);
    }
    call c;
    PyObject *out = begin_with(&c, &self->calls, READS, Py_None, new_matrix(rows.rows + 1, 2));
    return out ? end_with(&c, listen_to(self->model, &rows, values_of(out)), out) : NULL;
}

PyMethodDef devices_functions[] = {ENTRY(shrink_to_fit), ENTRY(with_windows), ENTRY(listen), {0}};
