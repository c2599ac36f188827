// The names of a model's columns, and the labels of its classes.
#include "internal/names.h"
#include "engine.h"

FUNCTION(names) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    const mere_names names = mere_model_names(self->model);
    return end_with(
        &c, MERE_OK,
        Py_BuildValue("NN", texts_to_python(names.inputs), texts_to_python(names.targets)));
}

FUNCTION(set_names) {
    engine *self = NULL;
    PyObject *given[2];
    const char **inputs = NULL, **targets = NULL;
    call c;
    const bool ok = PyArg_ParseTuple(args, "O&OO", as_engine, &self, &given[0], &given[1]) &&
                    texts_from_python(given[0], &inputs) && texts_from_python(given[1], &targets) &&
                    call_enter(&c, &self->calls, CHANGES) &&
                    call_end(&c, mere_model_set_names(self->model, (mere_names){inputs, targets}));
    PyMem_Free(inputs);
    PyMem_Free(targets);
    return none_if(ok);
}

// Gives the type of a classifier's labels, after setting it if one is given.
FUNCTION(label_type) {
    engine *self = NULL;
    int given = MERE_LABELS_UNSTATED;
    call c;
    if (!PyArg_ParseTuple(args, "O&|i", as_engine, &self, &given) ||
        !call_enter(&c, &self->calls, given ? CHANGES : READS)) {
        return NULL;
    }
    const mere_status status = given ? mere_model_set_label_type(self->model, given) : MERE_OK;
    return end_with(&c, status, PyLong_FromLong(mere_model_label_type(self->model)));
}

static PyObject *matches(const char *const *classes, const char *const *labels, size_t count) {
    size_t *indices = PyMem_Calloc(count + 1, sizeof *indices);
    if (!indices) {
        return PyErr_NoMemory();
    }
    const bool ok = succeeded(mere_match_labels(classes, labels, count, indices));
    PyObject *result = ok ? copy_counts(count, indices) : NULL;
    PyMem_Free(indices);
    return result;
}

FUNCTION(match_labels) {
    PyObject *given[2];
    const char **classes = NULL, **labels = NULL;
    const bool ok =
        PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &given[0], &PyTuple_Type, &given[1]) &&
        texts_from_python(given[0], &classes) && texts_from_python(given[1], &labels);
    PyObject *result = ok ? matches(classes, labels, (size_t)PyTuple_Size(given[1])) : NULL;
    PyMem_Free(classes);
    PyMem_Free(labels);
    return result;
}

PyMethodDef names_functions[] = {
    ENTRY(names), ENTRY(set_names), ENTRY(label_type), ENTRY(match_labels), {0}};
