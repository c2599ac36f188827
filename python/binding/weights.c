// Drawing weights, and measuring them, outside any model.
#include "arrays.h"
#include "call.h"
#include "internal/watched.h"

static PyObject *draw_packed(const mere_spec *weights, size_t rows, size_t cols, size_t seed) {
    call c;
    if (!call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    mere_spec *drawn = mere_weights_drawn_watched(weights, rows, cols, seed, &c.progress);
    mere_array array;
    PyObject *out =
        call_end(&c, mere_weights_given(drawn, &array)) ? weights_to_python(&array) : NULL;
    mere_spec_free(drawn);
    return out;
}

FUNCTION(draw) {
    const mere_spec *weights = NULL;
    size_t rows = 0, cols = 0, seed = 0;
    int packed = false;
    if (!PyArg_ParseTuple(args, "O&O&O&O&p", as_spec, &weights, as_size, &rows, as_size, &cols,
                          as_size, &seed, &packed)) {
        return NULL;
    }
    if (packed) {
        return draw_packed(weights, rows, cols, seed);
    }
    call c;
    PyObject *out = begin_with(&c, NULL, READS, Py_None, new_matrix(rows, cols));
    if (!out) {
        return NULL;
    }
    mere_spec *drawn = mere_weights_drawn_watched(weights, rows, cols, seed, &c.progress);
    const mere_status status = mere_weights_fill(drawn, rows, cols, seed, values_of(out));
    mere_spec_free(drawn);
    return end_with(&c, status, out);
}

FUNCTION(spectral_radius) {
    mere_array weights;
    double leak = 1, radius = 0;
    call c;
    if (!PyArg_ParseTuple(args, "O&d", as_weights, &weights, &leak) ||
        !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    return call_end(&c, mere_spectral_radius_watched(&weights, leak, &c.progress, &radius))
               ? PyFloat_FromDouble(radius)
               : NULL;
}

PyMethodDef weights_functions[] = {ENTRY(draw), ENTRY(spectral_radius), {0}};
