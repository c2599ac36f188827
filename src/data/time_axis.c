#include "data/time_axis.h"

#include "base/memory.h"

#include <math.h>

void mere_time_axis_release(mere_time_axis *axis) {
    for (size_t s = 0; s < axis->count; s++) {
        if (axis->stretches[s].owns_calendar) {
            free(axis->stretches[s].calendar.slots_before);
        }
    }
    free(axis->calendar.slots_before);
    free(axis->stretches);
    free(axis->sources);
    free(axis->times);
    free(axis->offsets);
    *axis = (mere_time_axis){0};
}

typedef struct {
    const mere_row_times *times;
    const mere_groups *groups;
    mere_time_axis *axis;
    size_t longest;   // of the groups, in rows
    double *scratch;  // so many
    uint32_t *gaps;   // for each row of the groups
    size_t capacity;  // of the stretches
    size_t rows;      // in them
} layout;

static const double *times_of(const layout *work, size_t group, bool by_local_clock) {
    const size_t *starts = work->groups->starts;
    for (size_t k = starts[group]; k < starts[group + 1]; k++) {
        const mere_moment moment = mere_row_moment(work->times, work->groups->rows[k]);
        work->scratch[k - starts[group]] = moment.time - (by_local_clock ? 0 : moment.offset);
    }
    return work->scratch;
}

// Hours are even in UTC, but midnights and trading hours keep to the local clock.
static mere_status find_common_calendar(const layout *work, size_t group) {
    mere_time_axis *axis = work->axis;
    const bool dated = work->times->spelling.dated;
    double costs[2] = {0};
    const double *times = times_of(work, group, false);
    MERE_TRY(mere_calendar_find(times, work->longest, dated, &axis->calendar, &costs[0]));
    bool rises = work->times->offsets != NULL;
    times = times_of(work, group, true);
    for (size_t i = 1; rises && i < work->longest; i++) {
        rises = times[i] > times[i - 1];
    }
    mere_calendar local = {0};
    const mere_status status =
        rises ? mere_calendar_find(times, work->longest, dated, &local, &costs[1]) : MERE_OK;
    const bool hours = axis->calendar.kind == MERE_EVEN && axis->calendar.step <= MERE_HOUR;
    const bool better = rises && (hours ? costs[1] < costs[0] : costs[1] <= costs[0]);
    free(better ? axis->calendar.slots_before : local.slots_before);
    axis->calendar = better ? local : axis->calendar;
    axis->by_local_clock = better || (!work->times->offsets && !hours);
    return status;
}

// The common calendar, unless the series is too sparse on it and has one of its own.
static mere_status choose_calendar(const layout *work, size_t group, mere_stretch *chosen) {
    mere_time_axis *axis = work->axis;
    const size_t start = work->groups->starts[group];
    const size_t count = work->groups->starts[group + 1] - start;
    const double *times = times_of(work, group, axis->by_local_clock);
    uint32_t *gaps = work->gaps + start;
    chosen->calendar = axis->calendar;
    const mere_calendar_fit fit = mere_calendar_walk(&chosen->calendar, times, count, gaps);
    bool rises = work->groups->count > 1 && !fit.fits;
    for (size_t i = 1; rises && i < count; i++) {
        rises = times[i] > times[i - 1];
    }
    if (rises) {
        mere_calendar own;
        double cost = 0;
        const mere_status status =
            mere_calendar_find(times, count, chosen->calendar.dated, &own, &cost);
        if (status != MERE_OK || (fit.aligned && (own.kind == MERE_IRREGULAR || count < 4))) {
            free(own.slots_before);
            MERE_TRY(status);
        } else {
            *chosen = (mere_stretch){.id = group, .calendar = own, .owns_calendar = true};
            mere_calendar_walk(&own, times, count, gaps);
            axis->other_calendars.count +=
                own.kind != MERE_IRREGULAR && fabs(own.step / axis->calendar.step - 1) > 0.05;
        }
    }
    if (chosen->calendar.kind == MERE_MONTHLY) {
        mere_calendar_set_day(&chosen->calendar, times, count);
    }
    axis->irregular.count += chosen->calendar.kind == MERE_IRREGULAR;
    return MERE_OK;
}

// The longest gap to fill, so that the absent rows do not dwarf the others.
static uint32_t longest_filled(const layout *work, const uint32_t *gaps, size_t count) {
    const size_t budget = 4 * count + mere_min(work->longest, 400);
    for (uint32_t limit = (uint32_t)mere_min(budget, UINT32_MAX - 1);; limit -= limit / 4 + 1) {
        size_t filled = 0;
        for (size_t i = 0; i < count; i++) {
            filled += gaps[i] > 1 && gaps[i] <= limit ? gaps[i] - 1 : 0;
        }
        if (filled <= budget) {
            return limit;
        }
    }
}

// Takes over the stretch's calendar, even on failure.
static mere_status add_stretch(layout *work, mere_stretch added) {
    mere_time_axis *axis = work->axis;
    if (axis->count == work->capacity) {
        work->capacity = mere_max(2 * work->capacity, work->groups->count);
        mere_stretch *more = mere_resize(axis->stretches, work->capacity, sizeof *more);
        if (!more) {
            free(added.owns_calendar ? added.calendar.slots_before : NULL);
            return MERE_ENOMEM;
        }
        axis->stretches = more;
    }
    added.start = work->rows;
    axis->stretches[axis->count++] = added;
    return MERE_OK;
}

