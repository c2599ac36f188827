// Dates as seconds from 1970 in the Gregorian calendar, and as text.
#ifndef MERE_INTERNAL_DATES_H
#define MERE_INTERNAL_DATES_H

#include <mere.h>

enum { MERE_MINUTE = 60, MERE_HOUR = 3600, MERE_DAY = 86400, MERE_WEEK = 7 * MERE_DAY };
enum { MERE_MEAN_MONTH = 2629746, MERE_MEAN_YEAR = 12 * MERE_MEAN_MONTH };

typedef struct {
    int64_t year, month, day;  // a month past 12, or a day past the month's last, runs on
    double clock;              // seconds since midnight
} mere_date;

double mere_seconds_of(mere_date date);
mere_date mere_date_of(double seconds);
int mere_days_in_month(int64_t year, int64_t month);
int mere_weekday(double seconds);  // 0 for Monday

// What the spelling of dates tells about their column.
enum {
    MERE_DAY_FIRST = 1,     // 31/01/2024
    MERE_MONTH_FIRST = 2,   // 01/31/2024
    MERE_EITHER_FIRST = 4,  // 01/02/2024
    MERE_SHORT_YEAR = 8,    // 31 Jan 24
    MERE_HAS_DAY = 16,      // not 2024-01
    MERE_HAS_MONTH = 32,    // not 2024Q1
    MERE_HAS_OFFSET = 64,   // 12:00Z, 12:00+01:00
    MERE_DATE_CLUES = 127,
};

typedef struct {
    double time;     // on the local clock
    int32_t offset;  // of that clock, in seconds ahead of UTC
    unsigned clues;
} mere_moment;

// Reads a date in a usual spelling, with any time of day. `month_first` settles 01/02/2024.
bool mere_parse_date(const char *text, size_t length, bool month_first, mere_moment *moment);

// Reads 18:00, 18:00:00.5, 18.00.00 or 6:00 PM.
bool mere_parse_clock(const char *text, size_t length, mere_moment *moment);

// Whether a column of dates that was read day first, with those clues, should be read again.
bool mere_is_month_first(const double *times, size_t count, unsigned clues);

// ISO 8601, down to the least unit that is needed.
typedef enum {
    MERE_TO_QUARTER,
    MERE_TO_MONTH,
    MERE_TO_DAY,
    MERE_TO_SECOND,
    MERE_TO_MILLISECOND,
    MERE_TO_MICROSECOND,
} mere_date_detail;

typedef struct {
    mere_date_detail detail;
    bool clock_only, offset;
} mere_date_form;

enum { MERE_DATE_SIZE = 48 };

// Gives the length of the text, which ends in a NUL.
size_t mere_format_date(mere_moment moment, mere_date_form form, char text[MERE_DATE_SIZE]);

#endif
