// A Python function as a layer. The descriptions that point to it keep it alive.
#include "arrays.h"
#include "call.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    mere_callback callback;
    PyObject *function;
    bool is_slope;  // of an ODE
    atomic_long owners;
} python_layer;

static void count_owner(void *context, int change) {
    python_layer *layer = context;
    if (atomic_fetch_add(&layer->owners, change) + change == 0) {
        const interlude before = callback_begin();
        Py_DECREF(layer->function);
        callback_end(before);
        free(layer);
    }
}

static bool read_vector(PyObject *result, double *values, size_t length, const char *option) {
    if (result == Py_None) {
        PyErr_SetString(PyExc_TypeError, "the layer's function gave None, not numbers");
        return false;
    }
    PyObject *array = PyArray_FROM_OTF(result, NPY_DOUBLE, NPY_ARRAY_IN_ARRAY);
    const size_t size = array ? (size_t)PyArray_SIZE((PyArrayObject *)array) : 0;
    if (array && size != length) {
        PyErr_Format(PyExc_ValueError, "the layer's function gave %zu values, but %s is %zu", size,
                     option, length);
    } else if (array) {
        memcpy(values, values_of(array), length * sizeof *values);
    }
    Py_XDECREF(array);
    return !PyErr_Occurred();
}

static bool read_result(PyObject *result, const mere_custom_row *row) {
    if (row->state_size == 0) {
        return read_vector(result, row->output, row->outputs, "outputs");
    }
    if (!PyTuple_Check(result) || PyTuple_Size(result) != 2) {
        PyErr_SetString(PyExc_TypeError,
                        "Custom: with a state_size, the function must return (output, state)");
        return false;
    }
    return read_vector(PyTuple_GetItem(result, 0), row->output, row->outputs, "outputs") &&
           read_vector(PyTuple_GetItem(result, 1), row->state, row->state_size, "state_size");
}

// The function gets copies, since it may keep them.
static bool call_function(const python_layer *layer, const mere_custom_row *row) {
    PyObject *input = copy_vector(row->inputs, row->input);
    PyObject *state = input && row->state_size ? copy_vector(row->state_size, row->state) : NULL;
    PyObject *first = layer->is_slope ? state : input;
    PyObject *second = layer->is_slope ? input : state;
    PyObject *result = PyErr_Occurred()
                           ? NULL
                           : PyObject_CallFunctionObjArgs(layer->function, first, second, NULL);
    const bool ok =
        result && (layer->is_slope ? read_vector(result, row->output, row->outputs, "variables")
                                   : read_result(result, row));
    Py_XDECREF(result);
    Py_XDECREF(state);
    Py_XDECREF(input);
    return ok;
}

// An exception stays set, and is raised when the library's call returns.
static const char *step(void *context, const mere_custom_row *row) {
    const python_layer *layer = context;
    const interlude before = callback_begin();
    const bool ok = !PyErr_Occurred() && call_function(layer, row);
    callback_end(before);
    return ok ? NULL : "its function raised an exception";
}

FUNCTION(custom_new) {
    PyObject *function = NULL;
    size_t variables = 0;  // of an ODE
    if (!PyArg_ParseTuple(args, "OO&", &function, as_size, &variables)) {
        return NULL;
    }
    python_layer *layer = malloc(sizeof *layer);
    if (!layer) {
        return PyErr_NoMemory();
    }
    layer->callback = (mere_callback){step, layer, count_owner};
    layer->function = Py_NewRef(function);
    layer->is_slope = variables > 0;
    atomic_init(&layer->owners, 1);
    mere_spec *spec =
        variables ? mere_ode(&layer->callback, variables) : mere_custom(&layer->callback);
    count_owner(layer, -1);
    return spec_to_python(spec);
}

FUNCTION(custom_function) {
    const mere_spec *spec = NULL;
    if (!PyArg_ParseTuple(args, "O&", as_spec, &spec)) {
        return NULL;
    }
    const char *name = mere_spec_kind(spec)->name;
    if (strcmp(name, "custom") != 0 && strcmp(name, "ode") != 0) {
        PyErr_SetString(PyExc_TypeError, "a custom layer is needed");
        return NULL;
    }
    const void *given = mere_spec_options(spec);
    const mere_callback *callback = strcmp(name, "ode") == 0
                                        ? ((const mere_ode_options *)given)->callback
                                        : ((const mere_custom_options *)given)->callback;
    return Py_NewRef(((const python_layer *)callback->context)->function);
}

PyMethodDef custom_functions[] = {ENTRY(custom_new), ENTRY(custom_function), {0}};
