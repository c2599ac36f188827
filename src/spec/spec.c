// Making, copying, checking and freeing descriptions.
#include "spec/spec.h"

#include "base/memory.h"

#include <string.h>

// returned when there is no memory even for an error; never written to
static const mere_spec no_memory = {.status = MERE_ENOMEM};

mere_spec *mere_spec_failed(mere_spec *spec, mere_status status) {
    mere_spec_free(spec);
    mere_spec *failed = mere_alloc(1, sizeof *failed);
    if (!failed) {
        return (mere_spec *)&no_memory;
    }
    failed->status = status;
    failed->error = mere_clone_text(mere_last_error());
    return failed;
}

static mere_spec *blank(const mere_kind *kind) {
    mere_spec *spec = mere_alloc(1, sizeof *spec);
    void *options = mere_alloc(1, kind->options_size);
    if (!spec || !options) {
        free(spec);
        free(options);
        return NULL;
    }
    spec->kind = kind;
    spec->options = options;
    return spec;
}

static mere_status set_default(mere_spec *spec, const mere_option *option) {
    void *field = mere_option_field(spec, option);
    if (option->fallback_spec) {
        mere_spec *fallback = option->fallback_spec();
        *(mere_spec **)field = fallback;
        return mere_spec_check(fallback);
    }
    if (option->type == MERE_FLAG) {
        *(bool *)field = option->fallback != 0;
    } else if (option->type == MERE_COUNT) {
        *(size_t *)field = (size_t)option->fallback;
    } else if (option->type == MERE_REAL) {
        *(double *)field = option->fallback;
    } else if (option->type == MERE_CHOICE) {
        *(int *)field = (int)option->fallback;
    }
    return MERE_OK;
}

mere_spec *mere_spec_of_kind(const mere_kind *kind) {
    mere_spec *spec = blank(kind);
    mere_status status = spec ? MERE_OK : MERE_ENOMEM;
    for (const mere_option *o = kind->options; status == MERE_OK && o && o->name; o++) {
        status = set_default(spec, o);
    }
    return status == MERE_OK ? spec : mere_spec_failed(spec, status);
}

mere_status mere_spec_unset(mere_spec *spec, const char *name) {
    const mere_option *option = mere_find_option(spec->kind, name);
    if (!option) {
        return MERE_OK;
    }
    mere_option_clear(spec, option);
    memset(mere_option_field(spec, option), 0, mere_option_size(option));
    spec->given &= ~((uint64_t)1 << (option - spec->kind->options));
    mere_spec_drop(spec, name);
    return set_default(spec, option);
}

mere_spec *mere_spec_new(const char *type) {
    const mere_kind *kind = mere_kind_named(type);
    return kind ? mere_spec_of_kind(kind) : mere_spec_failed(NULL, MERE_EINVAL);
}

mere_spec *mere_option_child(const mere_spec *spec, const mere_option *option, size_t index) {
    const void *field = mere_option_field(spec, option);
    if (option->type == MERE_LAYERS) {
        mere_spec *const *list = *(mere_spec *const *const *)field;
        return list ? list[index] : NULL;
    }
    const bool single =
        option->type == MERE_LAYER || option->type == MERE_WEIGHTS || option->type == MERE_RECORD;
    return single && index == 0 ? *(mere_spec *const *)field : NULL;
}

void mere_option_clear(mere_spec *spec, const mere_option *option) {
    void **field = mere_option_field(spec, option);
    mere_spec *child = NULL;
    for (size_t i = 0; (child = mere_option_child(spec, option, i)); i++) {
        mere_spec_free(child);
    }
    if (option->count_owner && *field) {
        option->count_owner(*field, -1);
    }
    if (option->type == MERE_TEXTS) {
        for (char **text = *field; text && *text; text++) {
            free(*text);
        }
    }
    if (option->type == MERE_TEXT || option->type == MERE_TEXTS || option->type == MERE_LAYERS) {
        free(*field);
    }
}

