// Drawing weights, and measuring them, outside any model.
#include "arrays.h"
#include "call.h"

FUNCTION(draw) {
    const mere_spec *weights = NULL;
    size_t rows = 0, cols = 0, seed = 0;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", as_spec, &weights, as_size, &rows, as_size, &cols,
                          as_size, &seed)) {
        return NULL;
    }
    call c;
    PyObject *out = begin_with(&c, NULL, READS, Py_None, new_matrix(rows, cols));
    return out ? end_with(&c, mere_weights_fill(weights, rows, cols, seed, values_of(out)), out)
               : NULL;
}

FUNCTION(spectral_radius) {
    mere_array weights;
    double leak = 1, radius = 0;
    call c;
    if (!PyArg_ParseTuple(args, "O&d", as_weights, &weights, &leak) ||
        !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    return call_end(&c, mere_spectral_radius(&weights, leak, &radius)) ? PyFloat_FromDouble(radius)
                                                                       : NULL;
}

PyMethodDef weights_functions[] = {ENTRY(draw), ENTRY(spectral_radius), {0}};
