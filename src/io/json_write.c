// Lays JSON out for people. jansson's own writer prints 0.1 with 17 digits, and a line per number.
#include "io/description.h"

#include <string.h>

enum { INDENT = 2 };

static void write_string(mere_text *text, const char *string) {
    mere_text_append(text, "\"", 1);
    for (; *string; string++) {
        if (*string == '"' || *string == '\\') {
            mere_text_add(text, "\\%c", *string);
        } else if ((unsigned char)*string < ' ') {
            mere_text_add(text, "\\u%04x", (unsigned)*string);
        } else {
            mere_text_append(text, string, 1);
        }
    }
    mere_text_append(text, "\"", 1);
}

static void write_scalar(mere_text *text, const json_t *json) {
    if (json_is_string(json)) {
        write_string(text, json_string_value(json));
    } else if (json_is_integer(json)) {
        mere_text_add(text, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
    } else if (json_is_real(json)) {
        mere_text_add(text, "%s", mere_shortest(json_real_value(json), MERE_F64).text);
    } else {
        mere_text_add(text, "%s", json_is_true(json) ? "true" : "false");
    }
}

// Steps through the items of a list or the members of an object.
typedef struct {
    json_t *container;
    size_t index;
    void *member;
} cursor;

// Writes the next item's separator and key, and returns its value; NULL after the last.
static json_t *start_item(mere_text *text, cursor *at, const char *space, int indent) {
    at->member = at->index ? json_object_iter_next(at->container, at->member)
                           : json_object_iter(at->container);
    json_t *item =
        at->member ? json_object_iter_value(at->member) : json_array_get(at->container, at->index);
    if (item) {
        mere_text_add(text, "%s%s%*s", at->index++ ? "," : "", space, indent, "");
    }
    if (at->member) {
        write_string(text, json_object_iter_key(at->member));
        mere_text_add(text, ": ");
    }
    return item;
}

static const char *brackets(const json_t *json) {
    return json_is_object(json) ? "{}" : json_is_array(json) ? "[]" : NULL;
}

// Gives up once the text is longer than `limit`.
static void write_flat(mere_text *text, json_t *json, size_t limit) {
    if (!brackets(json)) {
        write_scalar(text, json);
        return;
    }
    mere_text_append(text, brackets(json), 1);
    cursor at = {.container = json};
    json_t *item = NULL;
    while (text->length <= limit && (item = start_item(text, &at, at.index ? " " : "", 0))) {
        write_flat(text, item, limit);
    }
    mere_text_append(text, brackets(json) + 1, 1);
}

static void write_wrapped(mere_text *text, json_t *json, int indent, size_t width) {
    const size_t start = text->length;
    const size_t limit = start - mere_text_column(text) + width - strlen(",");
    write_flat(text, json, limit);
    if (text->length <= limit || !brackets(json)) {
        return;
    }
    mere_text_cut(text, start + 1);
    const bool numbers = json_is_number(json_array_get(json, 0));
    cursor at = {.container = json};
    for (;;) {
        const bool fill =
            numbers && at.index && mere_text_column(text) + sizeof(mere_digits) < width;
        json_t *item = start_item(text, &at, fill ? " " : "\n", fill ? 0 : indent + INDENT);
        if (!item) {
            break;
        }
        write_wrapped(text, item, indent + INDENT, width);
    }
    mere_text_add(text, "\n%*s%s", indent, "", brackets(json) + 1);
}

void mere_json_write(mere_text *text, json_t *json, size_t width) {
    if (width == SIZE_MAX) {
        write_flat(text, json, SIZE_MAX);
    } else {
        write_wrapped(text, json, 0, width);
    }
}
