// Scores of predictions.
#include "arrays.h"

static bool same_shape(const mere_array *truth, const mere_array *predicted) {
    if (truth->rows == predicted->rows && truth->cols == predicted->cols) {
        return true;
    }
    PyErr_Format(PyExc_ValueError, "the truth is %zu x %zu, but the prediction is %zu x %zu",
                 truth->rows, truth->cols, predicted->rows, predicted->cols);
    return false;
}

FUNCTION(metric_names) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && mere_metric_name(i); i++) {
        append(&list, PyUnicode_FromString(mere_metric_name(i)));
    }
    return list;
}

FUNCTION(measure) {
    mere_array truth, predicted;
    int metric = 0, columns = 0;
    if (!PyArg_ParseTuple(args, "O&O&ii", as_matrix, &truth, as_matrix, &predicted, &metric,
                          &columns) ||
        !same_shape(&truth, &predicted)) {
        return NULL;
    }
    PyObject *scores = new_vector(columns == MERE_COLUMNS_APART ? truth.cols : 1);
    if (scores &&
        !succeeded(mere_measure((mere_metric)metric, (mere_columns)columns, truth.rows, truth.cols,
                                truth.values, predicted.values, values_of(scores)))) {
        Py_CLEAR(scores);
    }
    return scores;
}

FUNCTION(accuracy) {
    mere_array truth, predicted;
    double share = 0;
    const bool ok =
        PyArg_ParseTuple(args, "O&O&", as_matrix, &truth, as_matrix, &predicted) &&
        same_shape(&truth, &predicted) &&
        succeeded(mere_accuracy(truth.rows, truth.cols, truth.values, predicted.values, &share));
    return ok ? PyFloat_FromDouble(share) : NULL;
}

FUNCTION(valid_steps) {
    mere_array truth, predicted;
    double threshold = 0;
    size_t steps = 0;
    const bool ok =
        PyArg_ParseTuple(args, "O&O&d", as_matrix, &truth, as_matrix, &predicted, &threshold) &&
        same_shape(&truth, &predicted) &&
        succeeded(mere_valid_steps(truth.rows, truth.cols, truth.values, predicted.values,
                                   threshold, &steps));
    return ok ? PyLong_FromSize_t(steps) : NULL;
}

PyMethodDef metrics_functions[] = {
    ENTRY(metric_names), ENTRY(measure), ENTRY(accuracy), ENTRY(valid_steps), {0},
};
