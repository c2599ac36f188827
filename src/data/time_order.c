// Puts the rows of each series in time order, across changes of the clocks.
#include "base/c_locale.h"
#include "base/memory.h"
#include "base/text.h"
#include "data/time_axis.h"

#include <math.h>
#include <string.h>

mere_time_text mere_show_time(const mere_time_spelling *spelling, mere_moment moment) {
    mere_time_text shown = {0};
    if (spelling->dated) {
        mere_format_date(moment, spelling->form, shown.text);
    } else if (moment.time == floor(moment.time) && fabs(moment.time) < 1e17) {
        snprintf(shown.text, sizeof shown.text, "%.0f", moment.time);
    } else {
        const mere_digits digits = mere_shortest(moment.time, MERE_F64);
        memcpy(shown.text, digits.text, sizeof digits.text);
    }
    return shown;
}

typedef struct {
    double time;     // UTC
    uint32_t row;    // of the table
    uint32_t place;  // in the series as it was written, from its oldest end
} stamped_row;

static int by_time(const void *a, const void *b) {
    const stamped_row *first = a;
    const stamped_row *second = b;
    return first->time != second->time
               ? (first->time > second->time ? 1 : -1)
               : (first->place > second->place) - (first->place < second->place);
}

// Gives whether they were out of order.
static bool sort(stamped_row *rows, size_t count) {
    size_t sorted = 1;
    while (sorted < count && rows[sorted].time >= rows[sorted - 1].time) {
        sorted++;
    }
    if (sorted < count) {
        qsort(rows, count, sizeof *rows, by_time);
    }
    return sorted < count;
}

// Whether Europe, North America, Australia or New Zealand puts its clocks forward (1) or back (-1)
// in that hour. Without a named zone, no database can tell more.
static bool clocks_change(double time, int direction) {
    static const struct {
        int direction, month, first_day;
    } sundays[] = {{1, 3, 8},    {1, 3, 25},  {1, 9, 24}, {1, 10, 1},
                   {-1, 10, 25}, {-1, 11, 1}, {-1, 4, 1}};
    const mere_date date = mere_date_of(time);
    bool found = false;
    for (size_t i = 0; i < MERE_LENGTH(sundays); i++) {
        found |= sundays[i].direction == direction && date.month == sundays[i].month &&
                 date.day >= sundays[i].first_day && date.day < sundays[i].first_day + 7;
    }
    return found && mere_weekday(time) == 6 && date.clock >= MERE_HOUR &&
           date.clock < 4 * MERE_HOUR;
}

static double hour_of(double time) {
    return MERE_HOUR * floor(time / MERE_HOUR);
}

// In an hour that came twice, a row belongs to the second if one of its time or later came first.
static size_t part_repeated_hour(const stamped_row *rows, size_t count, size_t at, int32_t offset,
                                 int32_t *offsets) {
    const double hour = hour_of(rows[at].time);
    size_t end = at;
    while (end < count && rows[end].time < hour + MERE_HOUR) {
        end++;
    }
    uint32_t earliest = UINT32_MAX;
    for (size_t i = end; i-- > 0 && rows[i].time >= hour;) {
        const bool second = earliest < rows[i].place || (i > 0 && rows[i - 1].time == rows[i].time);
        offsets[rows[i].row] = offset - second * MERE_HOUR;
        earliest = rows[i].place < earliest ? rows[i].place : earliest;
    }
    return end;
}

