#include "output/axis.h"

#include "support/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double LARGEST_SHOWN = 1e300;

static double coordinate(const axis *line, double value) {
    const double place = line->logarithmic ? log10(value) : value;
    return fabs(place) <= LARGEST_SHOWN ? place : NAN;
}

void axis_include(axis *line, double value) {
    const double place = coordinate(line, value);
    if (!isnan(place)) {
        line->low = line->started && line->low < place ? line->low : place;
        line->high = line->started && line->high > place ? line->high : place;
        line->started = true;
    }
}

double axis_pixel(const axis *line, double value) {
    const double share = (coordinate(line, value) - line->low) / (line->high - line->low);
    return line->from + share * (line->to - line->from);
}

static void add_tick(axis *line, double value, int digits) {
    const double place = coordinate(line, value);
    if (place >= line->low && place <= line->high && line->tick_count < MOST_TICKS) {
        line->ticks[line->tick_count].value = value;
        snprintf(line->ticks[line->tick_count++].label, sizeof line->ticks[0].label, "%.*g", digits,
                 value == 0 ? 0 : value);
    }
}

// The least of 1, 2 and 5 times a power of ten that is no less than `size`.
static double round_step(double size) {
    const double power = pow(10, floor(log10(size)));
    const double leading = size / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static void even_ticks(axis *line, double low, double high, int ticks) {
    const double step = fmax(round_step((high - low) / ticks), line->whole ? 1 : 0);
    const int digits = (int)fmax(8, ceil(log10(fmax(fabs(low), fabs(high)) / step)) + 1);
    for (int i = 0; i < MOST_TICKS; i++) {
        add_tick(line, (ceil(low / step) + i) * step, digits);
    }
}

static void decade_ticks(axis *line, int ticks) {
    const double decades = line->high - line->low;
    const int stride = (int)ceil(decades / ticks);
    for (int power = (int)floor(line->low / stride) * stride; power <= line->high;
         power += stride) {
        add_tick(line, pow(10, power), 5);
        if (3 * decades <= ticks + 2) {
            add_tick(line, 2 * pow(10, power), 5);
            add_tick(line, 5 * pow(10, power), 5);
        }
    }
}

static void add_date_tick(axis *line, double time, double step) {
    if (time < line->low || time > line->high || line->tick_count == MOST_TICKS) {
        return;
    }
    const bool midnight = fmod(time, MERE_DAY) == 0 && !line->clock_only;
    const mere_date_form form = {step >= MERE_MEAN_MONTH ? MERE_TO_MONTH
                                 : midnight              ? MERE_TO_DAY
                                 : step >= 1             ? MERE_TO_SECOND
                                                         : MERE_TO_MILLISECOND,
                                 .clock_only = line->clock_only || (!midnight && line->tick_count)};
    char *label = line->ticks[line->tick_count].label;
    line->ticks[line->tick_count++].value = time;
    const size_t length = mere_format_date((mere_moment){.time = time}, form, label);
    // whole years need no month, and whole minutes no seconds
    if (step >= MERE_MEAN_YEAR || (form.detail == MERE_TO_SECOND && step >= MERE_MINUTE)) {
        label[length - strlen("-01")] = '\0';
    }
}

// Ticks fall on the starts of years, months, weeks, days, hours ...
static void date_ticks(axis *line, int ticks) {
    static const double steps[] = {1,
                                   2,
                                   5,
                                   15,
                                   30,
                                   MERE_MINUTE,
                                   2 * MERE_MINUTE,
                                   5 * MERE_MINUTE,
                                   15 * MERE_MINUTE,
                                   30 * MERE_MINUTE,
                                   MERE_HOUR,
                                   3 * MERE_HOUR,
                                   6 * MERE_HOUR,
                                   12 * MERE_HOUR,
                                   MERE_DAY,
                                   2 * MERE_DAY,
                                   MERE_WEEK,
                                   2 * MERE_WEEK,
                                   MERE_MEAN_MONTH,
                                   3 * MERE_MEAN_MONTH,
                                   6 * MERE_MEAN_MONTH,
                                   MERE_MEAN_YEAR};
    const double least = (line->high - line->low) / ticks;
    double step = least < 1 ? round_step(fmax(least, 1e-3))
                            : MERE_MEAN_YEAR * round_step(least / MERE_MEAN_YEAR);
    for (size_t i = LENGTH(steps); least >= 1 && i-- > 0 && steps[i] >= least;) {
        step = steps[i];
    }
    const int64_t months = (int64_t)(step / MERE_MEAN_MONTH);
    const mere_date start = mere_date_of(line->low);
    const double monday = step >= MERE_WEEK ? 4 * MERE_DAY : 0;
    for (int i = 0; i <= MOST_TICKS; i++) {
        const int64_t month =
            months ? ((12 * start.year + start.month - 1) / months + i) * months : 0;
        add_date_tick(line,
                      months ? mere_seconds_of((mere_date){0, month + 1, 1, 0})
                             : (floor((line->low - monday) / step) + i) * step + monday,
                      step);
    }
}

void axis_settle(axis *line, double margin, int ticks) {
    const double size = fmax(fabs(line->low), fabs(line->high));
    const double range = line->high - line->low;
    const bool flat = range <= fmax(1e-13 * size, 1 / LARGEST_SHOWN);
    const double widening = !flat                      ? margin * range
                            : line->dates              ? MERE_DAY
                            : size > 1 / LARGEST_SHOWN ? size / 10
                                                       : 1;
    line->low -= widening;
    line->high += widening;
    if (line->dates) {
        date_ticks(line, ticks);
    } else if (!line->logarithmic) {
        even_ticks(line, line->low, line->high, ticks);
    } else if (line->high - line->low < 1 && size < log10(LARGEST_SHOWN)) {
        even_ticks(line, pow(10, line->low), pow(10, line->high), ticks);
    } else {
        decade_ticks(line, ticks);
    }
}
