// Turns the options struct that a constructor macro fills in into a description.
#include "base/memory.h"
#include "spec/spec.h"

#include <string.h>

static bool is_given(const mere_option *option, const void *options, size_t size, uint64_t mark) {
    // a program compiled against an earlier header passes a shorter struct
    if (option->offset + mere_option_size(option) > size) {
        return false;
    }
    const void *field = (const char *)options + option->offset;
    const bool null = option->type > MERE_CHOICE && !*(void *const *)field;
    return !null && memcmp(field, &mark, mere_option_size(option)) != 0;
}

static mere_spec *construct(const char *type, const void *options, size_t size, uint64_t mark) {
    const mere_kind *kind = mere_kind_named(type);
    if (!kind) {
        return mere_spec_failed(NULL, MERE_EINVAL);
    }
    mere_spec *spec = mere_spec_of_kind(kind);
    const mere_spec given = {.kind = kind, .options = (void *)options};
    mere_status status = spec->kind ? MERE_OK : MERE_ENOMEM;
    for (const mere_option *o = kind->options; o && o->name; o++) {
        if (!is_given(o, options, size, mark)) {
            continue;
        }
        if (status == MERE_OK) {
            status = mere_option_assign(spec, o, mere_option_field(&given, o));
            continue;
        }
        mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(&given, o, i)); i++) {
            mere_spec_free(child);
        }
    }
    if (status == MERE_OK) {
        status = mere_spec_check(spec);
    }
    return status == MERE_OK ? spec : mere_spec_failed(spec, status);
}

mere_spec *mere_spec_construct(const char *type, const void *options, size_t size) {
    return construct(type, options, size, MERE_LEFT_OUT);
}

mere_spec *mere_spec_from_options(const char *type, const void *options, size_t size) {
    return construct(type, options, size, 0);
}
