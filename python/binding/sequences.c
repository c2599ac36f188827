// Whole sequences: what Classifier and SequenceRegressor do.
#include "sequences.h"

#include "internal/answers.h"
#include "reports.h"

void sequences_release(sequences *given) {
    series_release(&given->list);
    PyMem_Free(given->labels);
}

static bool read_answers(PyObject *answers, sequences *given) {
    mere_array values = {0};
    if (PyTuple_Check(answers)) {
        values.rows = (size_t)PyTuple_Size(answers);
        if (!texts_from_python(answers, &given->labels)) {
            return false;
        }
    } else if (!as_matrix(answers, &values)) {
        return false;
    }
    given->data.labels = given->labels;
    given->data.values = values.values;
    given->data.targets = values.cols;
    if (values.rows != given->data.count) {
        PyErr_Format(PyExc_ValueError, "there are %zu sequences, but y has %zu rows",
                     given->data.count, values.rows);
    }
    return values.rows == given->data.count;
}

bool read_sequences(PyObject *inputs, PyObject *answers, sequences *given) {
    *given = (sequences){0};
    series_list *list = &given->list;
    if (!series_from_python(inputs, Py_None, false, list)) {
        return false;
    }
    given->data = (mere_data){.series = list->series, .count = list->count, .inputs = list->inputs};
    if (answers != Py_None && !read_answers(answers, given)) {
        sequences_release(given);
        return false;
    }
    return true;
}

// Takes None, or a matrix with a row for each sequence. After a failure the sequences are released.
static bool read_weights(PyObject *weights, bool exact, sequences *given) {
    mere_array array = {0};
    bool ok = weights == Py_None || as_matrix(weights, &array);
    if (ok && weights != Py_None && array.rows * array.cols != given->data.count) {
        PyErr_Format(PyExc_ValueError, "there are %zu sequences, but %zu weights",
                     given->data.count, array.rows * array.cols);
        ok = false;
    }
    given->data.weights = array.values;
    given->data.exact_weights = exact;
    if (!ok) {
        sequences_release(given);
    }
    return ok;
}

FUNCTION(sequences_fit) {
    PyObject *weights = NULL;
    int exact = false;
    mere_task_settings settings = {0};
    PyObject *inputs = NULL, *answers = NULL, *description = NULL, *seed = NULL;
    double sample_rate = 0;
    sequences given;
    if (!PyArg_ParseTuple(args, "OOOpOO&Od", &inputs, &answers, &weights, &exact, &description,
                          as_size, &settings.neurons, &seed, &sample_rate) ||
        (description != Py_None && !as_spec(description, &settings.description)) ||
        (seed != Py_None && !as_size(seed, &settings.seed)) ||
        !read_sequences(inputs, answers, &given) || !read_weights(weights, exact, &given)) {
        return NULL;
    }
    call c;
    given.data.sample_rate = sample_rate;
    settings.has_seed = seed != Py_None;
    settings.progress = &c.progress;
    PyObject *result = NULL;
    if (call_begin(&c, NULL, READS, Py_None)) {
        mere_model *model = NULL;
        const mere_status status = mere_task_fit(&given.data, &settings, &model, NULL);
        result = end_with_engine(&c, status, model);
    }
    sequences_release(&given);
    return result;
}

FUNCTION(sequences_predict) {
    engine *self = NULL;
    PyObject *inputs = NULL;
    sequences given;
    if (!PyArg_ParseTuple(args, "O&O", as_engine, &self, &inputs) ||
        !read_sequences(inputs, Py_None, &given)) {
        return NULL;
    }
    call c;
    PyObject *out =
        begin_with(&c, &self->calls, READS, Py_None, new_matrix(given.data.count, self->outputs));
    if (out) {
        const mere_status status =
            mere_predict_answers(self->model, &given.data, &c.progress, values_of(out), NULL);
        out = end_with(&c, status, out);
    }
    sequences_release(&given);
    return out;
}

FUNCTION(sequences_shrink) {
    PyObject *weights = NULL;
    int exact = false;
    engine *self = NULL;
    mere_shrink_options options = {MERE_SHRINK_DEFAULTS};
    PyObject *inputs = NULL, *answers = NULL, *tolerance = NULL, *progress = NULL;
    int force = false;
    sequences given;
    if (!PyArg_ParseTuple(args, "O&OOOpO&OO&pO", as_engine, &self, &inputs, &answers, &weights,
                          &exact, as_size, &options.neurons, &tolerance, as_size, &options.seed,
                          &force, &progress) ||
        (tolerance != Py_None && !PyArg_Parse(tolerance, "d", &options.tolerance)) ||
        !read_sequences(inputs, answers, &given) || !read_weights(weights, exact, &given)) {
        return NULL;
    }
    call c;
    options.force = force;
    options.progress = &c.progress;
    mere_shrink_report report;
    PyObject *result = NULL;
    if (call_begin(&c, &self->calls, READS, progress)) {
        mere_model *small = NULL;
        const mere_status status =
            mere_task_shrink(self->model, &given.data, &options, &small, &report);
        result = end_with_engine(&c, status, small);
    }
    sequences_release(&given);
    return result ? Py_BuildValue("NN", result, shrink_report_to_python(&report)) : NULL;
}

FUNCTION(sequences_export) {
    engine *self = NULL;
    const char *path = NULL;
    mere_export_options options = {0};
    PyObject *inputs = NULL, *answers = NULL;
    sequences given = {0};
    int force = false;
    if (!PyArg_ParseTuple(args, "O&yO&OOp", as_engine, &self, &path, as_export_form, &options,
                          &inputs, &answers, &force) ||
        (inputs != Py_None && !read_sequences(inputs, answers, &given))) {
        return NULL;
    }
    call c;
    options.check = inputs == Py_None ? NULL : &given.data;
    options.progress = &c.progress;
    options.force = force;
    mere_export_report report;
    const bool ok = call_begin(&c, &self->calls, READS, Py_None) &&
                    call_end(&c, mere_export(self->model, path, &options, &report));
    sequences_release(&given);
    return ok ? export_report_to_python(&report) : NULL;
}

FUNCTION(sample_rate) {
    engine *self = NULL;
    return PyArg_ParseTuple(args, "O&", as_engine, &self)
               ? PyFloat_FromDouble(mere_sample_rate(self->model))
               : NULL;
}

FUNCTION(sound_step) {
    double rate = 0;
    return PyArg_ParseTuple(args, "d", &rate) ? PyLong_FromSize_t(mere_sound_step(rate)) : NULL;
}

PyMethodDef sequences_functions[] = {ENTRY(sample_rate),
                                     ENTRY(sound_step),
                                     ENTRY(sequences_fit),
                                     ENTRY(sequences_predict),
                                     ENTRY(sequences_shrink),
                                     ENTRY(sequences_export),
                                     {0}};
