// Positions on a calendar.
#include "data/calendar.h"

#include "base/memory.h"

#include <math.h>

enum { TO_MONDAY = 3 * MERE_DAY };

double mere_calendar_cell(const mere_calendar *calendar, double time, size_t *cell) {
    if (calendar->months == 0) {
        const double cells = floor((time + TO_MONDAY) / calendar->cell);
        const double weeks = floor(cells / (double)calendar->cells);
        *cell = (size_t)fmin(fmax(cells - weeks * (double)calendar->cells, 0),
                             (double)calendar->cells - 1);
        return weeks;
    }
    const mere_date date = mere_date_of(time);
    *cell = (size_t)((date.month - 1) % calendar->months) * MERE_MONTH_CELLS +
            mere_min((size_t)date.day, MERE_MONTH_CELLS) - 1;
    return (double)(calendar->months == 1 ? 12 * date.year + date.month - 1 : date.year);
}

// In steps; NaN outside the slots.
static double position(const mere_calendar *calendar, double time) {
    if (calendar->kind != MERE_SLOTTED) {
        return time / calendar->step;
    }
    size_t cell = 0;
    const double cycle = mere_calendar_cell(calendar, time, &cell);
    const uint32_t *before = calendar->slots_before;
    return before[cell + 1] > before[cell] ? cycle * before[calendar->cells] + before[cell] : NAN;
}

mere_calendar_fit mere_calendar_walk(const mere_calendar *calendar, const double *times,
                                     size_t count, uint32_t *gaps) {
    const double slack = 0.3;  // of a step: a weekly row may move by two days
    mere_calendar_fit fit = {0};
    double kept = NAN;
    double next = position(calendar, times[0]);
    for (size_t i = 0; i < count; i++) {
        const double here = next;
        next = i + 1 < count ? position(calendar, times[i + 1]) : NAN;
        const double gap = isnan(kept) && !isnan(here) ? 1 : here - kept;
        const double steps = floor(gap + 0.5);
        const double miss = fabs(gap - steps);
        const bool stray = !(steps >= 1) || fabs(next - kept - 1) < fmin(slack, fabs(gap - 1));
        if (gaps) {
            gaps[i] = calendar->kind == MERE_IRREGULAR ? 1
                      : stray                          ? 0
                                                       : (uint32_t)fmin(steps, UINT32_MAX);
        }
        fit.strays += stray;
        if (!stray) {
            fit.single += steps == 1 && !isnan(kept);
            fit.breaks += steps > 1;
            fit.inexact += miss > 1e-3;
            fit.rough += miss > slack;
            kept = here;
        }
    }
    fit.aligned = calendar->kind != MERE_IRREGULAR && 20 * (fit.strays + fit.rough) <= count;
    fit.fits = fit.aligned && (fit.breaks == 0 || (fit.single >= 2 && 4 * fit.single >= count));
    return fit;
}

static double apply_rule(mere_day_rule rule, mere_date date) {
    const int last =
        rule.day > MERE_MONTH_CELLS ? mere_days_in_month(date.year, date.month) : rule.day;
    date.day = rule.day < last ? rule.day : last;
    double time = mere_seconds_of(date);
    while (rule.direction && !(rule.weekdays >> mere_weekday(time) & 1)) {
        time += rule.direction * MERE_DAY;
    }
    return time;
}

// Stops counting at `enough`.
static size_t count_misses(mere_day_rule rule, const double *times, size_t count, size_t enough) {
    size_t misses = 0;
    for (size_t i = 0; i < count && misses < enough; i++) {
        misses += fabs(apply_rule(rule, mere_date_of(times[i])) - times[i]) > 1;
    }
    return misses;
}

