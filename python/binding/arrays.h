// NumPy arrays as the library's arrays and series, without copying, and back.
#ifndef MERE_PYTHON_ARRAYS_H
#define MERE_PYTHON_ARRAYS_H

#include "binding.h"

// Whether it is a plain array of that type, aligned and in C order.
bool is_plain_array(PyObject *object, int type);

static inline double *values_of(PyObject *array) {
    return PyArray_DATA((PyArrayObject *)array);
}

// These leave the values unset.
PyObject *new_matrix(size_t rows, size_t cols);
PyObject *new_vector(size_t length);

// These copy the values.
PyObject *copy_vector(size_t length, const double *values);
PyObject *copy_matrix(size_t rows, size_t cols, const double *values);

// Copies counts or indices into a vector of NumPy's index type.
PyObject *copy_counts(size_t length, const size_t *counts);

// Copies weights into a matrix or, if they are sparse, into (rows, cols, values, columns, starts).
PyObject *weights_to_python(const mere_array *array);

// Converters for "O&" that fill a mere_array: from a matrix, or from either form of weights.
int as_matrix(PyObject *object, void *array);
int as_weights(PyObject *object, void *array);

typedef struct {
    mere_series *series;
    size_t count;
    size_t rows;             // of all series together
    size_t inputs, targets;  // the numbers of columns; 0 targets if there are none
    size_t known;            // of the inputs; only whole jobs set it
} series_list;

// Points into a tuple of matrices, and another tuple or None. Targets have a row for each row of
// inputs, or one for each series if `last_only`. After success, call series_release.
bool series_from_python(PyObject *inputs, PyObject *targets, bool last_only, series_list *list);
void series_release(series_list *list);

// Raises unless the data's width is the model's. `what` is a plural, such as "inputs".
bool check_width(size_t given, size_t wanted, const char *what);

#endif
