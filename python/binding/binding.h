// What the files of the extension module mere._core share. It checks only what memory safety needs:
// the package in python/mere converts users' data, and the library judges it.
#ifndef MERE_PYTHON_BINDING_H
#define MERE_PYTHON_BINDING_H

// One build serves Python 3.11 and later, whichever's headers it had. Those of 3.13 no longer
// choose the functions that earlier versions need for a "#" in a format.
#define PyArg_Parse _PyArg_Parse_SizeT
#define PyArg_ParseTuple _PyArg_ParseTuple_SizeT
#define PyArg_ParseTupleAndKeywords _PyArg_ParseTupleAndKeywords_SizeT
#define Py_BuildValue _Py_BuildValue_SizeT
#define PyObject_CallFunction _PyObject_CallFunction_SizeT
#define PyObject_CallMethod _PyObject_CallMethod_SizeT
#include <Python.h>

// Those of 3.12 return these without a reference, which 3.11 still counts (CPython issue 134989).
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#define Py_RETURN_NONE return Py_NewRef(Py_None)
#define Py_RETURN_TRUE return Py_NewRef(Py_True)
#define Py_RETURN_FALSE return Py_NewRef(Py_False)
#define Py_RETURN_NOTIMPLEMENTED return Py_NewRef(Py_NotImplemented)

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL mere_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <mere.h>
#include <stdlib.h>

// Each topic is a file TOPIC.c that defines the table TOPIC_functions.
// clang-format off
#define EACH_TOPIC(topic)                                                                          \
    topic(module)                                                                                  \
    topic(kinds)                                                                                   \
    topic(spec)                                                                                    \
    topic(custom)                                                                                  \
    topic(engine)                                                                                  \
    topic(inspect)                                                                                 \
    topic(names)                                                                                   \
    topic(run)                                                                                     \
    topic(train)                                                                                   \
    topic(learn)                                                                                   \
    topic(files)                                                                                   \
    topic(weights)                                                                                 \
    topic(datasets)                                                                                \
    topic(metrics)                                                                                 \
    topic(table)                                                                                   \
    topic(task)                                                                                    \
    topic(forecast)                                                                                \
    topic(coarse)                                                                                  \
    topic(tune)                                                                                    \
    topic(pieces)                                                                                  \
    topic(conceptors)                                                                              \
    topic(capacity)                                                                                \
    topic(dynamics)                                                                                \
    topic(sequences)                                                                               \
    topic(finetune) \
    topic(devices)                                                                                 \
    topic(shrink)                                                                                  \
    topic(criticality)                                                                             \
    topic(export)
// clang-format on

#define DECLARE_TOPIC(name) extern PyMethodDef name##_functions[];
EACH_TOPIC(DECLARE_TOPIC)

// Defines a function of the module, and makes its entry in a topic's table.
#define FUNCTION(name)                                                                             \
    static PyObject *py_##name(PyObject *module __attribute__((unused)),                           \
                               PyObject *args __attribute__((unused)))
#define ENTRY(name)                                                                                \
    { #name, py_##name, METH_VARARGS, NULL }

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const mere_status tried = (call);                                                          \
        if (tried != MERE_OK) {                                                                    \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// Raises the library's latest message unless the status is MERE_OK. An exception that is already
// set, by a callback or by Ctrl-C, stands.
bool succeeded(mere_status status);

static inline PyObject *none_if(bool ok) {
    return ok ? Py_NewRef(Py_None) : NULL;
}

// Appends an item, whose reference it takes. On failure, or a NULL item, it clears *list.
void append(PyObject **list, PyObject *item);

// Turns memory that the library allocated into bytes, and frees it. NULL gives None.
PyObject *take_bytes(void *bytes, size_t size);

// A list of str, or None for NULL.
PyObject *texts_to_python(const char *const *texts);

// Points into a tuple of str, which must outlive it; None gives NULL. Release it with PyMem_Free.
bool texts_from_python(PyObject *tuple, const char ***texts);

// ---- Handles: opaque objects that only this module makes.

typedef struct {
    const char *name;
    void (*release)(void *pointer);
} handle_kind;

// Takes over the pointer, even on failure.
PyObject *handle_new(const handle_kind *kind, void *pointer);

// The pointer in a handle; NULL, with a TypeError, for any other object.
void *handle_get(const handle_kind *kind, PyObject *object);

// A spec never changes once it is in a handle. This one takes it over, and checks it.
PyObject *spec_to_python(mere_spec *spec);

// Converters for the "O&" of PyArg_ParseTuple. They borrow from the argument.
int as_spec(PyObject *object, void *spec);  // const mere_spec *
int as_size(PyObject *object, void *size);  // size_t

#endif
