// Setting an option: the one place where its type and range are checked.
#include "base/memory.h"
#include "spec/spec.h"

#include <stdio.h>
#include <string.h>

static const struct {
    size_t size;
    const char *wanted;
} types[] = {
    [MERE_FLAG] = {sizeof(bool), "true or false"},
    [MERE_COUNT] = {sizeof(size_t), "a whole number, 0 or more"},
    [MERE_REAL] = {sizeof(double), "a number"},
    [MERE_CHOICE] = {sizeof(int), "a name"},
    [MERE_TEXT] = {sizeof(void *), "a text"},
    [MERE_TEXTS] = {sizeof(void *), "a list of texts"},
    [MERE_WEIGHTS] = {sizeof(void *), "a number, an array or an initialiser"},
    [MERE_LAYER] = {sizeof(void *), "a layer"},
    [MERE_LAYERS] = {sizeof(void *), "a list of layers"},
    [MERE_RECORD] = {sizeof(void *), "a record"},
    [MERE_POINTER] = {sizeof(void *), "a pointer from the calling program"},
};

size_t mere_option_size(const mere_option *option) {
    return types[option->type].size;
}

mere_status mere_option_refuse(const mere_kind *kind, const mere_option *option, const char *got) {
    return mere_fail(MERE_EINVAL, "%s: \"%s\" must be %s, not %s", kind->name, option->name,
                     types[option->type].wanted, got);
}

static mere_status check_range(const mere_kind *kind, const mere_option *option, double value) {
    if (!isfinite(value)) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" must be finite, not %g", kind->name, option->name,
                         value);
    }
    if (option->min == 0 && option->max == 0) {
        return MERE_OK;
    }
    if (value > option->max) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" must be at most %.12g, not %.12g", kind->name,
                         option->name, option->max, value);
    }
    if (value < option->min || (option->above_min && value == option->min)) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" must be %s %.12g, not %.12g", kind->name,
                         option->name, option->above_min ? "above" : "at least", option->min,
                         value);
    }
    return MERE_OK;
}

mere_status mere_option_check_matrix(const mere_kind *kind, const mere_option *option,
                                     const mere_matrix *matrix) {
    const size_t entries = mere_matrix_entries(matrix);
    for (size_t k = 0; k < entries; k++) {
        MERE_TRY(check_range(kind, option, matrix->values[k]));
    }
    return entries < matrix->rows * matrix->cols ? check_range(kind, option, 0) : MERE_OK;
}

static size_t depth_of(const mere_spec *spec) {
    size_t deepest = 0;
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        const mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(spec, o, i)); i++) {
            deepest = mere_max(deepest, depth_of(child));
        }
    }
    return deepest + 1;
}

static mere_status check_child(const mere_kind *kind, const mere_option *option,
                               const mere_spec *child) {
    MERE_TRY(mere_spec_check(child));
    const mere_family family = option->type == MERE_WEIGHTS  ? MERE_FAMILY_WEIGHTS
                               : option->type == MERE_RECORD ? MERE_FAMILY_OTHER
                                                             : MERE_FAMILY_LAYER;
    if (child->kind->family != family) {
        return mere_option_refuse(kind, option, child->kind->name);
    }
    if (depth_of(child) >= MERE_MOST_NESTING) {
        return mere_fail(MERE_EINVAL, "layers may be nested at most %d deep", MERE_MOST_NESTING);
    }
    if (child->kind == &mere_array_kind) {
        return mere_option_check_matrix(kind, option, mere_spec_held(child, "values"));
    }
    if (strcmp(child->kind->name, "constant") == 0) {
        return check_range(kind, option, ((const mere_constant_options *)child->options)->value);
    }
    return MERE_OK;
}

static size_t list_length(const void *const *list) {
    size_t length = 0;
    while (list && list[length]) {
        length++;
    }
    return length;
}

static mere_status check_value(const mere_spec *spec, const mere_option *option) {
    const mere_kind *kind = spec->kind;
    const void *field = mere_option_field(spec, option);
    if (option->type == MERE_COUNT) {
        // JSON's integers are signed
        const size_t count = *(const size_t *)field;
        return count > INT64_MAX ? mere_option_refuse(kind, option, "negative or 2^63 and above")
                                 : check_range(kind, option, (double)count);
    }
    if (option->type == MERE_REAL) {
        return check_range(kind, option, *(const double *)field);
    }
    if (option->type == MERE_CHOICE &&
        (size_t) * (const int *)field >= list_length((const void *const *)option->choices)) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" has no choice number %d", kind->name,
                         option->name, *(const int *)field);
    }
    const mere_spec *child = NULL;
    size_t count = 0;
    for (; (child = mere_option_child(spec, option, count)); count++) {
        MERE_TRY(check_child(kind, option, child));
    }
    if (option->type == MERE_LAYERS && (count < (size_t)option->min || count > MERE_MOST_LAYERS)) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" must hold from %g to %d layers, not %zu",
                         kind->name, option->name, option->min, MERE_MOST_LAYERS, count);
    }
    return MERE_OK;
}

