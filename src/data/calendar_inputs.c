// Days have a flag for each day of the month and for its last; weeks, for holding the first. Both
// have Fourier terms of the year. Months and quarters have their numbers of days and of weekend
// days, which are the trading-day regressors of seasonal adjustment.
#include "data/calendar_inputs.h"

#include <math.h>

enum { FOURIER_TERMS = 6, LONGEST_MONTH = 31 };

typedef enum { NONE, DAYS, WEEKS, MONTHS } scale;

static scale scale_of(const mere_calendar *calendar) {
    if (!calendar->dated || calendar->step > 3 * MERE_MEAN_MONTH) {
        return NONE;
    }
    return calendar->kind == MERE_MONTHLY ? MONTHS : calendar->step > 3 * MERE_DAY ? WEEKS : DAYS;
}

size_t mere_calendar_input_count(const mere_calendar *calendar) {
    static const size_t counts[] = {
        [DAYS] = MERE_MOST_CALENDAR_INPUTS, [WEEKS] = FOURIER_TERMS + 1, [MONTHS] = 2};
    return counts[scale_of(calendar)];
}

void mere_add_calendar_input_name(mere_text *text, const mere_calendar *calendar, size_t input) {
    if (scale_of(calendar) == MONTHS) {
        mere_text_add(text, "%s", input ? "weekend days" : "days");
    } else if (input < FOURIER_TERMS) {
        mere_text_add(text, "year %s %zu", input % 2 ? "cos" : "sin", input / 2 + 1);
    } else if (input < FOURIER_TERMS + LONGEST_MONTH) {
        mere_text_add(text, "day %zu", input - FOURIER_TERMS + 1);
    } else {
        mere_text_add(text, "last day");
    }
}

// A period that is labelled by its end, as quarters often are, starts months earlier.
static void count_days(mere_date date, int months, double *inputs) {
    const int64_t first = date.day > MERE_MONTH_CELLS - 3 ? date.month - months + 1 : date.month;
    const double start = mere_seconds_of((mere_date){date.year, first, 1, 0});
    const double end = mere_seconds_of((mere_date){date.year, first + months, 1, 0});
    const int days = (int)((end - start) / MERE_DAY);
    inputs[0] = days;
    inputs[1] = 0;
    for (int day = 0, weekday = mere_weekday(start); day < days; day++) {
        inputs[1] += (weekday + day) % 7 >= 5;
    }
}

void mere_calendar_inputs(const mere_calendar *calendar, double time, double *inputs) {
    const scale rows = scale_of(calendar);
    const mere_date date = mere_date_of(time);
    if (rows == MONTHS) {
        count_days(date, calendar->months, inputs);
        return;
    }
    const double angle = 2 * M_PI * fmod(time / MERE_MEAN_YEAR, 1);
    for (int harmonic = 1; 2 * harmonic <= FOURIER_TERMS; harmonic++) {
        *inputs++ = sin(harmonic * angle);
        *inputs++ = cos(harmonic * angle);
    }
    if (rows == WEEKS) {
        *inputs = date.day <= 7;
        return;
    }
    for (int day = 1; day <= LONGEST_MONTH; day++) {
        *inputs++ = date.day == day;
    }
    *inputs = date.day == mere_days_in_month(date.year, date.month);
}
