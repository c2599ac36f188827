#include "data/words.h"

static bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool begins(const char *lower, mere_word word) {
    size_t i = 0;
    while (i < word.length && lower[i] &&
           lower[i] == (is_capital(word.start[i]) ? word.start[i] | ' ' : word.start[i])) {
        i++;
    }
    return i == word.length;
}

// From 1; 0 if the word is not among them, or not the start of one.
static int place_among(mere_word word, const char *words, bool whole) {
    for (int place = 1; *words; place++) {
        const size_t length = strcspn(words, " ");
        if ((whole ? word.length == length : word.length <= length) && begins(words, word)) {
            return place;
        }
        words += length + (words[length] == ' ');
    }
    return 0;
}

bool mere_word_is(mere_word word, const char *words) {
    return place_among(word, words, true) > 0;
}

mere_word mere_next_word(const char **name) {
    static const char marks[] = " _-.:#()[]";
    const char *start = *name + strspn(*name, marks);
    const char *end = start + (*start != '\0');
    while (!strchr(marks, *end) && !(is_capital(*end) && end[-1] >= 'a' && end[-1] <= 'z')) {
        end++;
    }
    *name = end;
    return (mere_word){start, (size_t)(end - start)};
}

bool mere_is_called(const char *name, const char *words, const char *endings) {
    bool called = mere_word_is(mere_next_word(&name), words);
    for (mere_word word; called && (word = mere_next_word(&name)).length > 0;) {
        called = mere_word_is(word, endings);
    }
    return called;
}

bool mere_has_word(const char *name, const char *words) {
    bool found = false;
    for (mere_word word; !found && (word = mere_next_word(&name)).length > 0;) {
        found = mere_word_is(word, words);
    }
    return found;
}

int mere_month_number(mere_word word) {
    static const char months[] = "january february march april may june july august september "
                                 "october november december";
    return word.length >= 3 ? place_among(word, months, false) : 0;
}

int mere_weekday_number(mere_word word) {
    static const char days[] = "monday tuesday wednesday thursday friday saturday sunday";
    return word.length >= 3 ? place_among(word, days, false) : 0;
}
