// Memory capacity.
#include "engine.h"

FUNCTION(memory_capacity) {
    engine *self = NULL;
    PyObject *given = NULL, *progress = NULL;
    mere_array signal;
    call c;
    mere_capacity_options options = {.progress = &c.progress};
    if (!PyArg_ParseTuple(args, "O&O&O&OO&O&O", as_engine, &self, as_size, &options.lags, as_size,
                          &options.rows, &given, as_size, &options.test_rows, as_size,
                          &options.seed, &progress)) {
        return NULL;
    }
    if (given != Py_None) {
        if (!as_matrix(given, &signal) || !check_width(signal.cols, 1, "inputs")) {
            return NULL;
        }
        options.signal = signal.values;
        options.rows = signal.rows;
    }
    double total = 0;
    PyObject *out = begin_with(&c, &self->calls, READS, progress, new_vector(options.lags));
    return out ? end_with(&c, mere_memory_capacity(self->model, &options, values_of(out), &total),
                          out)
               : NULL;
}

PyMethodDef capacity_functions[] = {ENTRY(memory_capacity), {0}};
