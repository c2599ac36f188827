// Text that grows as it is written, and numbers as text whatever the locale.
#ifndef MERE_BASE_TEXT_H
#define MERE_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>

// Starts as {0}. Once memory runs short, writing does nothing, so only the end needs a check.
typedef struct {
    char *data;
    size_t length, room;
    bool failed;
} mere_text;

void mere_text_append(mere_text *text, const char *bytes, size_t count);
void mere_text_add(mere_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void mere_text_add_list(mere_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

// Goes back to an earlier length.
void mere_text_cut(mere_text *text, size_t length);

// The characters since the last newline.
size_t mere_text_column(const mere_text *text);

static inline const char *mere_text_chars(const mere_text *text) {
    return text->data ? text->data : "";
}

// Hands the characters to the caller, or releases them and fails if any were lost.
mere_status mere_text_finish(mere_text *text, char **chars);

typedef struct {
    char text[32];
} mere_digits;

// The fewest digits that read back as the same finite double, or float, in JSON and in C.
mere_digits mere_shortest(double value, mere_precision precision);

#endif
