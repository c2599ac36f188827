// English words in the names and cells of a table, in any case, whatever the locale.
#ifndef MERE_DATA_WORDS_H
#define MERE_DATA_WORDS_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} mere_word;

static inline bool mere_is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static inline mere_word mere_word_of(const char *text) {
    return (mere_word){text, strlen(text)};
}

// `words` are in lower case, with spaces between them.
bool mere_word_is(mere_word word, const char *words);

// Takes the next word off a name such as "order_date", "DateKey" or "time (s)"; empty at its end.
mere_word mere_next_word(const char **name);

// Whether a name is one of the `words`, and then nothing but `endings`.
bool mere_is_called(const char *name, const char *words, const char *endings);
bool mere_has_word(const char *name, const char *words);

// From 1 for January and Monday; 0 unless the word is three letters or more of such a name.
int mere_month_number(mere_word word);
int mere_weekday_number(mere_word word);

#endif
