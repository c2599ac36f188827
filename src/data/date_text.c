// Reads dates and times of day in their usual spellings. strptime would need the spelling told, and
// follows the locale.
#include "base/memory.h"
#include "data/words.h"
#include "internal/dates.h"

#include <math.h>

typedef struct {
    const char *at, *end;
} scanner;

typedef struct {
    int value;
    int digits;  // 0 for a month given by name, or as a quarter
} field;

typedef struct {
    field year, month, day;
} spelled_day;

static char peek(scanner text) {
    return (char)(text.at < text.end ? *text.at : '\0');
}

static bool at_digit(scanner text) {
    return peek(text) >= '0' && peek(text) <= '9';
}

static bool skip(scanner *text, char c) {
    const bool found = text->at < text->end && *text->at == c;
    text->at += found;
    return found;
}

static field take_number(scanner *text, int most_digits) {
    field number = {0};
    for (; number.digits < most_digits && at_digit(*text); number.digits++) {
        number.value = number.value * 10 + (*text->at++ - '0');
    }
    return number;
}

static mere_word take_word(scanner *text) {
    const char *start = text->at;
    while (mere_is_letter(peek(*text))) {
        text->at++;
    }
    return (mere_word){start, (size_t)(text->at - start)};
}

// Gives whether there was a comma.
static bool skip_punctuation(scanner *text) {
    bool comma = false;
    for (char c = peek(*text); c == '-' || c == '/' || c == '.' || c == ',' || c == ' ';) {
        comma |= c == ',';
        text->at++;
        c = peek(*text);
    }
    return comma;
}

// Takes a number, 1st, Jan, Q1 or M01.
static bool take_field(scanner *text, field *taken, unsigned *clues) {
    if (at_digit(*text)) {
        *taken = take_number(text, 4);
        scanner rest = *text;
        if (mere_is_letter(peek(rest)) && peek(rest) != 'T' &&
            mere_word_is(take_word(&rest), "st nd rd th")) {
            *text = rest;
        }
        return !at_digit(*text);
    }
    const mere_word word = take_word(text);
    *taken = (field){.value = mere_month_number(word)};
    if (mere_word_is(word, "m")) {
        taken->value = take_number(text, 2).value;
    } else if (mere_word_is(word, "q")) {
        taken->value = 3 * take_number(text, 2).value - 2;
        *clues &= ~(unsigned)MERE_HAS_MONTH;
    }
    // M1000 and Q2024 are ids
    return taken->value > 0 && (word.length > 1 || !at_digit(*text));
}

static bool arrange_two(const field *f, spelled_day *date) {
    const bool year_first = f[0].digits == 4 || f[1].digits == 0;
    *date = (spelled_day){f[year_first ? 0 : 1], f[year_first ? 1 : 0], {1, 1}};
    return date->month.digits == 0 || date->year.digits == 4;
}

static bool arrange_three(const field *f, bool month_first, spelled_day *date, unsigned *clues) {
    *clues |= MERE_HAS_DAY;
    if (f[0].digits == 4 || f[0].value > 31) {
        *date = (spelled_day){f[0], f[1], f[2]};
        return true;
    }
    if (f[0].digits == 0 || f[1].digits == 0) {
        month_first = f[0].digits == 0;
    } else if (f[0].value > 12 || f[1].value > 12) {
        month_first = f[1].value > 12;
        *clues |= month_first ? MERE_MONTH_FIRST : MERE_DAY_FIRST;
    } else {
        *clues |= MERE_EITHER_FIRST;
    }
    *date = (spelled_day){f[2], f[month_first ? 0 : 1], f[month_first ? 1 : 0]};
    return true;
}

static bool is_a_day(const spelled_day *date) {
    const int day = date->day.value;
    return (date->year.digits == 2 || date->year.digits == 4) && date->month.digits <= 2 &&
           date->month.value >= 1 && date->month.value <= 12 && date->day.digits >= 1 &&
           date->day.digits <= 2 && day >= 1 &&
           (day <= 28 || day <= mere_days_in_month(date->year.value, date->month.value));
}

static bool take_day(scanner *text, bool month_first, spelled_day *date, unsigned *clues) {
    scanner rest = *text;
    if (!at_digit(rest) && mere_weekday_number(take_word(&rest))) {
        *text = rest;
        skip_punctuation(text);
    }
    field fields[3];
    size_t count = 0;
    bool comma = false;
    bool named = false;
    for (; count < MERE_LENGTH(fields) && text->at < text->end; count++) {
        comma |= count > 0 && skip_punctuation(text);
        if (!take_field(text, &fields[count], clues)) {
            return false;
        }
        named |= fields[count].digits == 0;
    }
    // between digits alone, a comma is a number's
    return count >= 2 && (named || !comma) &&
           (count == 3 ? arrange_three(fields, month_first, date, clues)
                       : arrange_two(fields, date)) &&
           is_a_day(date);
}

