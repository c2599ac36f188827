// Parses JSON with jansson, whose parser may abort or misread when an allocation fails.
#include "base/memory.h"
#include "io/description.h"

// About what jansson takes for the text's strings, and for each item, member, list and object.
static size_t bytes_to_parse(const char *text, size_t length) {
    size_t bytes = 2 * length;
    for (size_t i = 0; i < length; i++) {
        bytes += 56 * (text[i] == ',') + 96 * (text[i] == ':') + 144 * (text[i] == '[') +
                 240 * (text[i] == '{');
    }
    return bytes;
}

mere_status mere_json_read(const char *text, size_t length, json_t **root) {
    *root = NULL;
    const size_t bytes = bytes_to_parse(text, length);
    MERE_TRY(mere_require_memory((double)bytes, "reading the JSON"));
    void *trial = mere_resize(NULL, bytes, 1);  // that check passes over small sizes
    if (!trial) {
        return MERE_ENOMEM;
    }
    free(trial);
    json_error_t error;
    *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    if (*root) {
        return MERE_OK;
    }
    return json_error_code(&error) == json_error_stack_overflow
               ? mere_fail(MERE_EINVAL, "layers may be nested at most %d deep", MERE_MOST_NESTING)
               : mere_fail(MERE_EINVAL, "line %d, column %d: %s", error.line, error.column,
                           error.text);
}
