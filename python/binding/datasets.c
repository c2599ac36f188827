// Generated series.
#include "arrays.h"
#include "call.h"

// Gives all columns, and how many of the first drive the system.
FUNCTION(generate) {
    const mere_spec *generator = NULL;
    size_t steps = 0, seed = 0;
    call c;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_spec, &generator, as_size, &steps, as_size, &seed) ||
        !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    mere_dataset *data = NULL;
    PyObject *result = NULL;
    if (call_end(&c, mere_generate_watched(mere_spec_copy(generator), steps, seed, &c.progress,
                                           &data))) {
        result = Py_BuildValue("Nn", copy_matrix(data->rows, data->cols, data->values),
                               (Py_ssize_t)data->inputs);
    }
    mere_dataset_free(data);
    return result;
}

PyMethodDef datasets_functions[] = {ENTRY(generate), {0}};
