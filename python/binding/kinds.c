// The tables that describe every type, from which the package makes its classes.
#include "kinds.h"

PyObject *field_to_python(const mere_option *option, const void *field) {
    switch (option->type) {
    case MERE_FLAG:
        return PyBool_FromLong(*(const bool *)field);
    case MERE_COUNT:
        return PyLong_FromSize_t(*(const size_t *)field);
    case MERE_REAL:
        return PyFloat_FromDouble(*(const double *)field);
    case MERE_CHOICE:
        return PyUnicode_FromString(option->choices[*(const int *)field]);
    case MERE_TEXTS:
        return texts_to_python(*(const char *const *const *)field);
    default:
        break;
    }
    const void *pointer = *(void *const *)field;
    if (!pointer || option->type == MERE_POINTER) {
        Py_RETURN_NONE;
    }
    if (option->type == MERE_TEXT) {
        return PyUnicode_FromFormat("%s", (const char *)pointer);
    }
    if (option->type != MERE_LAYERS) {
        return spec_to_python(mere_spec_copy(pointer));
    }
    PyObject *list = PyList_New(0);
    for (mere_spec *const *layer = pointer; list && *layer; layer++) {
        append(&list, spec_to_python(mere_spec_copy(*layer)));
    }
    return list;
}

static PyObject *default_of(const mere_option *option) {
    if (option->fallback_spec) {
        return spec_to_python(option->fallback_spec());
    }
    if (option->required || option->optional) {
        Py_RETURN_NONE;
    }
    switch (option->type) {
    case MERE_FLAG:
        return PyBool_FromLong(option->fallback != 0);
    case MERE_COUNT:
        return PyLong_FromDouble(option->fallback);
    case MERE_REAL:
        return PyFloat_FromDouble(option->fallback);
    case MERE_CHOICE:
        return PyUnicode_FromString(option->choices[(size_t)option->fallback]);
    default:
        Py_RETURN_NONE;
    }
}

static PyObject *options_of(const mere_kind *kind) {
    static const char *const types[] = {
        [MERE_FLAG] = "flag",       [MERE_COUNT] = "count",    [MERE_REAL] = "real",
        [MERE_CHOICE] = "choice",   [MERE_TEXT] = "text",      [MERE_TEXTS] = "texts",
        [MERE_WEIGHTS] = "weights", [MERE_LAYER] = "layer",    [MERE_LAYERS] = "layers",
        [MERE_RECORD] = "record",   [MERE_POINTER] = "pointer"};
    PyObject *list = PyList_New(0);
    for (const mere_option *o = kind->options; list && o && o->name; o++) {
        append(&list, Py_BuildValue("ssNNNs", o->name, types[o->type], PyBool_FromLong(o->required),
                                    default_of(o), texts_to_python(o->choices), o->help));
    }
    return list;
}

static const char *family_of(const mere_kind *kind) {
    for (size_t i = 0; mere_generator_at(i); i++) {
        if (mere_generator_at(i) == kind) {
            return "generator";
        }
    }
    return kind->family == MERE_FAMILY_LAYER     ? "layer"
           : kind->family == MERE_FAMILY_WEIGHTS ? "weights"
                                                 : "other";
}

FUNCTION(kinds) {
    PyObject *list = PyList_New(0);
    const mere_kind *kind = NULL;
    for (size_t i = 0; list && (kind = mere_kind_at(i)); i++) {
        append(&list,
               Py_BuildValue("sssN", kind->name, family_of(kind), kind->help, options_of(kind)));
    }
    return list;
}

PyMethodDef kinds_functions[] = {ENTRY(kinds), {0}};
