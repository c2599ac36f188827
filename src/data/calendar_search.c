// Chooses a calendar by minimum description length: a pattern of slots is adopted only if stating
// it costs less than listing the gaps that it explains.
#include "base/memory.h"
#include "data/calendar.h"

#include <math.h>
#include <string.h>

typedef struct {
    const double *times;
    size_t count;
    mere_calendar best;
    double cost;
} search;

// Takes over the candidate. `cost` is that of stating it, in gaps.
static void offer(search *found, mere_calendar candidate, double cost) {
    const mere_calendar_fit fit = mere_calendar_walk(&candidate, found->times, found->count, NULL);
    cost += (double)(fit.breaks + fit.rough + 2 * fit.strays);
    if (candidate.kind == MERE_MONTHLY) {
        const size_t misses = mere_calendar_set_day(&candidate, found->times, found->count);
        cost += 0.2 * (double)misses;
    } else {
        cost += 0.25 * (double)fit.inexact;
    }
    const bool better = fit.fits && cost < found->cost;
    free(better ? found->best.slots_before : candidate.slots_before);
    if (better) {
        found->best = candidate;
        found->cost = cost;
    }
}

// The roundest step within the error: whole days, hours or minutes, or few decimals.
static double round_step(double step, double error, bool dated) {
    static const double units[] = {MERE_DAY, MERE_HOUR, MERE_MINUTE};
    for (size_t i = 0; dated && i < MERE_LENGTH(units); i++) {
        const double rounded = units[i] * round(step / units[i]);
        if (rounded > 0 && fabs(rounded - step) <= error) {
            return rounded;
        }
    }
    for (int digits = 0; digits < 15; digits++) {
        const double power = floor(log10(step)) - digits;
        const double scale = pow(10, fabs(power));
        const double rounded =
            power < 0 ? round(step * scale) / scale : round(step / scale) * scale;
        if (fabs(rounded - step) <= error) {
            return rounded;
        }
    }
    return step;
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The mean of the recent gaps that are near their lower quartile, since absent rows lengthen
// others.
static double usual_step(const double *times, size_t count, bool dated, double *median) {
    enum { RECENT = 1024 };
    double gaps[RECENT];
    const size_t size = mere_min(count - 1, RECENT);
    for (size_t i = 0; i < size; i++) {
        gaps[i] = times[count - 1 - i] - times[count - 2 - i];
    }
    qsort(gaps, size, sizeof *gaps, by_size);
    *median = gaps[(size - 1) / 2];
    const double quartile = gaps[(size - 1) / 4];
    size_t first = 0;
    size_t end = size;
    while (gaps[first] < 0.7 * quartile) {
        first++;
    }
    while (gaps[end - 1] > 1.45 * quartile) {
        end--;
    }
    double sum = 0;
    for (size_t i = first; i < end; i++) {
        sum += gaps[i];
    }
    const double near = (double)(end - first);
    const size_t quarter = (end - first) / 4;
    const bool mostly_exact = gaps[first + quarter] == gaps[end - 1 - quarter];
    const double error = (gaps[end - 1] - gaps[first]) / sqrt(near);
    return mostly_exact ? round_step(gaps[first + quarter], 1e-15 * fabs(times[count - 1]), dated)
                        : round_step(sum / near, fmin(error, 0.05 * quartile), dated);
}

// Counts the rows in each cell, and keeps the cells that have more than a stray few.
static mere_status open_cells(const search *found, mere_calendar *calendar, size_t fold) {
    uint32_t *counts = calendar->slots_before = mere_alloc(calendar->cells + 1, sizeof *counts);
    if (!counts) {
        return MERE_ENOMEM;
    }
    uint32_t most = 0;
    for (size_t i = 0, cell = 0; i < found->count; i++) {
        mere_calendar_cell(calendar, found->times[i], &cell);
        most = ++counts[cell % fold] > most ? counts[cell % fold] : most;
    }
    for (size_t cell = calendar->cells; cell-- > 0;) {
        counts[cell] = counts[cell % fold] > most / 8;
    }
    return MERE_OK;
}

// A run of evenly spaced slots costs as much as a gap. A pattern that has not been seen to repeat
// is just a list of the times.
static double cost_of_slots(const search *found, const uint32_t *open, size_t cells) {
    size_t changes = 0;
    size_t spacing = 0;
    size_t seen = 0;
    for (size_t cell = 0, last = 0; cell < 3 * cells; cell++) {
        if (open[cell % cells]) {
            changes += cell >= 2 * cells && cell - last != spacing;
            spacing = seen++ ? cell - last : 0;
            last = cell;
        }
    }
    return 4 * found->count > 5 * (seen / 3) ? (double)changes / 2 : INFINITY;
}

static void offer_slots(search *found, mere_calendar candidate, double cost) {
    uint32_t slots = 0;
    for (size_t cell = 0; cell <= candidate.cells; cell++) {
        const uint32_t open = candidate.slots_before[cell];
        candidate.slots_before[cell] = slots;
        slots += open;
    }
    candidate.step = (candidate.months ? candidate.months * MERE_MEAN_MONTH : MERE_WEEK) /
                     (double)mere_max(slots, 1);
    offer(found, candidate, cost);
}

// Closes the weekdays that have hardly any rows, and gives the cost of saying so.
static double close_weekdays(const search *found, mere_calendar *calendar) {
    size_t counts[7] = {0};
    size_t most = 0;
    for (size_t i = 0; i < found->count; i++) {
        const size_t count = ++counts[mere_weekday(found->times[i])];
        most = mere_max(most, count);
    }
    const size_t cells = calendar->cells / 7;
    double cost = 0;
    for (size_t day = 0; day < 7; day++) {
        if (counts[day] <= most / 8) {
            memset(calendar->slots_before + day * cells, 0, cells * sizeof(uint32_t));
            cost += day < 5 ? 1.25 : counts[5] + counts[6] == 0 ? 0.25 : 1;
        }
    }
    return cost;
}

// The longest part of a day of which all the times of day are multiples; 0 below a second.
static double common_cell(const search *found) {
    int64_t cell = MERE_DAY;
    for (size_t i = 0; i < found->count; i++) {
        const double clock = fmod(fabs(found->times[i]), MERE_DAY);
        if (clock != floor(clock)) {
            return 0;
        }
        for (int64_t rest = (int64_t)clock % cell; rest != 0;) {
            const int64_t next = cell % rest;
            cell = rest;
            rest = next;
        }
    }
    return (double)cell;
}

// The same hours on every day; on some weekdays; and hours of their own on each.
static mere_status offer_weeks(search *found, double step) {
    enum { EVERY_DAY, SOME_DAYS, OWN_HOURS };
    const double cell = step > 0.7 * MERE_DAY ? MERE_DAY : common_cell(found);
    if (cell == 0 || MERE_DAY / cell > 64 * (double)found->count) {
        return MERE_OK;
    }
    for (int pattern = EVERY_DAY; pattern <= OWN_HOURS; pattern++) {
        mere_calendar week = {MERE_SLOTTED, true, .cell = cell, (size_t)(MERE_WEEK / cell)};
        const size_t fold = pattern == OWN_HOURS ? week.cells : week.cells / 7;
        MERE_TRY(open_cells(found, &week, fold));
        double cost = cost_of_slots(found, week.slots_before, fold) + 0.25 * pattern;
        cost += pattern == SOME_DAYS ? close_weekdays(found, &week) : 0;
        offer_slots(found, week, cost);
    }
    return MERE_OK;
}

static mere_status offer_days_of(search *found, int months) {
    mere_calendar cycle = {MERE_SLOTTED, true, .months = months, .cell = MERE_DAY,
                           (size_t)months * MERE_MONTH_CELLS};
    for (size_t i = 0; i < found->count; i++) {
        const int day = (int)mere_date_of(found->times[i]).day;
        cycle.rule.day = day > cycle.rule.day ? day : cycle.rule.day;
    }
    MERE_TRY(open_cells(found, &cycle, cycle.cells));
    offer_slots(found, cycle, 0.25 + cost_of_slots(found, cycle.slots_before, cycle.cells));
    return MERE_OK;
}

static mere_status offer_dated(search *found, double step) {
    const double months = round(step / MERE_MEAN_MONTH);
    if (months >= 1 && months < 1e6 && fabs(step / months / MERE_MEAN_MONTH - 1) < 0.1) {
        const mere_calendar monthly = {MERE_MONTHLY, true, months * MERE_MEAN_MONTH,
                                       .months = (int)months};
        offer(found, monthly, -0.1);  // July to September is monthly, and not every 31 days
    }
    if (found->cost > 0 && step < MERE_WEEK) {
        MERE_TRY(offer_weeks(found, step));
    }
    for (int cycle = 1; cycle <= 12 && found->cost > 0 && step > 3 * MERE_DAY; cycle += 11) {
        MERE_TRY(offer_days_of(found, cycle));
    }
    return MERE_OK;
}

mere_status mere_calendar_find(const double *times, size_t count, bool dated,
                               mere_calendar *calendar, double *cost) {
    double median = dated ? MERE_DAY : 1;
    const double step = count > 1 ? usual_step(times, count, dated, &median) : median;
    search found = {times, count, {MERE_IRREGULAR, dated, .step = median}, INFINITY};
    offer(&found, (mere_calendar){MERE_EVEN, dated, .step = step}, 0);
    const mere_status status = dated ? offer_dated(&found, step) : MERE_OK;
    *calendar = found.best;
    *cost = found.cost;
    return status;
}
