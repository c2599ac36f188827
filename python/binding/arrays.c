#include "arrays.h"

#include <string.h>

bool is_plain_array(PyObject *object, int type) {
    PyArrayObject *array = (PyArrayObject *)object;
    return PyArray_CheckExact(object) && PyArray_TYPE(array) == type && PyArray_ISCARRAY_RO(array);
}

PyObject *new_matrix(size_t rows, size_t cols) {
    return PyArray_SimpleNew(2, ((npy_intp[]){(npy_intp)rows, (npy_intp)cols}), NPY_DOUBLE);
}

PyObject *new_vector(size_t length) {
    return PyArray_SimpleNew(1, (npy_intp[]){(npy_intp)length}, NPY_DOUBLE);
}

static PyObject *filled(PyObject *array, const void *values) {
    PyArrayObject *made = (PyArrayObject *)array;
    if (array && PyArray_SIZE(made) > 0) {
        memcpy(PyArray_DATA(made), values, (size_t)PyArray_NBYTES(made));
    }
    return array;
}

PyObject *copy_matrix(size_t rows, size_t cols, const double *values) {
    return filled(new_matrix(rows, cols), values);
}

static PyObject *copy_typed(size_t length, int type, const void *values) {
    return filled(PyArray_SimpleNew(1, (npy_intp[]){(npy_intp)length}, type), values);
}

PyObject *copy_vector(size_t length, const double *values) {
    return copy_typed(length, NPY_DOUBLE, values);
}

PyObject *copy_counts(size_t length, const size_t *counts) {
    return copy_typed(length, NPY_INTP, counts);
}

PyObject *weights_to_python(const mere_array *array) {
    if (!array->starts) {
        return copy_matrix(array->rows, array->cols, array->values);
    }
    const size_t entries = array->starts[array->rows];
    return Py_BuildValue("nnNNN", (Py_ssize_t)array->rows, (Py_ssize_t)array->cols,
                         copy_typed(entries, NPY_DOUBLE, array->values),
                         copy_typed(entries, NPY_UINT32, array->columns),
                         copy_typed(array->rows + 1, NPY_UINTP, array->starts));
}

int as_matrix(PyObject *object, void *array) {
    PyArrayObject *matrix = (PyArrayObject *)object;
    if (!is_plain_array(object, NPY_DOUBLE) || PyArray_NDIM(matrix) != 2) {
        PyErr_SetString(PyExc_TypeError, "a matrix of float64 in C order is needed");
        return false;
    }
    *(mere_array *)array = (mere_array){.rows = (size_t)PyArray_DIM(matrix, 0),
                                        .cols = (size_t)PyArray_DIM(matrix, 1),
                                        .values = PyArray_DATA(matrix)};
    return true;
}

// The values of an array of that type and of at least that length; NULL for anything else.
static const void *vector_data(PyObject *object, int type, size_t length) {
    PyArrayObject *array = (PyArrayObject *)object;
    const bool sound = is_plain_array(object, type) && (size_t)PyArray_SIZE(array) >= length;
    return sound ? PyArray_DATA(array) : NULL;
}

int as_weights(PyObject *object, void *array) {
    if (!PyTuple_Check(object)) {
        return as_matrix(object, array);
    }
    mere_array *sparse = array;
    PyObject *values = NULL, *columns = NULL, *starts = NULL;
    if (!PyArg_ParseTuple(object, "O&O&OOO", as_size, &sparse->rows, as_size, &sparse->cols,
                          &values, &columns, &starts)) {
        return false;
    }
    sparse->starts = vector_data(starts, NPY_UINTP, sparse->rows + 1);
    const size_t entries = sparse->starts ? sparse->starts[sparse->rows] : 0;
    sparse->values = vector_data(values, NPY_DOUBLE, entries);
    sparse->columns = vector_data(columns, NPY_UINT32, entries);
    if (!sparse->starts || !sparse->values || !sparse->columns) {
        PyErr_SetString(PyExc_ValueError, "the parts of a sparse matrix do not fit together");
        return false;
    }
    return true;
}

static bool same_width(size_t *width, const mere_array *array, size_t index, const char *what) {
    if (index > 0 && array->cols != *width) {
        PyErr_Format(PyExc_ValueError,
                     "the %s of series %zu have %zu columns, but the first has %zu", what, index,
                     array->cols, *width);
        return false;
    }
    *width = array->cols;
    return true;
}

static bool add_series(series_list *list, PyObject *inputs, PyObject *targets, bool last_only) {
    const size_t index = list->count;
    mere_array in, out = {0};
    if (!as_matrix(PyTuple_GetItem(inputs, (Py_ssize_t)index), &in) ||
        !same_width(&list->inputs, &in, index, "inputs")) {
        return false;
    }
    if (targets != Py_None) {
        if (!as_matrix(PyTuple_GetItem(targets, (Py_ssize_t)index), &out) ||
            !same_width(&list->targets, &out, index, "targets")) {
            return false;
        }
        if (out.rows != (last_only ? 1 : in.rows)) {
            PyErr_Format(PyExc_ValueError, "series %zu has %zu rows of inputs, but %zu of targets",
                         index, in.rows, out.rows);
            return false;
        }
    }
    list->series[list->count++] = (mere_series){in.rows, in.values, out.values};
    list->rows += in.rows;
    return true;
}

bool series_from_python(PyObject *inputs, PyObject *targets, bool last_only, series_list *list) {
    *list = (series_list){0};
    const Py_ssize_t count = PyTuple_Size(inputs);
    const Py_ssize_t target_count = targets == Py_None ? count : PyTuple_Size(targets);
    if (count < 0 || target_count < 0) {
        return false;
    }
    if (count != target_count) {
        PyErr_Format(PyExc_ValueError, "there are %zd series of inputs, but %zd of targets", count,
                     target_count);
        return false;
    }
    list->series = PyMem_Calloc((size_t)count, sizeof *list->series);
    if (!list->series) {
        PyErr_NoMemory();
        return false;
    }
    while (list->count < (size_t)count) {
        if (!add_series(list, inputs, targets, last_only)) {
            series_release(list);
            return false;
        }
    }
    return true;
}

void series_release(series_list *list) {
    PyMem_Free(list->series);
    list->series = NULL;
}

bool check_width(size_t given, size_t wanted, const char *what) {
    if (given != wanted) {
        PyErr_Format(
            PyExc_ValueError,
            "the model has %zu %s, but the data has %zu columns (time runs along the rows)", wanted,
            what, given);
    }
    return given == wanted;
}
