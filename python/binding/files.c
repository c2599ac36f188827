// Model files, their bytes, and descriptions as JSON.
#include "internal/files.h"
#include "engine.h"

FUNCTION(save) {
    engine *self = NULL;
    const char *path = NULL;
    int with_state = false;
    call c;
    if (!PyArg_ParseTuple(args, "O&yp", as_engine, &self, &path, &with_state) ||
        !call_begin(&c, &self->calls, READS, Py_None)) {
        return NULL;
    }
    return none_if(call_end(&c, mere_save(self->model, with_state ? self->state : NULL, path)));
}

FUNCTION(load) {
    const char *path = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "y", &path) || !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    mere_model *model = NULL;
    mere_state *state = NULL;
    const mere_status status = mere_load(path, &model, &state);
    return end_with_stream(&c, status, model, state);
}

FUNCTION(write_whole) {
    const char *path = NULL, *bytes = NULL;
    Py_ssize_t size = 0;
    mere_output output;
    if (!PyArg_ParseTuple(args, "yy#", &path, &bytes, &size) ||
        !succeeded(mere_output_open(path, &output))) {
        return NULL;
    }
    fwrite(bytes, 1, (size_t)size, output.stream);
    return none_if(succeeded(mere_output_close_own(&output)));
}

FUNCTION(save_bytes) {
    engine *self = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&", as_engine, &self) ||
        !call_begin(&c, &self->calls, READS, Py_None)) {
        return NULL;
    }
    void *model = NULL, *sums = NULL;
    size_t model_size = 0, sums_size = 0;
    mere_status status = mere_save_bytes(self->model, self->state, &model, &model_size);
    if (status == MERE_OK && self->sums) {
        status = mere_sums_to_bytes(self->sums, &sums, &sums_size);
    }
    if (!call_end(&c, status)) {
        free(model);
        free(sums);
        return NULL;
    }
    return Py_BuildValue("NN", take_bytes(model, model_size), take_bytes(sums, sums_size));
}

FUNCTION(load_bytes) {
    const char *bytes = NULL, *sums = NULL;
    Py_ssize_t size = 0, sums_size = 0;
    call c;
    if (!PyArg_ParseTuple(args, "y#z#", &bytes, &size, &sums, &sums_size) ||
        !call_begin(&c, NULL, READS, Py_None)) {
        return NULL;
    }
    mere_model *model = NULL;
    mere_state *state = NULL;
    const mere_status status = mere_load_bytes(bytes, (size_t)size, &model, &state);
    PyObject *result = end_with_stream(&c, status, model, state);
    engine *self = NULL;
    if (result && sums && as_engine(result, &self) &&
        !succeeded(mere_sums_from_bytes(sums, (size_t)sums_size, &self->sums))) {
        Py_CLEAR(result);
    }
    return result;
}

FUNCTION(spec_parse) {
    const char *json = NULL;
    Py_ssize_t length = 0;
    mere_spec *spec = NULL;
    if (!PyArg_ParseTuple(args, "s#", &json, &length) ||
        !succeeded(mere_spec_parse(json, (size_t)length, &spec))) {
        return NULL;
    }
    return spec_to_python(spec);
}

FUNCTION(spec_print) {
    const mere_spec *spec = NULL;
    char *json = NULL;
    if (!PyArg_ParseTuple(args, "O&", as_spec, &spec) || !succeeded(mere_spec_print(spec, &json))) {
        return NULL;
    }
    PyObject *text = PyUnicode_FromString(json);
    free(json);
    return text;
}

PyMethodDef files_functions[] = {
    ENTRY(save),       ENTRY(load),       ENTRY(write_whole), ENTRY(save_bytes),
    ENTRY(load_bytes), ENTRY(spec_parse), ENTRY(spec_print),  {0},
};