// Replaces a field that points into the caller's memory by a copy, which is safe to clear even
// after a failure.
static mere_status own_copy(mere_option_type type, void **field) {
    if (type == MERE_TEXT && *field) {
        *field = mere_clone_text(*field);
        return *field ? MERE_OK : MERE_ENOMEM;
    }
    if ((type != MERE_TEXTS && type != MERE_LAYERS) || !*field) {
        return MERE_OK;
    }
    void *const *given = *field;
    const size_t length = list_length((const void *const *)given);
    void **list = mere_alloc(length + 1, sizeof *list);
    *field = list;
    for (size_t i = 0; i < length; i++) {
        if (list) {
            list[i] = type == MERE_TEXTS ? mere_clone_text(given[i]) : given[i];
            if (!list[i]) {
                return MERE_ENOMEM;
            }
        } else if (type == MERE_LAYERS) {
            mere_spec_free(given[i]);
        }
    }
    return list ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_option_assign(mere_spec *spec, const mere_option *option, const void *value) {
    // the value is tried in a spec of its own, so that a refusal leaves the real one as it was
    mere_option lone = *option;
    lone.offset = 0;
    mere_value candidate = {0};
    mere_spec trial = {.kind = spec->kind, .options = &candidate};
    memcpy(&candidate, value, mere_option_size(option));
    if (option->count_owner && candidate.pointer) {
        option->count_owner(candidate.pointer, 1);
    }
    mere_status status = own_copy(option->type, &candidate.pointer);
    if (status == MERE_OK) {
        status = check_value(&trial, &lone);
    }
    if (status != MERE_OK) {
        mere_option_clear(&trial, &lone);
        return status;
    }
    mere_option_clear(spec, option);
    memcpy(mere_option_field(spec, option), &candidate, mere_option_size(option));
    spec->given |= (uint64_t)1 << (option - spec->kind->options);
    // what was drawn under the earlier value is out of date
    if (strcmp(option->name, "seed") == 0) {
        mere_spec_forget(spec);
    }
    mere_spec_drop(spec, option->name);
    return MERE_OK;
}

static mere_status find(const mere_spec *spec, const char *name, const mere_option **option) {
    if (!spec || !spec->kind) {
        const mere_status carried = mere_spec_check(spec);
        return carried == MERE_OK ? MERE_EINVAL : carried;
    }
    *option = mere_option_named(spec->kind, name ? name : "");
    return *option ? MERE_OK : MERE_EINVAL;
}

static mere_status assign_as(mere_spec *spec, const char *name, mere_option_type type,
                             const void *value) {
    const mere_option *option = NULL;
    MERE_TRY(find(spec, name, &option));
    return option->type == type ? mere_option_assign(spec, option, value)
                                : mere_option_refuse(spec->kind, option, types[type].wanted);
}

mere_status mere_spec_set_flag(mere_spec *spec, const char *name, bool value) {
    return assign_as(spec, name, MERE_FLAG, &value);
}

mere_status mere_spec_set_count(mere_spec *spec, const char *name, size_t value) {
    const mere_option *option = NULL;
    MERE_TRY(find(spec, name, &option));
    return option->type == MERE_COUNT ? mere_option_assign(spec, option, &value)
                                      : mere_spec_set_real(spec, name, (double)value);
}

mere_status mere_spec_set_real(mere_spec *spec, const char *name, double value) {
    const mere_option *option = NULL;
    MERE_TRY(find(spec, name, &option));
    if (option->type == MERE_REAL) {
        return mere_option_assign(spec, option, &value);
    }
    if (option->type == MERE_WEIGHTS) {
        MERE_TRY(check_range(spec->kind, option, value));
        return mere_spec_set_spec(spec, name, mere_constant(value));
    }
    if (option->type == MERE_COUNT && value >= 0 && value < 0x1p63 && value == floor(value)) {
        const size_t count = (size_t)value;
        return mere_option_assign(spec, option, &count);
    }
    char got[32];
    snprintf(got, sizeof got, "%.12g", value);
    return mere_option_refuse(spec->kind, option, got);
}

static mere_status choose(mere_spec *spec, const mere_option *option, const char *value) {
    char known[MERE_MESSAGE_SIZE / 2] = "";
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], value) == 0) {
            return mere_option_assign(spec, option, &i);
        }
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", option->choices[i]);
    }
    return mere_fail(MERE_EINVAL, "%s: \"%s\" must be one of %s, not \"%s\"", spec->kind->name,
                     option->name, known, value);
}

mere_status mere_spec_set_text(mere_spec *spec, const char *name, const char *value) {
    const mere_option *option = NULL;
    MERE_TRY(find(spec, name, &option));
    return option->type == MERE_CHOICE ? choose(spec, option, value ? value : "")
                                       : assign_as(spec, name, MERE_TEXT, &value);
}

mere_status mere_spec_set_texts(mere_spec *spec, const char *name, const char *const *values) {
    return assign_as(spec, name, MERE_TEXTS, &values);
}

mere_status mere_spec_set_pointer(mere_spec *spec, const char *name, void *value) {
    return assign_as(spec, name, MERE_POINTER, &value);
}

mere_status mere_spec_set_spec(mere_spec *spec, const char *name, mere_spec *value) {
    const mere_option *option = NULL;
    mere_status status = find(spec, name, &option);
    if (status == MERE_OK) {
        status = mere_spec_check(value);
    }
    if (status == MERE_OK) {
        if (option->type == MERE_WEIGHTS || option->type == MERE_LAYER ||
            option->type == MERE_RECORD) {
            return mere_option_assign(spec, option, &value);
        }
        const bool array = value->kind == &mere_array_kind;
        status = mere_option_refuse(spec->kind, option, array ? "a list" : value->kind->name);
    }
    mere_spec_free(value);
    return status;
}

mere_status mere_spec_set_specs(mere_spec *spec, const char *name, mere_spec *const *values) {
    const mere_option *option = NULL;
    mere_status status = find(spec, name, &option);
    if (status == MERE_OK) {
        if (option->type == MERE_LAYERS) {
            return mere_option_assign(spec, option, &values);
        }
        status = mere_option_refuse(spec->kind, option, "a list");
    }
    for (; values && *values; values++) {
        mere_spec_free(*values);
    }
    return status;
}
