#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool make_room(mere_text *text, size_t more) {
    if (!text->failed && text->room - text->length <= more) {
        const size_t room = mere_max(2 * text->room, text->length + more + 256);
        char *grown = mere_resize(text->data, room, 1);
        text->failed = !grown;
        if (grown) {
            text->data = grown;
            text->room = room;
        }
    }
    return !text->failed;
}

void mere_text_append(mere_text *text, const char *bytes, size_t count) {
    if (make_room(text, count)) {
        memcpy(text->data + text->length, bytes, count);
        text->length += count;
        text->data[text->length] = '\0';
    }
}

void mere_text_add_list(mere_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int count = vsnprintf(NULL, 0, format, arguments);
    text->failed |= count < 0;
    if (make_room(text, (size_t)count)) {
        text->length +=
            (size_t)vsnprintf(text->data + text->length, (size_t)count + 1, format, again);
    }
    va_end(again);
}

void mere_text_add(mere_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    mere_text_add_list(text, format, arguments);
    va_end(arguments);
}

void mere_text_cut(mere_text *text, size_t length) {
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

size_t mere_text_column(const mere_text *text) {
    size_t start = text->length;
    while (start > 0 && text->data[start - 1] != '\n') {
        start--;
    }
    return text->length - start;
}

mere_status mere_text_finish(mere_text *text, char **chars) {
    mere_text_append(text, "", 0);
    if (text->failed) {
        free(text->data);
    }
    *chars = text->failed ? NULL : text->data;
    *text = (mere_text){0};
    return *chars ? MERE_OK : mere_fail(MERE_ENOMEM, "out of memory while writing text");
}

enum { MOST_DIGITS = 17 };

// Writes the significant digits of a value from 0 up, and returns the power of ten of the first.
static int significant_digits(double value, bool single, char digits[MOST_DIGITS + 1]) {
    // a normal value keeps 6 or 15 digits, so any shorter form shows there as trailing zeros
    int count = value < (single ? FLT_MIN : DBL_MIN) ? 1 : single ? FLT_DIG : DBL_DIG;
    char printed[40];
    do {
        snprintf(printed, sizeof printed, "%.*e", count - 1, value);
    } while ((single ? strtof(printed, NULL) : strtod(printed, NULL)) != value &&
             ++count <= MOST_DIGITS);

    const char *at = printed;
    size_t length = 0;
    for (; *at && *at != 'e'; at++) {
        if (isdigit((unsigned char)*at)) {
            digits[length++] = *at;
        }
    }
    while (length > 1 && digits[length - 1] == '0') {
        length--;
    }
    digits[length] = '\0';
    return *at ? (int)strtol(at + 1, NULL, 10) : 0;
}

mere_digits mere_shortest(double value, mere_precision precision) {
    const bool single = precision == MERE_F32;
    char digits[MOST_DIGITS + 1] = "";
    const int power = significant_digits(single ? (float)fabs(value) : fabs(value), single, digits);
    const int count = (int)strlen(digits);
    static const char zeros[] = "000000";
    mere_digits number = {"-"};
    char *text = number.text + (signbit(value) != 0);
    const size_t room = sizeof number.text - 1;
    if (power < -4 || power > 15 || power - count >= 5) {
        snprintf(text, room, "%c%s%se%d", digits[0], count > 1 ? "." : "", digits + 1, power);
    } else if (power < 0) {
        snprintf(text, room, "0.%.*s%s", -power - 1, zeros, digits);
    } else if (power + 1 < count) {
        snprintf(text, room, "%.*s.%s", power + 1, digits, digits + power + 1);
    } else {
        // as an integer, a negative zero would lose its sign
        snprintf(text, room, "%s%.*s%s", digits, power + 1 - count, zeros,
                 value == 0 && signbit(value) ? ".0" : "");
    }
    return number;
}
