#include "table/date.h"

#include "support/memory.h"

#include <strings.h>

typedef struct {
    int value;
    int digits;  // 0 for a month given by name, or as a quarter
} field;

typedef struct {
    field year;
    int month, day;
} calendar_day;

static char peek(span text) {
    return (char)(text.start < text.end ? *text.start : '\0');
}

static bool skip(span *text, char c) {
    const bool found = text->start < text->end && *text->start == c;
    text->start += found;
    return found;
}

static field take_number(span *text, int most_digits) {
    field number = {0};
    for (; number.digits < most_digits && is_digit(peek(*text)); number.digits++) {
        number.value = number.value * 10 + (*text->start++ - '0');
    }
    return number;
}

static span take_word(span *text) {
    const char *start = text->start;
    while (is_letter(peek(*text))) {
        text->start++;
    }
    return (span){start, text->start};
}

static void skip_punctuation(span *text) {
    for (char c = peek(*text); c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';) {
        text->start++;
        c = peek(*text);
    }
}

// From 1; 0 if the word is not three letters or more of one of the names.
static int name_number(span word, const char *const *names, int count) {
    for (int i = 0; i < count && span_length(word) >= 3; i++) {
        if (span_length(word) <= strlen(names[i]) &&
            strncasecmp(names[i], word.start, span_length(word)) == 0) {
            return i + 1;
        }
    }
    return 0;
}

static void skip_weekday(span *text) {
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    span rest = *text;
    if (name_number(take_word(&rest), days, LENGTH(days))) {
        *text = rest;
    }
}

// Takes a number, 1st, Jan, Q1 or M01.
static bool take_field(span *text, field *taken) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    if (is_digit(peek(*text))) {
        *taken = take_number(text, 4);
        span rest = *text;
        if (is_letter(peek(rest)) && peek(rest) != 'T' &&
            is_one_of(take_word(&rest), "st nd rd th")) {
            *text = rest;
        }
        return !is_digit(peek(*text));
    }
    const span word = take_word(text);
    *taken = (field){.value = name_number(word, months, LENGTH(months))};
    if (span_length(word) == 1 && is_one_of(word, "q m")) {
        const int number = take_number(text, 2).value;
        taken->value = is_one_of(word, "q") ? 3 * number - 2 : number;
    }
    return taken->value > 0;
}

static bool arrange_two(const field *f, calendar_day *date) {
    const bool year_first = f[0].digits == 4 || f[1].digits == 0;
    const field month = f[year_first ? 1 : 0];
    *date = (calendar_day){f[year_first ? 0 : 1], month.value, 1};
    return month.digits == 0 || (month.digits <= 2 && date->year.digits == 4);
}

static bool arrange_three(const field *f, bool month_first, calendar_day *date, unsigned *clues) {
    if (f[0].digits == 4 || f[0].value > 31) {
        *date = (calendar_day){f[0], f[1].value, f[2].value};
        return f[2].digits > 0;
    }
    if (f[0].digits == 0 || f[1].digits == 0) {
        month_first = f[0].digits == 0;
    } else if (f[0].value > 12 || f[1].value > 12) {
        month_first = f[1].value > 12;
        *clues |= month_first ? DATE_MONTH_FIRST : DATE_DAY_FIRST;
    } else {
        *clues |= DATE_EITHER_FIRST;
    }
    *date = (calendar_day){f[2], f[month_first ? 0 : 1].value, f[month_first ? 1 : 0].value};
    return true;
}

static bool take_day(span *text, bool month_first, calendar_day *date, unsigned *clues) {
    field fields[3];
    size_t count = 0;
    skip_weekday(text);
    for (; count < LENGTH(fields) && text->start < text->end; count++) {
        if (count > 0 || peek(*text) != '-') {
            skip_punctuation(text);
        }
        if (!take_field(text, &fields[count])) {
            return false;
        }
    }
    return count == 3 ? arrange_three(fields, month_first, date, clues)
                      : count == 2 && arrange_two(fields, date);
}

// Counts from March, so that a leap day is the last of its year.
static int days_since_1970(int year, int month, int day) {
    year -= month <= 2;
    const int months = (month + 9) % 12;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * months + 2) / 5 + day - 719469;
}

// Takes Z, UTC, +01, +0100 or +01:00, and moves the time to UTC.
static void take_zone(span *text, double *seconds) {
    const span word = take_word(text);
    if (span_length(word) > 4) {
        text->start = word.start;
    }
    const int sign = skip(text, '+') ? 1 : skip(text, '-') ? -1 : 0;
    if (sign) {
        const int hours = take_number(text, 2).value;
        skip(text, ':');
        *seconds -= sign * (3600 * hours + 60 * take_number(text, 2).value);
    }
}

static double take_fraction(span *text) {
    double fraction = 0;
    double unit = 1;
    if (skip(text, '.') || skip(text, ',')) {
        while (is_digit(peek(*text))) {
            unit /= 10;
            fraction += unit * (*text->start++ - '0');
        }
    }
    return fraction;
}

bool parse_clock(span text, double *seconds) {
    field hour = take_number(&text, 2);
    const char mark = peek(text);
    if (hour.digits == 0 || !(skip(&text, ':') || skip(&text, '.'))) {
        return false;
    }
    const field minute = take_number(&text, 2);
    const field second = skip(&text, mark) ? take_number(&text, 2) : (field){0};
    const double fraction = take_fraction(&text);
    skip(&text, ' ');
    if (is_letter(peek(text))) {
        const bool afternoon = skip_prefix(&text, "pm");
        if (afternoon || skip_prefix(&text, "am")) {
            hour.value = hour.value % 12 + (afternoon ? 12 : 0);
            skip(&text, ' ');
        }
    }
    *seconds = 3600 * hour.value + 60 * minute.value + second.value + fraction;
    take_zone(&text, seconds);
    return text.start == text.end && hour.value <= 24 && minute.digits == 2 && minute.value < 60 &&
           second.value <= 60;
}

bool parse_date(span text, bool month_first, double *seconds, unsigned *clues) {
    calendar_day date;
    unsigned found = 0;
    if (!take_day(&text, month_first, &date, &found) || date.month < 1 || date.month > 12 ||
        date.day < 1 || date.day > 31 || (date.year.digits != 2 && date.year.digits != 4)) {
        return false;
    }
    if (date.year.digits == 2) {
        found |= DATE_SHORT_YEAR;
        date.year.value += 2000;
    }
    double clock = 0;
    if (!skip(&text, 'T') && !skip(&text, '_')) {
        skip_punctuation(&text);
    }
    if (text.start < text.end && !parse_clock(text, &clock)) {
        return false;
    }
    *seconds = (double)days_since_1970(date.year.value, date.month, date.day) * DAY_SECONDS + clock;
    *clues |= found;
    return true;
}
