#include "support/text.h"

#include "internal/support.h"

#include "mere.h"
#include "support/memory.h"

#include <stdio.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

enum { MOST_LISTED = 16 };

bool skip_prefix(span *text, const char *prefix) {
    const size_t length = strlen(prefix);
    if (span_length(*text) < length || strncasecmp(text->start, prefix, length) != 0) {
        return false;
    }
    text->start += length;
    return true;
}

span next_piece(span *rest, char separator) {
    const char *stop = memchr(rest->start, separator, span_length(*rest));
    const span piece = {rest->start, stop ? stop : rest->end};
    rest->start = stop ? stop + 1 : NULL;
    return piece;
}

bool is_one_of(span text, const char *words) {
    const size_t length = span_length(text);
    for (span rest = span_of(words); rest.start;) {
        const span word = next_piece(&rest, ' ');
        if (span_length(word) == length && strncasecmp(word.start, text.start, length) == 0) {
            return true;
        }
    }
    return false;
}

// Takes one character off the text; WEOF for a byte that is not UTF-8.
static wint_t next_character(span *text) {
    mbstate_t state = {0};
    wchar_t character = 0;
    const size_t length = mbrtowc(&character, text->start, span_length(*text), &state);
    const bool valid = length <= 4 && character <= 0x10ffff && (character | 1) != 0xffff;
    text->start += valid ? larger(length, 1) : 1;
    return valid ? (wint_t)character : WEOF;
}

// Returns whether all of the text fitted.
static bool copy_printable(span text, char *copy, size_t room) {
    size_t length = 0;
    while (text.start < text.end) {
        const char *start = text.start;
        if (*start >= ' ' && *start <= '~' && length < room) {
            copy[length++] = *text.start++;
            continue;
        }
        const wint_t character = next_character(&text);
        const bool control = character != WEOF && (iswcntrl(character) || character == 0xa0);
        const span shown = character == WEOF ? span_of("?")
                           : control         ? span_of(" ")
                                             : (span){start, text.start};
        if (length + span_length(shown) > room) {
            return false;
        }
        memcpy(copy + length, shown.start, span_length(shown));
        length += span_length(shown);
    }
    return true;
}

char *printable_copy(span text) {
    char *copy = allocate(span_length(text) + 1, 1);
    copy_printable(text, copy, span_length(text));
    const span kept = trimmed(span_of(copy));
    memmove(copy, kept.start, span_length(kept));
    copy[span_length(kept)] = '\0';
    return copy;
}

excerpt excerpt_of(span text) {
    excerpt shown = {""};
    if (!copy_printable(text, shown.text, sizeof shown.text - sizeof "...")) {
        memcpy(shown.text + strlen(shown.text), "...", sizeof "...");
    }
    return shown;
}

static wint_t next_significant(span *name) {
    while (name->start < name->end && strchr(" _-'", *name->start)) {
        name->start++;
    }
    return name->start < name->end ? towlower(next_character(name)) : 0;
}

bool similar_names(const char *a, const char *b) {
    span first = span_of(a);
    span second = span_of(b);
    for (;;) {
        const wint_t character = next_significant(&first);
        if (character != next_significant(&second)) {
            return false;
        }
        if (character == 0) {
            return true;
        }
    }
}

void offer_name(name_guess *guess, const char *prefix, const char *name) {
    const size_t typed = strlen(guess->typed);
    const bool begins = typed >= 2 && strncasecmp(guess->typed, name, typed) == 0;
    const size_t distance = begins ? 1 : mere_name_distance(guess->typed, name);
    const bool near = distance <= (typed + 3) / 3 && distance < typed;
    if (near && (!guess->hint[0] || distance < guess->distance)) {
        guess->distance = distance;
        snprintf(guess->hint, sizeof guess->hint, "; did you mean %s%s?", prefix, name);
    }
}

char *list_names(const char *const *names, size_t count) {
    char *list = format_text("%s", count > 0 ? names[0] : "");
    for (size_t i = 1; i < smaller(count, MOST_LISTED + 1); i++) {
        char *longer = i < MOST_LISTED ? format_text("%s, %s", list, names[i])
                                       : format_text("%s and %zu more", list, count - i);
        free(list);
        list = longer;
    }
    return list;
}
