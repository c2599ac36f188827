// The module itself, with errors and the conversions of plain values.
#define IMPORTS_NUMPY
#include "call.h"

bool succeeded(mere_status status) {
    if (PyErr_Occurred()) {
        return false;
    }
    if (status == MERE_OK) {
        return true;
    }
    PyObject *type = status == MERE_ENOMEM     ? PyExc_MemoryError
                     : status == MERE_ENUMERIC ? PyExc_FloatingPointError
                     : status == MERE_EIO      ? PyExc_OSError
                                               : PyExc_ValueError;
    // "%s" replaces what is not UTF-8, as in a path or a message that was cut short
    PyErr_Format(type, "%s", mere_last_error());
    return false;
}

void append(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item) < 0)) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

PyObject *take_bytes(void *bytes, size_t size) {
    PyObject *result = Py_BuildValue("y#", bytes, (Py_ssize_t)size);
    free(bytes);
    return result;
}

PyObject *texts_to_python(const char *const *texts) {
    PyObject *list = texts ? PyList_New(0) : Py_NewRef(Py_None);
    for (; list && texts && *texts; texts++) {
        append(&list, PyUnicode_FromFormat("%s", *texts));
    }
    return list;
}

bool texts_from_python(PyObject *tuple, const char ***texts) {
    *texts = NULL;
    const Py_ssize_t count = tuple == Py_None ? -1 : PyTuple_Size(tuple);
    if (count < 0) {
        return tuple == Py_None;
    }
    const char **list = PyMem_Calloc((size_t)count + 1, sizeof *list);
    if (!list) {
        PyErr_NoMemory();
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &list[i])) {
            PyMem_Free(list);
            return false;
        }
    }
    *texts = list;
    return true;
}

static void handle_release(PyObject *capsule) {
    const handle_kind *kind = PyCapsule_GetContext(capsule);
    kind->release(PyCapsule_GetPointer(capsule, kind->name));
}

PyObject *handle_new(const handle_kind *kind, void *pointer) {
    PyObject *capsule = PyCapsule_New(pointer, kind->name, handle_release);
    if (capsule) {
        PyCapsule_SetContext(capsule, (void *)kind);
    } else {
        kind->release(pointer);
    }
    return capsule;
}

void *handle_get(const handle_kind *kind, PyObject *object) {
    void *pointer = PyCapsule_GetPointer(object, kind->name);
    if (!pointer) {
        PyErr_Format(PyExc_TypeError, "a %s is needed", kind->name);
    }
    return pointer;
}

int as_size(PyObject *object, void *size) {
    const Py_ssize_t value = PyNumber_AsSsize_t(object, PyExc_ValueError);
    if (value < 0 && !PyErr_Occurred()) {
        PyErr_Format(PyExc_ValueError, "a count must be 0 or more, not %zd", value);
    }
    *(size_t *)size = (size_t)value;
    return value >= 0;
}

FUNCTION(version) {
    return PyUnicode_FromString(mere_version());
}

FUNCTION(instruction_set) {
    return PyUnicode_FromString(mere_instruction_set());
}

FUNCTION(threads) {
    return PyLong_FromSize_t(mere_threads());
}

FUNCTION(set_threads) {
    size_t count = 0;
    if (!PyArg_ParseTuple(args, "O&", as_size, &count)) {
        return NULL;
    }
    mere_set_threads(count);
    Py_RETURN_NONE;
}

PyMethodDef module_functions[] = {
    ENTRY(version), ENTRY(instruction_set), ENTRY(threads), ENTRY(set_threads), {0},
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "mere._core", .m_size = -1};
#define TABLE(name) name##_functions,
    PyMethodDef *const tables[] = {EACH_TOPIC(TABLE) NULL};
    if (PyArray_ImportNumPyAPI() < 0 || !calls_init()) {
        return NULL;
    }
    PyObject *module = PyModule_Create(&definition);
    for (PyMethodDef *const *table = tables; module && *table; table++) {
        if (PyModule_AddFunctions(module, *table) < 0) {
            Py_CLEAR(module);
        }
    }
    return module;
}
