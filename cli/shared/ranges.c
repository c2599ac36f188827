#include "shared/ranges.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"

#include <string.h>

static bool is_word(span text, const char *word) {
    return span_length(text) == strlen(word) && memcmp(text.start, word, strlen(word)) == 0;
}

static bool parse_interval(span rest, mere_range *range) {
    if (!parse_number(trimmed(next_piece(&rest, ':')), &range->low) || !rest.start ||
        !parse_number(trimmed(next_piece(&rest, ':')), &range->high)) {
        return false;
    }
    if (rest.start) {
        range->spacing = is_word(trimmed(rest), "log") ? MERE_SPACING_LOG : MERE_SPACING_LINEAR;
        return range->spacing == MERE_SPACING_LOG || is_word(trimmed(rest), "linear");
    }
    return true;
}

static bool parse_choices(span rest, mere_range *range) {
    double *choices = allocate(span_length(rest) + 1, sizeof *choices);
    range->choices = choices;
    bool ok = true;
    while (ok && rest.start) {
        ok = parse_number(trimmed(next_piece(&rest, '/')), &choices[range->choice_count++]);
    }
    return ok;
}

static bool parse_range(span text, mere_range *range) {
    const span name = trimmed(next_piece(&text, '='));
    range->name = format_text("%.*s", (int)span_length(name), name.start);
    return text.start && (memchr(text.start, ':', span_length(text)) ? parse_interval(text, range)
                                                                     : parse_choices(text, range));
}

bool parse_ranges(const char *text, range_list *list) {
    *list = (range_list){0};
    for (span rest = text ? span_of(text) : (span){0}; rest.start;) {
        if (list->count == MERE_MOST_RANGES) {
            return misuse("--ranges takes at most %d ranges", MERE_MOST_RANGES);
        }
        const span piece = next_piece(&rest, ',');
        if (!parse_range(piece, &list->ranges[list->count++])) {
            return misuse("--ranges takes NAME=LOW:HIGH, perhaps with :log or :linear, or "
                          "NAME=A/B/C, not \"%s\"",
                          excerpt_of(piece).text);
        }
    }
    return true;
}

void free_ranges(range_list *list) {
    for (size_t k = 0; k < list->count; k++) {
        free((char *)list->ranges[k].name);
        free((double *)list->ranges[k].choices);
    }
}