void mere_spec_free(mere_spec *spec) {
    if (!spec || spec == &no_memory) {
        return;
    }
    for (const mere_option *o = spec->kind ? spec->kind->options : NULL; o && o->name; o++) {
        mere_option_clear(spec, o);
    }
    while (spec->held) {
        mere_spec_drop(spec, spec->held->name);
    }
    free(spec->options);
    free(spec->error);
    free(spec);
}

static mere_status copy_layers(mere_spec *copy, const mere_spec *spec, const mere_option *option) {
    size_t count = 0;
    while (mere_option_child(spec, option, count)) {
        count++;
    }
    mere_spec **layers = mere_alloc(count + 1, sizeof(mere_spec *));
    if (!layers) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < count; i++) {
        layers[i] = mere_spec_copy(mere_option_child(spec, option, i));
    }
    const mere_status status = mere_option_assign(copy, option, &layers);
    free(layers);
    return status;
}

static mere_status copy_option(mere_spec *copy, const mere_spec *spec, const mere_option *option) {
    // assigning a seed would drop the weights that were drawn from it
    if (option->type == MERE_COUNT) {
        *(size_t *)mere_option_field(copy, option) = *(size_t *)mere_option_field(spec, option);
        return MERE_OK;
    }
    const mere_spec *first = mere_option_child(spec, option, 0);
    if (first && option->type == MERE_LAYERS) {
        return copy_layers(copy, spec, option);
    }
    if (first) {
        mere_spec *child = mere_spec_copy(first);
        return mere_option_assign(copy, option, &child);
    }
    if (mere_spec_has(spec, option->name)) {
        return mere_option_assign(copy, option, mere_option_field(spec, option));
    }
    // a model from a file keeps the defaults that it was saved with
    if (option->type <= MERE_CHOICE) {
        memcpy(mere_option_field(copy, option), mere_option_field(spec, option),
               mere_option_size(option));
    }
    return MERE_OK;
}

static mere_status carried_error(const mere_spec *spec) {
    if (!spec) {
        return mere_fail(MERE_EINVAL, "a description is NULL");
    }
    return spec->kind ? MERE_OK
                      : mere_fail(spec->status, "%s", spec->error ? spec->error : "out of memory");
}

mere_spec *mere_spec_copy(const mere_spec *spec) {
    mere_status status = carried_error(spec);
    mere_spec *copy = status == MERE_OK ? blank(spec->kind) : NULL;
    if (!copy) {
        return mere_spec_failed(NULL, status == MERE_OK ? MERE_ENOMEM : status);
    }
    for (const mere_option *o = spec->kind->options; status == MERE_OK && o && o->name; o++) {
        status = copy_option(copy, spec, o);
    }
    copy->given = spec->given;
    for (const mere_held *held = spec->held; status == MERE_OK && held; held = held->next) {
        status = mere_spec_hold(copy, held->name, mere_matrix_share(held->matrix));
    }
    return status == MERE_OK ? copy : mere_spec_failed(copy, status);
}

mere_status mere_spec_check(const mere_spec *spec) {
    MERE_TRY(carried_error(spec));
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        if (o->required && !mere_spec_has(spec, o->name)) {
            return mere_fail(MERE_EINVAL, "%s: \"%s\" is required: %s", spec->kind->name, o->name,
                             o->help);
        }
    }
    return spec->kind->check ? spec->kind->check(spec) : MERE_OK;
}

const mere_kind *mere_spec_kind(const mere_spec *spec) {
    return spec ? spec->kind : NULL;
}

const void *mere_spec_options(const mere_spec *spec) {
    return spec ? spec->options : NULL;
}

bool mere_spec_has(const mere_spec *spec, const char *name) {
    const mere_option *option = spec && spec->kind ? mere_find_option(spec->kind, name) : NULL;
    return option && (spec->given >> (option - spec->kind->options) & 1);
}

const mere_option *mere_find_option(const mere_kind *kind, const char *name) {
    for (const mere_option *o = kind->options; o && o->name; o++) {
        if (strcmp(o->name, name) == 0) {
            return o;
        }
    }
    return NULL;
}
