// The matrices that a description holds: given by the user, drawn or learned.
#include "base/memory.h"
#include "spec/spec.h"

#include <string.h>

static mere_status check_array(const mere_spec *spec) {
    return mere_spec_held(spec, "values") ? MERE_OK : mere_fail(MERE_EINVAL, "array: no values");
}

const mere_kind mere_array_kind = {
    .name = "array",
    .family = MERE_FAMILY_WEIGHTS,
    .help = "the user's own weights, used as they are",
    .check = check_array,
};

mere_spec *mere_spec_of_matrix(mere_matrix *matrix) {
    mere_spec *spec = mere_spec_of_kind(&mere_array_kind);
    if (!spec->kind) {
        mere_matrix_free(matrix);
        return spec;
    }
    const mere_status status = mere_spec_hold(spec, "values", matrix);
    return status == MERE_OK ? spec : mere_spec_failed(spec, status);
}

mere_spec *mere_weights_from(const mere_array *array) {
    mere_matrix *matrix = NULL;
    const mere_status status = mere_matrix_import(array, &matrix);
    return status == MERE_OK ? mere_spec_of_matrix(matrix) : mere_spec_failed(NULL, status);
}

mere_status mere_weights_given(const mere_spec *weights, mere_array *array) {
    MERE_TRY(mere_spec_check(weights));
    if (weights->kind != &mere_array_kind) {
        return mere_fail(MERE_EINVAL, "%s is not an array of weights", weights->kind->name);
    }
    *array = mere_matrix_view(mere_spec_held(weights, "values"));
    return MERE_OK;
}

static mere_spec *given_array(const mere_spec *spec, const char *name) {
    const mere_option *option = mere_find_option(spec->kind, name);
    mere_spec *child = option ? mere_option_child(spec, option, 0) : NULL;
    return child && child->kind == &mere_array_kind ? child : NULL;
}

mere_matrix *mere_spec_held(const mere_spec *spec, const char *name) {
    for (const mere_held *held = spec->held; held; held = held->next) {
        if (strcmp(held->name, name) == 0) {
            return held->matrix;
        }
    }
    const mere_spec *array = given_array(spec, name);
    return array ? mere_spec_held(array, "values") : NULL;
}

mere_status mere_spec_hold(mere_spec *spec, const char *name, mere_matrix *matrix) {
    if (!matrix) {
        return MERE_ENOMEM;
    }
    mere_spec *array = given_array(spec, name);
    if (array) {
        return mere_spec_hold(array, "values", matrix);
    }
    mere_held **place = &spec->held;
    while (*place && strcmp((*place)->name, name) != 0) {
        place = &(*place)->next;
    }
    if (!*place) {
        const size_t size = strlen(name) + 1;
        *place = mere_alloc(1, sizeof **place + size);
        if (!*place) {
            mere_matrix_free(matrix);
            return MERE_ENOMEM;
        }
        memcpy((*place)->name, name, size);
    }
    mere_matrix_free((*place)->matrix);
    (*place)->matrix = matrix;
    return MERE_OK;
}

mere_matrix *mere_spec_own(mere_spec *spec, const char *name) {
    mere_matrix *held = mere_spec_held(spec, name);
    if (atomic_load(&held->owners) == 1) {
        return held;
    }
    mere_matrix *copy = mere_matrix_copy(mere_matrix_view(held));
    return mere_spec_hold(spec, name, copy) == MERE_OK ? copy : NULL;
}

void mere_spec_drop(mere_spec *spec, const char *name) {
    for (mere_held **place = &spec->held; *place; place = &(*place)->next) {
        mere_held *held = *place;
        if (strcmp(held->name, name) == 0) {
            *place = held->next;
            mere_matrix_free(held->matrix);
            free(held);
            return;
        }
    }
}

void mere_spec_forget(mere_spec *spec) {
    if (!spec->kind || spec->kind == &mere_array_kind) {
        return;
    }
    while (spec->held) {
        mere_spec_drop(spec, spec->held->name);
    }
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(spec, o, i)); i++) {
            mere_spec_forget(child);
        }
    }
}