// Gives offsets to local times that skip or repeat an hour when the clocks change.
static mere_status infer_offsets(const mere_table *table, mere_row_times *times, stamped_row *rows,
                                 size_t count, bool *changed) {
    int32_t offset = 0;
    for (size_t i = 1; i < count; i++) {
        const double gap = rows[i].time - rows[i - 1].time;
        const double step = i > 1 ? rows[i - 1].time - rows[i - 2].time : 0;
        const bool back = gap == 0 && clocks_change(rows[i].time, -1) &&
                          !mere_rows_agree(table, rows[i - 1].row, rows[i].row);
        const bool forward = step > 0 && step <= MERE_HOUR && gap == step + MERE_HOUR &&
                             rows[i - 1].time < hour_of(rows[i].time) - MERE_HOUR &&
                             clocks_change(rows[i].time - MERE_HOUR, 1);
        if ((back || forward) && !times->offsets &&
            !(times->offsets = mere_alloc(table->rows, sizeof *times->offsets))) {
            return MERE_ENOMEM;
        }
        *changed |= back || forward;
        if (back) {
            i = part_repeated_hour(rows, count, i, offset, times->offsets) - 1;
            offset -= MERE_HOUR;
        } else if (*changed) {
            times->offsets[rows[i].row] = offset += forward * MERE_HOUR;
        }
    }
    for (size_t i = 0; *changed && i < count; i++) {
        rows[i].time -= times->offsets[rows[i].row];
    }
    return MERE_OK;
}

static mere_status refuse_clash(mere_table *table, const mere_row_times *times, size_t row) {
    bool has_id = false;
    for (size_t i = 0; i < table->width; i++) {
        has_id |= table->columns[i].role == MERE_ROLE_ID;
    }
    table->faulty_row = row;
    return mere_fail(MERE_EINVAL,
                     "rows %sat the time %s have different values; if they are of several series, "
                     "name the columns that tell those apart with %s, or else take the rows as "
                     "they stand with %s",
                     has_id ? "of one series " : "",
                     mere_show_time(&times->spelling, mere_row_moment(times, row)).text,
                     table->keywords ? "id=" : "--id",
                     table->keywords ? "time=False" : "--time none");
}

static double instant(const mere_row_times *times, size_t row) {
    const mere_moment moment = mere_row_moment(times, row);
    return moment.time - moment.offset;
}

// Reads a series' rows, and writes those that remain to `kept`, which is not past them.
static mere_status sort_series(mere_table *table, mere_row_times *times, const uint32_t *given,
                               size_t count, stamped_row *rows, uint32_t **kept,
                               mere_time_axis *axis) {
    const bool reversed = instant(times, given[count - 1]) < instant(times, given[0]);
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = given[reversed ? count - 1 - i : i];
        rows[i] = (stamped_row){instant(times, row), row, (uint32_t)i};
    }
    bool changed = false;
    sort(rows, count);
    if (times->local && times->spelling.form.detail >= MERE_TO_SECOND) {
        MERE_TRY(infer_offsets(table, times, rows, count, &changed));
    }
    if (changed) {
        sort(rows, count);
    }
    bool unsorted = false;
    for (size_t i = 0, last = 0; i < count; i++) {
        if (i == 0 || rows[i].time != rows[last].time || table->no_calendar) {
            unsorted |= rows[i].place < rows[last].place;
            *(*kept)++ = rows[last = i].row;
        } else if (mere_rows_agree(table, rows[last].row, rows[i].row)) {
            mere_record(&axis->merged, 1, mere_row_moment(times, rows[i].row));
        } else {
            return refuse_clash(table, times, mere_max(rows[last].row, rows[i].row));
        }
    }
    axis->unsorted.count += unsorted;
    axis->reversed.count += reversed && !unsorted;
    return MERE_OK;
}

mere_status mere_sort_groups(mere_table *table, mere_row_times *times, mere_groups *groups,
                             mere_time_axis *axis) {
    size_t longest = 0;
    for (size_t g = 0; g < groups->count; g++) {
        longest = mere_max(longest, groups->starts[g + 1] - groups->starts[g]);
    }
    stamped_row *rows = mere_alloc(longest, sizeof *rows);
    mere_status status = rows ? MERE_OK : MERE_ENOMEM;
    uint32_t *kept = groups->rows;
    for (size_t g = 0, start = 0; status == MERE_OK && g < groups->count; g++) {
        const size_t end = groups->starts[g + 1];
        status = sort_series(table, times, groups->rows + start, end - start, rows, &kept, axis);
        groups->starts[g + 1] = (size_t)(kept - groups->rows);
        start = end;
    }
    free(rows);
    return status;
}
