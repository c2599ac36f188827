// Civil time in closed form. timegm and gmtime_r do not serve: they take a lock, which stalls the
// threads that read a table, and count leap seconds under some settings of TZ.
#include "internal/dates.h"

#include <math.h>

// Years are counted from March, so that a leap day is the last of its year.
enum { DAYS_TO_1970 = 719468, DAYS_IN_400_YEARS = 146097 };

static int64_t floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static int64_t days_before(int64_t year) {
    return 365 * year + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
}

static int64_t day_of(double seconds) {
    const double farthest = 1e11;  // days, which keeps all sums within 64 bits
    return (int64_t)floor(fmax(-farthest, fmin(seconds / MERE_DAY, farthest)));
}

double mere_seconds_of(mere_date date) {
    const int64_t months = 12 * date.year + date.month - 3;
    const int64_t year = floor_divide(months, 12);
    const int64_t days = days_before(year) + (153 * (months - 12 * year) + 2) / 5 + date.day - 1;
    return (double)(days - DAYS_TO_1970) * MERE_DAY + date.clock;
}

mere_date mere_date_of(double seconds) {
    const int64_t days = day_of(seconds) + DAYS_TO_1970;
    int64_t year = floor_divide(400 * (days + 2), DAYS_IN_400_YEARS);
    year -= days_before(year) > days;
    const int64_t in_year = days - days_before(year);
    const int64_t month = (5 * in_year + 2) / 153;
    return (mere_date){year + (month >= 10), (month + 2) % 12 + 1,
                       in_year - (153 * month + 2) / 5 + 1,
                       seconds - (double)(days - DAYS_TO_1970) * MERE_DAY};
}

int mere_days_in_month(int64_t year, int64_t month) {
    return (int)((mere_seconds_of((mere_date){year, month + 1, 1, 0}) -
                  mere_seconds_of((mere_date){year, month, 1, 0})) /
                 MERE_DAY);
}

int mere_weekday(double seconds) {
    const int64_t from_monday = day_of(seconds) + 3;
    return (int)(from_monday - 7 * floor_divide(from_monday, 7));
}

// Writes a mark, unless it is NUL, and then a number of at least that many digits.
static char *put(char *at, char mark, int64_t number, int digits) {
    *at = mark;
    at += mark != '\0';
    for (int64_t rest = number, needed = 1; rest >= 10; rest /= 10) {
        digits = ++needed > digits ? (int)needed : digits;
    }
    for (int i = digits; i-- > 0; number /= 10) {
        at[i] = (char)('0' + number % 10);
    }
    return at + digits;
}

static char *put_clock(char *at, char mark, double clock, mere_date_detail detail) {
    const int64_t micros = (int64_t)(fmin(fabs(clock), MERE_DAY) * 1e6 + 0.5);
    const int64_t seconds = micros / 1000000;
    at = put(at, mark, seconds / MERE_HOUR, 2);
    at = put(at, ':', seconds / MERE_MINUTE % 60, 2);
    at = put(at, ':', seconds % 60, 2);
    return detail == MERE_TO_MILLISECOND   ? put(at, '.', micros / 1000 % 1000, 3)
           : detail == MERE_TO_MICROSECOND ? put(at, '.', micros % 1000000, 6)
                                           : at;
}

size_t mere_format_date(mere_moment moment, mere_date_form form, char text[MERE_DATE_SIZE]) {
    const mere_date date = mere_date_of(moment.time);
    char *at = text;
    if (!form.clock_only) {
        at = put(at, date.year < 0 ? '-' : '\0', date.year < 0 ? -date.year : date.year, 4);
        at = form.detail == MERE_TO_QUARTER ? put(at, 'Q', (date.month + 2) / 3, 1)
                                            : put(at, '-', date.month, 2);
        at = form.detail >= MERE_TO_DAY ? put(at, '-', date.day, 2) : at;
    }
    if (form.clock_only || form.offset || form.detail >= MERE_TO_SECOND) {
        at = put_clock(at, form.clock_only ? '\0' : ' ', date.clock, form.detail);
    }
    if (form.offset) {
        const int32_t minutes = (moment.offset < 0 ? -moment.offset : moment.offset) / MERE_MINUTE;
        at = put(at, moment.offset < 0 ? '-' : '+', minutes / 60, 2);
        at = put(at, ':', minutes % 60, 2);
    }
    *at = '\0';
    return (size_t)(at - text);
}
