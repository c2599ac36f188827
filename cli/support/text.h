// Pieces of text that need not end in a NUL, and the names that users type.
#ifndef CLI_SUPPORT_TEXT_H
#define CLI_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} span;

static inline span span_of(const char *text) {
    return (span){text, text + strlen(text)};
}

static inline size_t span_length(span text) {
    return (size_t)(text.end - text.start);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_digits(const char *text) {
    return text[0] && text[strspn(text, "0123456789")] == '\0';
}

static inline span trimmed(span text) {
    while (text.start < text.end && is_blank(*text.start)) {
        text.start++;
    }
    while (text.start < text.end && is_blank(text.end[-1])) {
        text.end--;
    }
    return text;
}

// Removes the prefix if the text starts with it, in any case.
bool skip_prefix(span *text, const char *prefix);

// Whether the text is one of some words with spaces between them, in any case.
bool is_one_of(span text, const char *words);

// Takes the text up to the next separator off *rest. After the last piece, rest->start is NULL.
span next_piece(span *rest, char separator);

// A copy that is safe to show anywhere: valid UTF-8 on one line, with no control characters.
char *printable_copy(span text);

// The same, cut short for a message.
typedef struct {
    char text[48];
} excerpt;
excerpt excerpt_of(span text);

// Whether two names differ in nothing but case, spaces, underscores, hyphens and apostrophes.
bool similar_names(const char *a, const char *b);

// Finds the likeliest meaning of a mistyped name: set `typed`, then offer every candidate.
typedef struct {
    const char *typed;
    size_t distance;
    char hint[128];  // "; did you mean X?", or empty while nothing is near
} name_guess;
void offer_name(name_guess *guess, const char *prefix, const char *name);

// Joins names with commas, and gives a count in place of all but the first few. Free the result.
char *list_names(const char *const *names, size_t count);

static inline size_t count_names(const char *const *names) {
    size_t count = 0;
    while (names && names[count]) {
        count++;
    }
    return count;
}

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