// Takes Z, UTC, +01, +0100 or +01:00. Other names of zones are passed over.
static void take_zone(scanner *text, mere_moment *moment) {
    const mere_word word = take_word(text);
    if (word.length > 4) {
        text->at = word.start;
    }
    const int sign = skip(text, '+') ? 1 : skip(text, '-') ? -1 : 0;
    if (sign) {
        const int hours = take_number(text, 2).value;
        skip(text, ':');
        moment->offset = sign * (MERE_HOUR * hours + MERE_MINUTE * take_number(text, 2).value);
    }
    moment->clues |= sign || (word.length && mere_word_is(word, "z utc gmt")) ? MERE_HAS_OFFSET : 0;
}

static double take_fraction(scanner *text) {
    double fraction = 0;
    double unit = 1;
    if (skip(text, '.') || skip(text, ',')) {
        while (at_digit(*text)) {
            unit /= 10;
            fraction += unit * (*text->at++ - '0');
        }
    }
    return fraction;
}

// Adds to the moment.
static bool take_clock(scanner text, mere_moment *moment) {
    field hour = take_number(&text, 2);
    const char mark = peek(text);
    if (hour.digits == 0 || !(skip(&text, ':') || skip(&text, '.'))) {
        return false;
    }
    const field minute = take_number(&text, 2);
    const field second = skip(&text, mark) ? take_number(&text, 2) : (field){0};
    const double fraction = second.digits ? take_fraction(&text) : 0;
    skip(&text, ' ');
    scanner rest = text;
    const mere_word half = take_word(&rest);
    if (half.length && mere_word_is(half, "am pm")) {
        hour.value = hour.value % 12 + (mere_word_is(half, "pm") ? 12 : 0);
        text = rest;
        skip(&text, ' ');
    }
    moment->time += MERE_HOUR * hour.value + MERE_MINUTE * minute.value + second.value + fraction;
    take_zone(&text, moment);
    return text.at == text.end && hour.value <= 24 && minute.digits == 2 && minute.value < 60 &&
           second.value <= 60;
}

bool mere_parse_clock(const char *text, size_t length, mere_moment *moment) {
    *moment = (mere_moment){0};
    // 12.50 EUR and 12.50-13 are no times of day
    const char *colon = memchr(text, ':', length);
    const char *point = memchr(text, '.', length);
    const bool marked =
        colon || (point && memchr(point + 1, '.', length - (size_t)(point + 1 - text)));
    return marked && take_clock((scanner){text, text + length}, moment);
}

bool mere_parse_date(const char *text, size_t length, bool month_first, mere_moment *moment) {
    scanner rest = {text, text + length};
    spelled_day date;
    *moment = (mere_moment){.clues = MERE_HAS_MONTH};
    if (!take_day(&rest, month_first, &date, &moment->clues)) {
        return false;
    }
    if (date.year.digits == 2) {
        moment->clues |= MERE_SHORT_YEAR;
        date.year.value += 2000;
    }
    moment->time =
        mere_seconds_of((mere_date){date.year.value, date.month.value, date.day.value, 0});
    if (!skip(&rest, 'T') && !skip(&rest, '_')) {
        skip_punctuation(&rest);
    }
    return rest.at == rest.end || take_clock(rest, moment);
}

// What one reading of a column of dates makes of it.
typedef struct {
    double last;
    bool rises, falls;
    unsigned months;  // a bit for each
} reading;

static void follow(reading *read, mere_date date) {
    const double time = mere_seconds_of(date);
    read->rises |= time > read->last;
    read->falls |= time < read->last;
    read->months |= 1U << date.month;
    read->last = time;
}

// If no number is above 12, the rows are either a few days on end, or a few days of every month.
bool mere_is_month_first(const double *times, size_t count, unsigned clues) {
    if (!(clues & MERE_EITHER_FIRST) || clues & (MERE_DAY_FIRST | MERE_MONTH_FIRST)) {
        return clues & MERE_EITHER_FIRST && !(clues & MERE_DAY_FIRST);
    }
    reading given = {.last = NAN};
    reading swapped = {.last = NAN};
    bool several_years = false;
    for (size_t row = 0; row < count; row++) {
        if (!isnan(times[row])) {
            const mere_date date = mere_date_of(times[row]);
            several_years |= !isnan(given.last) && date.year != mere_date_of(given.last).year;
            follow(&given, date);
            follow(&swapped, (mere_date){date.year, date.day, date.month, date.clock});
        }
    }
    if ((given.rises && given.falls) != (swapped.rises && swapped.falls)) {
        return given.rises && given.falls;
    }
    const int more_months = __builtin_popcount(swapped.months) - __builtin_popcount(given.months);
    return several_years ? more_months > 0 : more_months < 0;
}