// Leaves a gap of 1 where a stretch starts.
static mere_status cut_stretches(layout *work, size_t group) {
    mere_time_axis *axis = work->axis;
    mere_stretch next = {.id = group};
    MERE_TRY(choose_calendar(work, group, &next));
    MERE_TRY(add_stretch(work, next));
    next.owns_calendar = false;
    const size_t start = work->groups->starts[group];
    const size_t end = work->groups->starts[group + 1];
    const uint32_t limit = longest_filled(work, work->gaps + start, end - start);
    for (size_t k = start; k < end; k++) {
        const bool cut = work->gaps[k] > limit;
        if (cut || work->gaps[k] == 0) {
            mere_record(cut ? &axis->cuts : &axis->strays, 1,
                        mere_row_moment(work->times, work->groups->rows[k]));
        }
        if (cut) {
            MERE_TRY(add_stretch(work, next));
            work->gaps[k] = 1;
        }
        axis->stretches[axis->count - 1].rows += work->gaps[k];
        work->rows += work->gaps[k];
    }
    return MERE_OK;
}

// The time so many steps after that of a row of the axis.
static mere_moment after(const mere_time_axis *axis, const mere_stretch *stretch, size_t row,
                         size_t steps) {
    const int32_t offset = axis->offsets ? axis->offsets[row] : 0;
    const double shift = axis->by_local_clock ? 0 : offset;
    const double time = mere_calendar_advance(&stretch->calendar, axis->times[row] - shift, steps);
    return (mere_moment){time + shift, .offset = offset};
}

static void put_row(mere_time_axis *axis, size_t row, uint32_t source, mere_moment moment) {
    axis->sources[row] = source;
    axis->times[row] = moment.time;
    if (axis->offsets) {
        axis->offsets[row] = moment.offset;
    }
}

static mere_status fill_stretches(const layout *work) {
    mere_time_axis *axis = work->axis;
    axis->sources = mere_alloc(work->rows, sizeof *axis->sources);
    axis->times = mere_alloc(work->rows, sizeof *axis->times);
    axis->offsets = work->times->offsets ? mere_alloc(work->rows, sizeof *axis->offsets) : NULL;
    if (!axis->sources || !axis->times || (work->times->offsets && !axis->offsets)) {
        return MERE_ENOMEM;
    }
    const mere_stretch *stretch = axis->stretches;
    for (size_t k = 0, row = 0; row < work->rows; k++) {
        stretch += row == stretch->start + stretch->rows;
        for (size_t step = 1; step < work->gaps[k]; step++, row++) {
            const mere_moment moment = after(axis, stretch, row - step, step);
            put_row(axis, row, MERE_ABSENT, moment);
            mere_record(&axis->absent, 1, moment);
        }
        if (work->gaps[k] > 0) {
            const uint32_t source = work->groups->rows[k];
            put_row(axis, row++, source, mere_row_moment(work->times, source));
        }
    }
    return MERE_OK;
}

static mere_status take_as_they_stand(layout *work, mere_groups *groups) {
    for (size_t g = 0; g < groups->count; g++) {
        work->rows = groups->starts[g];
        MERE_TRY(add_stretch(work, (mere_stretch){g, .rows = groups->starts[g + 1] - work->rows}));
    }
    work->axis->sources = groups->rows;
    groups->rows = NULL;
    return MERE_OK;
}

mere_status mere_lay_out_groups(const mere_row_times *times, mere_groups *groups,
                                mere_time_axis *axis) {
    layout work = {times, groups, .axis = axis};
    if (!times->times) {
        return take_as_they_stand(&work, groups);
    }
    size_t longest = 0;
    for (size_t g = 0; g < groups->count; g++) {
        const size_t rows = groups->starts[g + 1] - groups->starts[g];
        longest = rows > work.longest ? g : longest;
        work.longest = mere_max(work.longest, rows);
    }
    work.scratch = mere_alloc(work.longest, sizeof *work.scratch);
    work.gaps = mere_alloc(groups->starts[groups->count], sizeof *work.gaps);
    mere_status status =
        work.scratch && work.gaps ? find_common_calendar(&work, longest) : MERE_ENOMEM;
    for (size_t g = 0; status == MERE_OK && g < groups->count; g++) {
        status = cut_stretches(&work, g);
    }
    free(work.scratch);
    status = status == MERE_OK ? fill_stretches(&work) : status;
    free(work.gaps);
    return status;
}

mere_moment mere_stretch_time(const mere_time_axis *axis, const mere_stretch *stretch, size_t row) {
    if (!axis->times) {
        return (mere_moment){.time = (double)row};
    }
    if (row < stretch->rows) {
        row += stretch->start;
        return (mere_moment){axis->times[row], .offset = axis->offsets ? axis->offsets[row] : 0};
    }
    // a last row that a holiday has moved is no guide to the next
    const double *times = axis->times + stretch->start;
    size_t from = stretch->rows - 1;
    if (stretch->calendar.kind == MERE_EVEN && stretch->calendar.step >= MERE_WEEK && from >= 2 &&
        times[from] - times[from - 1] != stretch->calendar.step &&
        times[from - 1] - times[from - 2] == stretch->calendar.step) {
        from--;
    }
    return after(axis, stretch, stretch->start + from, row - from);
}