// The rules are a fixed day; the working day on or about it; and the third Friday and its like.
size_t mere_calendar_set_day(mere_calendar *calendar, const double *times, size_t count) {
    enum { RECENT = 24, WORKING_DAYS = 0x1f };
    times += count - mere_min(count, RECENT);
    count = mere_min(count, RECENT);
    const unsigned weekday = 1U << mere_weekday(times[count - 1]);
    const mere_day_rule kinds[] = {
        {0}, {0, -1, WORKING_DAYS}, {0, 1, WORKING_DAYS}, {0, 1, weekday}, {0, -1, weekday}};
    const int last_day = (int)mere_date_of(times[count - 1]).day;
    size_t least = SIZE_MAX;
    for (size_t k = 0; k < MERE_LENGTH(kinds) && least > 0; k++) {
        // the last row's day comes first, unless that could be a month's end
        for (int i = 0; i <= 31 && least > 0; i++) {
            mere_day_rule rule = kinds[k];
            rule.day = i == 0 && last_day < MERE_MONTH_CELLS ? last_day : 32 - (i > 0 ? i : 1);
            if (rule.weekdays == weekday && rule.day % 7 != (rule.direction > 0 ? 1 : 3)) {
                continue;
            }
            const size_t misses = count_misses(rule, times, count, least);
            calendar->rule = misses < least ? rule : calendar->rule;
            least = mere_min(least, misses);
        }
    }
    return least;
}

static double advance_in_slots(const mere_calendar *calendar, double time, size_t steps) {
    const uint32_t *before = calendar->slots_before;
    size_t cell = 0;
    double cycle = mere_calendar_cell(calendar, time, &cell);
    const size_t slot = (before[cell] + steps) % before[calendar->cells];
    const size_t cycles = (before[cell] + steps) / before[calendar->cells];
    cycle += (double)cycles;
    cell = 0;
    for (size_t end = calendar->cells; end - cell > 1;) {
        const size_t middle = (cell + end) / 2;
        *(before[middle] <= slot ? &cell : &end) = middle;
    }
    const double within = time - calendar->cell * floor(time / calendar->cell);
    if (calendar->months == 0) {
        return cycle * MERE_WEEK + (double)cell * calendar->cell - TO_MONDAY + within;
    }
    const int day = (int)(cell % MERE_MONTH_CELLS) + 1;
    const int64_t month = (int64_t)cycle * calendar->months + (int64_t)(cell / MERE_MONTH_CELLS);
    return apply_rule(day == MERE_MONTH_CELLS ? calendar->rule : (mere_day_rule){.day = day},
                      (mere_date){0, month + 1, 1, within});
}

double mere_calendar_advance(const mere_calendar *calendar, double time, size_t steps) {
    if (calendar->kind == MERE_SLOTTED) {
        return advance_in_slots(calendar, time, steps);
    }
    if (calendar->kind == MERE_MONTHLY) {
        mere_date date = mere_date_of(time);
        date.month += (int64_t)fmin((double)steps * calendar->months, 1e10);
        return apply_rule(calendar->rule, date);
    }
    // so that 0.1 + 0.2 is 0.3
    const double scale = calendar->dated ? 1e6 : pow(10, 6 - floor(log10(calendar->step)));
    const double later = time + (double)steps * calendar->step;
    return scale >= 1 && fabs(later * scale) < 0x1p53 ? round(later * scale) / scale : later;
}

// The rows of a full day, where only some hours or days have any.
static double busiest_day(const mere_calendar *calendar) {
    const size_t cells = calendar->cells / 7;
    uint32_t most = 0;
    for (size_t day = 0; day < 7; day++) {
        const uint32_t *before = calendar->slots_before + day * cells;
        most = before[cells] - before[0] > most ? before[cells] - before[0] : most;
    }
    return most;
}

size_t mere_calendar_seasons(const mere_calendar *calendar, size_t seasons[3]) {
    if (!calendar->dated || calendar->kind == MERE_IRREGULAR || calendar->step < MERE_MINUTE) {
        return 0;
    }
    const bool slotted = calendar->kind == MERE_SLOTTED;
    const double day =
        slotted && calendar->months == 0 ? busiest_day(calendar) : MERE_DAY / calendar->step;
    const double week = calendar->months == 0 ? MERE_WEEK / calendar->step : 0;
    const double month = slotted && calendar->months == 1 ? MERE_MEAN_MONTH / calendar->step : 0;
    const double year = day < 1.5 ? MERE_MEAN_YEAR / calendar->step : 0;
    const double cycles[] = {day, week, month, year};
    size_t count = 0;
    for (size_t i = 0; i < MERE_LENGTH(cycles); i++) {
        const double rows = round(cycles[i]);
        const bool whole = fabs(cycles[i] - rows) < 0.01 * rows;
        if (rows >= 2 && whole && (count == 0 || (size_t)rows > seasons[count - 1])) {
            seasons[count++] = (size_t)rows;
        }
    }
    if (count == 0 && year > 0 && year < 1.5) {
        seasons[count++] = 1;
    }
    return count;
}
