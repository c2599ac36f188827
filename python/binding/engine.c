// Making, copying and resetting engines.
#include "engine.h"

// a step of this many multiply-adds takes some 50 microseconds, which dwarfs letting go of the lock
static const size_t long_step = 200000;

static void release_engine(void *pointer) {
    engine *self = pointer;
    mere_sums_free(self->sums);
    mere_state_free(self->state);
    mere_model_free(self->model);
    PyMem_Free(self);
}

static const handle_kind engine_handle = {"mere.engine", release_engine};

// Takes over the model, even on failure, and gives it a state at rest.
static PyObject *engine_to_python(mere_model *model) {
    engine *self = PyMem_Malloc(sizeof *self);
    if (!self) {
        mere_model_free(model);
        return PyErr_NoMemory();
    }
    const mere_model_info info = mere_model_about(model);
    *self = (engine){.model = model,
                     .inputs = info.inputs,
                     .features = info.features,
                     .outputs = info.outputs,
                     .long_steps = info.multiply_adds >= long_step};
    if (!succeeded(mere_state_new(model, &self->state))) {
        release_engine(self);
        return NULL;
    }
    return handle_new(&engine_handle, self);
}

PyObject *end_with_engine(call *c, mere_status status, mere_model *model) {
    if (!call_end(c, status)) {
        mere_model_free(model);
        return NULL;
    }
    return engine_to_python(model);
}

PyObject *end_with_stream(call *c, mere_status status, mere_model *model, mere_state *state) {
    PyObject *result = end_with_engine(c, status, model);
    engine *self = NULL;
    if (result && state && as_engine(result, &self) &&
        !succeeded(mere_state_copy(self->state, state))) {
        Py_CLEAR(result);
    }
    mere_state_free(state);
    return result;
}

int as_engine(PyObject *object, void *result) {
    return (*(engine **)result = handle_get(&engine_handle, object)) != NULL;
}

bool series_for(const engine *self, PyObject *inputs, PyObject *targets, bool last_only,
                series_list *list) {
    if (!series_from_python(inputs, targets, last_only, list)) {
        return false;
    }
    const bool fits = check_width(list->inputs, self->inputs, "inputs") &&
                      (targets == Py_None || check_width(list->targets, self->outputs, "outputs"));
    if (!fits) {
        series_release(list);
    }
    return fits;
}

FUNCTION(engine_new) {
    const mere_spec *network = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_spec, &network) || !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    mere_model *model = NULL;
    const mere_status status = mere_model_build(mere_spec_copy(network), &c.progress, &model);
    return end_with_engine(&c, status, model);
}

FUNCTION(fit_check) {
    const mere_spec *network = NULL;
    Py_ssize_t rows = 0;
    if (!PyArg_ParseTuple(args, "O&n", as_spec, &network, &rows) ||
        !succeeded(mere_fit_check(network, (size_t)rows))) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static mere_status copy_memory(engine *to, const engine *from) {
    TRY(mere_state_copy(to->state, from->state));
    if (from->sums) {
        TRY(mere_sums_new(to->model, &to->sums));
        TRY(mere_sums_merge(to->sums, from->sums));
    }
    return MERE_OK;
}

FUNCTION(engine_copy) {
    engine *self = NULL, *copy = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, READS)) {
        return NULL;
    }
    mere_model *model = NULL;
    mere_status status = mere_model_copy(self->model, &model);
    PyObject *result = status == MERE_OK ? engine_to_python(model) : NULL;
    if (result && as_engine(result, &copy)) {
        status = copy_memory(copy, self);
    }
    return end_with(&c, status, result);
}

FUNCTION(reset) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) || !call_enter(&c, &self->calls, CHANGES)) {
        return NULL;
    }
    return none_if(call_end(&c, mere_reset(self->model, self->state)));
}

PyMethodDef engine_functions[] = {
    ENTRY(engine_new), ENTRY(engine_copy), ENTRY(fit_check), ENTRY(reset), {0}};
