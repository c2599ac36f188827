// What a model and its state hold. All of it is copied out, so that it can outlive them.
#include "engine.h"

FUNCTION(widths) {
    engine *self = NULL;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self)) {
        return NULL;
    }
    return Py_BuildValue("nn", (Py_ssize_t)self->inputs, (Py_ssize_t)self->outputs);
}

FUNCTION(about) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    const mere_model_info info = mere_model_about(self->model);
    return end_with(&c, MERE_OK,
                    Py_BuildValue("nnnnnnnNN", (Py_ssize_t)info.inputs, (Py_ssize_t)info.features,
                                  (Py_ssize_t)info.outputs, (Py_ssize_t)info.neurons,
                                  (Py_ssize_t)info.multiply_adds, (Py_ssize_t)info.bytes,
                                  (Py_ssize_t)info.state_size, PyBool_FromLong(info.has_readout),
                                  PyBool_FromLong(info.ready)));
}

FUNCTION(network) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    return end_with(&c, MERE_OK, spec_to_python(mere_spec_copy(mere_model_spec(self->model))));
}

FUNCTION(layers) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    mere_layer_info layer;
    for (size_t i = 0; list && (layer = mere_model_layer(self->model, i)).spec; i++) {
        append(&list, Py_BuildValue("Nnnnn", spec_to_python(mere_spec_copy(layer.spec)),
                                    (Py_ssize_t)layer.depth, (Py_ssize_t)layer.inputs,
                                    (Py_ssize_t)layer.outputs, (Py_ssize_t)layer.neurons));
    }
    return end_with(&c, MERE_OK, list);
}

FUNCTION(weights) {
    engine *self = NULL;
    size_t layer = 0;
    const char *name = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&O&s", as_engine, &self, as_size, &layer, &name) ||
        !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    mere_array weights;
    const mere_status status = mere_model_weights(self->model, layer, name, &weights);
    return end_with(&c, status, status == MERE_OK ? weights_to_python(&weights) : NULL);
}

static PyObject *vector_or_none(const double *values, size_t length) {
    return values ? copy_vector(length, values) : Py_NewRef(Py_None);
}

FUNCTION(scaling) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    const mere_scaling s = mere_model_scaling(self->model);
    return end_with(&c, MERE_OK,
                    Py_BuildValue("NNNN", vector_or_none(s.input_means, self->inputs),
                                  vector_or_none(s.input_deviations, self->inputs),
                                  vector_or_none(s.output_means, self->outputs),
                                  vector_or_none(s.output_deviations, self->outputs)));
}

typedef mere_status (*neuron_reader)(const mere_model *, const mere_state *, size_t, double *);

static PyObject *read_neurons(PyObject *args, neuron_reader read) {
    engine *self = NULL;
    size_t layer = 0;
    call c;
    if (!PyArg_ParseTuple(args, "O&O&", as_engine, &self, as_size, &layer) ||
        !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    PyObject *values = new_vector(mere_model_layer(self->model, layer).neurons);
    return end_with(&c, values ? read(self->model, self->state, layer, values_of(values)) : MERE_OK,
                    values);
}

FUNCTION(neurons) {
    return read_neurons(args, mere_state_neurons);
}

FUNCTION(spikes) {
    return read_neurons(args, mere_state_spikes);
}

FUNCTION(spike_counts) {
    return read_neurons(args, mere_state_spike_counts);
}

FUNCTION(firing_rate) {
    engine *self = NULL;
    size_t layer = 0;
    mere_array in;
    call c;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_engine, &self, as_size, &layer, as_matrix, &in) ||
        !check_width(in.cols, self->inputs, "inputs") ||
        !call_begin(&c, &self->calls, READS, Py_None)) {
        return NULL;
    }
    double rate = 0;
    const mere_status status = mere_firing_rate(self->model, layer, in.rows, in.values, &rate);
    return call_end(&c, status) ? PyFloat_FromDouble(rate) : NULL;
}

PyMethodDef inspect_functions[] = {
    ENTRY(widths),
    ENTRY(about),
    ENTRY(network),
    ENTRY(layers),
    ENTRY(weights),
    ENTRY(neurons),
    ENTRY(spikes),
    ENTRY(spike_counts),
    ENTRY(firing_rate),
    ENTRY(scaling),
    {0},
};
