#include "table/cell.h"

#include "support/memory.h"
#include "support/number.h"

#include <math.h>

enum { LONGEST_GROUPED = 64 };

static unsigned decimal_clue(char mark) {
    return mark == '.' ? POINT_IS_DECIMAL : COMMA_IS_DECIMAL;
}

// Whether the mark has one to three digits before it and three after it, as in 1,234.
static bool could_group(span text, const char *mark) {
    const char *first = text.start + !is_digit(*text.start);
    return text.end - mark == 4 && mark - first >= 1 && mark - first <= 3 && *first != '0' &&
           is_digit(mark[1]) && is_digit(mark[2]);
}

static bool read_plain(span text, const cell_style *style, double *value, unsigned *clues) {
    const char *mark = NULL;
    if (!parse_decimal(text, value, &mark)) {
        return false;
    }
    if (mark && could_group(text, mark)) {
        *clues |= *mark == '.' ? POINT_IS_UNSURE : COMMA_IS_UNSURE;
        *value = *mark == style->thousands ? round(*value * 1000) : *value;
    } else if (mark) {
        *clues |= decimal_clue(*mark);
    } else if (span_length(text) == 3 && *value >= 100) {
        *clues |= HAS_HUNDREDS;
    } else if ((*text.start == '0' && span_length(text) > 1) || fabs(*value) >= 0x1p53) {
        *clues |= IS_CODE;
    }
    return !mark || *mark == '.' || mark + 1 < text.end;
}

static size_t count_digits(span text) {
    size_t digits = 0;
    while (digits < span_length(text) && is_digit(text.start[digits])) {
        digits++;
    }
    return digits;
}

// Gives a space for every kind of space or apostrophe, and 0 if there is no mark.
static char take_group_mark(span *text) {
    static const char *const spaces[] = {" ", "'", "\u2019", "\u00a0", "\u2009", "\u202f"};
    for (size_t i = 0; i < LENGTH(spaces); i++) {
        if (skip_prefix(text, spaces[i])) {
            return ' ';
        }
    }
    return (char)(skip_prefix(text, ",") ? ',' : skip_prefix(text, ".") ? '.' : 0);
}

// Copies the whole part of 1,234,567.8, or of India's 12,34,567.8, without its marks. Gives the
// mark, if there was one.
static char copy_groups(span *text, char **copy) {
    size_t digits = count_digits(*text);
    char grouping = 0;
    char *end = *copy;
    for (span rest = *text; digits <= 3 && (end > *copy || grouping || *rest.start != '0');) {
        memcpy(end, rest.start, digits);
        end += digits;
        rest.start += digits;
        if (grouping && digits == 3) {
            *text = rest;
            *copy = end;
        }
        const char mark = take_group_mark(&rest);
        const size_t next = count_digits(rest);
        if (!mark || (grouping && mark != grouping) ||
            !(next == 3 || (next == 2 && digits <= 2 && mark == ','))) {
            return (char)(*copy == end ? grouping : 0);
        }
        grouping = mark;
        digits = next;
    }
    return 0;
}

// Reads a number as it is typeset: with a true minus sign, or with its thousands grouped.
static bool read_typeset(span text, const cell_style *style, double *value, unsigned *clues) {
    const bool negative = skip_prefix(&text, "\u2212") || skip_prefix(&text, "-");
    if (span_length(text) == 0 || span_length(text) > LONGEST_GROUPED || !is_digit(*text.start)) {
        return false;
    }
    unsigned found = 0;
    if (!read_plain(text, style, value, &found)) {
        char copy[LONGEST_GROUPED];
        char *end = copy;
        const char grouping = copy_groups(&text, &end);
        memcpy(end, text.start, span_length(text));
        const char *mark = NULL;
        if (!grouping || !parse_decimal((span){copy, end + span_length(text)}, value, &mark) ||
            (mark && *mark == grouping)) {
            return false;
        }
        found = mark              ? decimal_clue(*mark)
                : grouping == ' ' ? 0
                                  : decimal_clue(grouping == '.' ? ',' : '.');
    }
    *value = negative ? -*value : *value;
    *clues |= found;
    return true;
}

static bool is_missing(span text, const cell_style *style) {
    const size_t length = span_length(text);
    if (style->missing && strlen(style->missing) == length &&
        memcmp(style->missing, text.start, length) == 0) {
        return true;
    }
    return length == 0 || (length <= strlen("missing") &&
                           is_one_of(text, "NA NaN N/A #N/A <NA> -NaN null None missing ? - --"));
}

cell_kind read_moment(span text, const cell_style *style, mere_moment *read) {
    *read = (mere_moment){0};
    if (read_plain(text, style, &read->time, &read->clues)) {
        return CELL_NUMBER;
    }
    const size_t length = span_length(text);
    *read = (mere_moment){.time = NAN};
    if (is_missing(text, style)) {
        return CELL_MISSING;
    }
    if (style->clock && mere_parse_clock(text.start, length, read)) {
        return CELL_CLOCK;
    }
    if (mere_parse_date(text.start, length, style->month_first, read)) {
        return CELL_DATE;
    }
    *read = (mere_moment){0};
    if (read_typeset(text, style, &read->time, &read->clues)) {
        return CELL_NUMBER;
    }
    if (mere_parse_clock(text.start, length, read)) {
        return CELL_CLOCK;
    }
    *read = (mere_moment){.time = NAN};
    return CELL_TEXT;
}

cell_kind read_cell(span text, const cell_style *style, double *value, unsigned *clues) {
    mere_moment read;
    const cell_kind kind = read_moment(text, style, &read);
    *value = read.time;
    *clues |= read.clues;
    return kind;
}
