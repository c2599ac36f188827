#include "table/cell.h"

#include "support/number.h"
#include "table/date.h"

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
    }
    return !mark || *mark == '.' || mark + 1 < text.end;
}

// Takes a mark that three digits follow, and gives a space for every kind of space or apostrophe.
static char take_group_mark(span *text) {
    span rest = *text;
    char mark = ' ';
    if (skip_prefix(&rest, ",") || skip_prefix(&rest, ".")) {
        mark = *text->start;
    } else if (!skip_prefix(&rest, " ") && !skip_prefix(&rest, "'") &&
               !skip_prefix(&rest, "\u00a0") && !skip_prefix(&rest, "\u202f")) {
        return 0;
    }
    size_t digits = 0;
    while (digits < span_length(rest) && is_digit(rest.start[digits])) {
        digits++;
    }
    if (digits != 3) {
        return 0;
    }
    *text = rest;
    return mark;
}

// Copies the whole part of 1,234,567.8 without its marks, and gives the mark, if there was one.
static char copy_groups(span *text, char **copy) {
    const span start = *text;
    while (text->start < text->end && is_digit(*text->start)) {
        *(*copy)++ = *text->start++;
    }
    const ptrdiff_t digits = text->start - start.start;
    char grouping = 0;
    while (digits >= 1 && digits <= 3 && *start.start != '0') {
        span rest = *text;
        const char mark = take_group_mark(&rest);
        if (!mark || (grouping && mark != grouping)) {
            break;
        }
        grouping = mark;
        memcpy(*copy, rest.start, 3);
        *copy += 3;
        text->start = rest.start + 3;
    }
    return grouping;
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

cell_kind read_cell(span text, const cell_style *style, double *value, unsigned *clues) {
    unsigned found = 0;
    if (read_plain(text, style, value, &found)) {
        *clues |= found;
        return CELL_NUMBER;
    }
    if (is_missing(text, style)) {
        *value = NAN;
        return CELL_MISSING;
    }
    if (style->clock && parse_clock(text, value)) {
        return CELL_CLOCK;
    }
    if (parse_date(text, style->month_first, value, clues)) {
        return CELL_DATE;
    }
    if (parse_clock(text, value)) {
        return CELL_CLOCK;
    }
    if (read_typeset(text, style, value, clues)) {
        return CELL_NUMBER;
    }
    *value = NAN;
    return CELL_TEXT;
}
