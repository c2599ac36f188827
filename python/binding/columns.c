// The time among a table's columns.
#include "arrays.h"

static PyObject *roles_of(const char *const *names, const mere_array *values) {
    static const char *const words[] = {"data", "position", "time"};
    mere_column *columns = PyMem_Calloc(values->rows + 1, sizeof *columns);
    if (!columns) {
        return PyErr_NoMemory();
    }
    size_t count = 0;
    for (; count < values->rows && names[count]; count++) {
        columns[count].name = names[count];
        columns[count].values = values->values + count * values->cols;
    }
    mere_find_time_columns(columns, count, values->cols);
    PyObject *roles = PyList_New(0);
    for (size_t i = 0; roles && i < count; i++) {
        append(&roles, PyUnicode_FromString(words[columns[i].role]));
    }
    PyMem_Free(columns);
    return roles;
}

// The matrix has a row for each column.
FUNCTION(column_roles) {
    PyObject *tuple = NULL;
    mere_array values;
    const char **names = NULL;
    if (!PyArg_ParseTuple(args, "O!O&", &PyTuple_Type, &tuple, as_matrix, &values) ||
        !texts_from_python(tuple, &names)) {
        return NULL;
    }
    PyObject *roles = roles_of(names, &values);
    PyMem_Free(names);
    return roles;
}

PyMethodDef columns_functions[] = {ENTRY(column_roles), {0}};
