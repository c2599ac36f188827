// Making descriptions from Python's values, and reading them back.
#include "arrays.h"
#include "call.h"
#include "kinds.h"

static void release_spec(void *spec) {
    mere_spec_free(spec);
}

static const handle_kind spec_handle = {"mere.spec", release_spec};

PyObject *spec_to_python(mere_spec *spec) {
    if (!succeeded(mere_spec_check(spec))) {
        mere_spec_free(spec);
        return NULL;
    }
    return handle_new(&spec_handle, spec);
}

int as_spec(PyObject *object, void *spec) {
    return (*(const mere_spec **)spec = handle_get(&spec_handle, object)) != NULL;
}

static bool set_specs(mere_spec *spec, const char *name, PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    mere_spec **specs = PyMem_Calloc((size_t)count + 1, sizeof(mere_spec *));
    bool ok = specs || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        ok = as_spec(PyTuple_GetItem(tuple, i), &specs[i]);
    }
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        specs[i] = mere_spec_copy(specs[i]);
    }
    ok = ok && succeeded(mere_spec_set_specs(spec, name, specs));
    PyMem_Free(specs);
    return ok;
}

static bool set_texts(mere_spec *spec, const char *name, PyObject *tuple) {
    const char **texts = NULL;
    const bool ok =
        texts_from_python(tuple, &texts) && succeeded(mere_spec_set_texts(spec, name, texts));
    PyMem_Free(texts);
    return ok;
}

static bool set_whole_number(mere_spec *spec, const char *name, PyObject *value) {
    const size_t count = PyLong_AsSize_t(value);
    if (!PyErr_Occurred()) {
        return succeeded(mere_spec_set_count(spec, name, count));
    }
    PyErr_Clear();
    const double real = PyLong_AsDouble(value);
    return !PyErr_Occurred() && succeeded(mere_spec_set_real(spec, name, real));
}

// The value's type chooses the setter, so that the library is the one to refuse a wrong type.
static bool set_option(mere_spec *spec, const char *name, PyObject *value) {
    const mere_option *option = mere_option_named(mere_spec_kind(spec), name);
    if (!option) {
        PyErr_Format(PyExc_TypeError, "%s", mere_last_error());
        return false;
    }
    if (PyBool_Check(value)) {
        return succeeded(mere_spec_set_flag(spec, name, value == Py_True));
    }
    if (PyLong_Check(value)) {
        return set_whole_number(spec, name, value);
    }
    if (PyFloat_Check(value)) {
        return succeeded(mere_spec_set_real(spec, name, PyFloat_AsDouble(value)));
    }
    if (PyUnicode_Check(value)) {
        const char *text = NULL;
        return PyArg_Parse(value, "s", &text) && succeeded(mere_spec_set_text(spec, name, text));
    }
    if (PyTuple_Check(value)) {
        return (option->type == MERE_TEXTS ? set_texts : set_specs)(spec, name, value);
    }
    const mere_spec *nested = NULL;
    return as_spec(value, &nested) &&
           succeeded(mere_spec_set_spec(spec, name, mere_spec_copy(nested)));
}

// Sets the options in a dict on a spec, which it takes over.
static PyObject *with_options(mere_spec *spec, PyObject *options) {
    Py_ssize_t position = 0;
    PyObject *key = NULL, *value = NULL;
    while (mere_spec_kind(spec) && PyDict_Next(options, &position, &key, &value)) {
        const char *name = NULL;
        if (!PyArg_Parse(key, "s", &name) || !set_option(spec, name, value)) {
            mere_spec_free(spec);
            return NULL;
        }
    }
    return spec_to_python(spec);
}

FUNCTION(spec_new) {
    const char *type = NULL;
    PyObject *options = NULL;
    if (!PyArg_ParseTuple(args, "sO!", &type, &PyDict_Type, &options)) {
        return NULL;
    }
    return with_options(mere_spec_new(type), options);
}

FUNCTION(spec_with) {
    const mere_spec *spec = NULL;
    PyObject *options = NULL;
    if (!PyArg_ParseTuple(args, "O&O!", as_spec, &spec, &PyDict_Type, &options)) {
        return NULL;
    }
    return with_options(mere_spec_copy(spec), options);
}

FUNCTION(spec_of_weights) {
    mere_array array;
    if (!PyArg_ParseTuple(args, "O&", as_weights, &array)) {
        return NULL;
    }
    return spec_to_python(mere_weights_from(&array));
}

FUNCTION(spec_type) {
    const mere_spec *spec = NULL;
    if (!PyArg_ParseTuple(args, "O&", as_spec, &spec)) {
        return NULL;
    }
    return PyUnicode_FromString(mere_spec_kind(spec)->name);
}

FUNCTION(spec_given) {
    const mere_spec *spec = NULL;
    if (!PyArg_ParseTuple(args, "O&", as_spec, &spec)) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    for (const mere_option *o = mere_spec_kind(spec)->options; list && o && o->name; o++) {
        if (mere_spec_has(spec, o->name)) {
            const char *field = (const char *)mere_spec_options(spec) + o->offset;
            append(&list, Py_BuildValue("sN", o->name, field_to_python(o, field)));
        }
    }
    return list;
}

FUNCTION(spec_values) {
    const mere_spec *spec = NULL;
    mere_array values;
    if (!PyArg_ParseTuple(args, "O&", as_spec, &spec) ||
        !succeeded(mere_weights_given(spec, &values))) {
        return NULL;
    }
    return weights_to_python(&values);
}

FUNCTION(apply) {
    const mere_spec *layer = NULL;
    mere_array in;
    call c;
    if (!PyArg_ParseTuple(args, "O&O&", as_spec, &layer, as_matrix, &in) ||
        !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    double *out = NULL;
    size_t width = 0;
    const bool ok =
        call_end(&c, mere_apply(mere_spec_copy(layer), in.rows, in.cols, in.values, &out, &width));
    PyObject *result = ok ? copy_matrix(in.rows, width, out) : NULL;
    free(out);
    return result;
}

PyMethodDef spec_functions[] = {
    ENTRY(spec_new),   ENTRY(spec_with),   ENTRY(spec_of_weights), ENTRY(spec_type),
    ENTRY(spec_given), ENTRY(spec_values), ENTRY(apply),           {0},
};
