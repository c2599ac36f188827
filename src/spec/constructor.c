// Turns the options struct that a constructor macro fills in into a description.
#include "base/memory.h"
#include "spec/spec.h"

#include <ctype.h>
#include <string.h>

// Whether `text` begins with ".name =".
static bool designates(const char *text, const char *name) {
    const size_t length = strlen(name);
    if (*text != '.' || strncmp(text + 1, name, length) != 0) {
        return false;
    }
    text += 1 + length;
    return text[strspn(text, " ")] == '=';
}

// The start of the next argument, stepping over brackets and strings.
static const char *next_argument(const char *text) {
    int depth = 0;
    bool quoted = false;
    for (; *text && (quoted || depth > 0 || *text != ','); text++) {
        if (quoted && *text == '\\' && text[1]) {
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (!quoted) {
            depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        }
    }
    return text + strspn(text, ", ");
}

static bool is_written(const mere_kind *kind, const mere_option *option, const char *written) {
    const bool first_is_named = written[0] == '.' && isalpha((unsigned char)written[1]);
    if (option == kind->options && written[0] && !first_is_named) {
        return true;
    }
    for (const char *text = written; *text; text = next_argument(text)) {
        if (designates(text, option->name)) {
            return true;
        }
    }
    return false;
}

static bool is_given(const mere_kind *kind, const mere_option *option, const void *options,
                     size_t size) {
    static const mere_value zero = {0};
    // a program compiled against an earlier header passes a shorter struct
    if (option->offset + mere_option_size(option) > size) {
        return false;
    }
    if (memcmp((const char *)options + option->offset, &zero, mere_option_size(option)) != 0) {
        return true;
    }
    // a NULL pointer always means the default
    const char *written = *(const char *const *)options;
    return option->type <= MERE_CHOICE && written && is_written(kind, option, written);
}

mere_spec *mere_spec_from_options(const char *type, const void *options, size_t size) {
    const mere_kind *kind = mere_kind_named(type);
    if (!kind) {
        return mere_spec_failed(NULL, MERE_EINVAL);
    }
    mere_spec *spec = mere_spec_of_kind(kind);
    const mere_spec given = {.kind = kind, .options = (void *)options};
    mere_status status = spec->kind ? MERE_OK : MERE_ENOMEM;
    for (const mere_option *o = kind->options; o && o->name; o++) {
        if (!is_given(kind, o, options, size)) {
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
