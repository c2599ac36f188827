#include "table/time_axis.h"

#include "support/failure.h"
#include "support/memory.h"
#include "table/date.h"
#include "table/selection.h"

#include <math.h>

static const double CLOCK_CHANGE = 3600;  // local time steps back this far when summer time ends
static const double CENTURY = 36525.0 * DAY_SECONDS;

// The first row that goes against the direction (1 or -1) by more than the slack; or `count`.
static size_t first_setback(const double *values, size_t count, double direction, double slack) {
    size_t row = smaller(1, count);
    while (row < count && direction * (values[row] - values[row - 1]) >= -slack) {
        row++;
    }
    return row;
}

static column *first_of_kind(table *parsed, column_kind kind) {
    for (size_t i = 0; i < parsed->width; i++) {
        if (parsed->columns[i].kind == kind) {
            return &parsed->columns[i];
        }
    }
    return NULL;
}

// Marks the numeric columns that tell the time, and returns the first that can order the rows.
static column *mark_numeric_axes(table *parsed) {
    mere_column *columns = allocate(parsed->width, sizeof *columns);
    for (size_t i = 0; i < parsed->width; i++) {
        const column *each = &parsed->columns[i];
        columns[i] = (mere_column){.name = each->named ? each->name : NULL,
                                   .values = each->kind == COLUMN_NUMBERS ? each->values : NULL};
    }
    mere_find_time_columns(columns, parsed->width, parsed->rows);
    column *axis = NULL;
    for (size_t i = 0; i < parsed->width; i++) {
        column *each = &parsed->columns[i];
        const mere_column_role role = each->problem ? MERE_COLUMN_DATA : columns[i].role;
        each->is_time |= role != MERE_COLUMN_DATA;
        axis = !axis && role == MERE_COLUMN_TIME ? each : axis;
    }
    free(columns);
    return axis;
}

typedef struct {
    double time;
    size_t row;
} stamped_row;

static int by_time(const void *a, const void *b) {
    const double first = ((const stamped_row *)a)->time;
    const double second = ((const stamped_row *)b)->time;
    return (first > second) - (first < second);
}

// Sorts the rows, unless two have the same time.
static bool sort_rows(table *parsed, const double *times) {
    stamped_row *order = allocate(parsed->rows, sizeof *order);
    for (size_t row = 0; row < parsed->rows; row++) {
        order[row] = (stamped_row){times[row], row};
    }
    qsort(order, parsed->rows, sizeof *order, by_time);
    bool distinct = true;
    for (size_t row = 1; row < parsed->rows; row++) {
        distinct &= order[row].time != order[row - 1].time;
    }
    double *sorted = allocate(parsed->rows, sizeof *sorted);
    for (size_t i = 0; distinct && i < parsed->width; i++) {
        for (size_t row = 0; row < parsed->rows; row++) {
            sorted[row] = parsed->columns[i].values[order[row].row];
        }
        memcpy(parsed->columns[i].values, sorted, parsed->rows * sizeof *sorted);
    }
    free(sorted);
    free(order);
    parsed->order = ORDER_SORTED;
    return distinct;
}

static void reverse_rows(table *parsed) {
    for (size_t i = 0; i < parsed->width; i++) {
        double *values = parsed->columns[i].values;
        for (size_t low = 0, high = parsed->rows - 1; low < high; low++, high--) {
            const double kept = values[low];
            values[low] = values[high];
            values[high] = kept;
        }
    }
    parsed->order = ORDER_REVERSED;
}

// Adds the time of day to the dates, and lets two-digit years run on from 99 to 00.
static void complete_dates(table *parsed, column *dates) {
    const column *clock = first_of_kind(parsed, COLUMN_CLOCK);
    const bool adjoins = clock && (clock == dates + 1 || clock + 1 == dates);
    double *times = dates->values;
    for (size_t row = 0; row < parsed->rows; row++) {
        if (adjoins && !clock->problem && clock->missing == 0) {
            times[row] += clock->values[row];
        }
        if (row > 0 && dates->clues & DATE_SHORT_YEAR) {
            times[row] -= CENTURY * round((times[row] - times[row - 1]) / CENTURY);
        }
    }
}

static bool refuse_row(const table *parsed, const column *axis, const layout *found, size_t row,
                       const char *fault) {
    return fail("%s %zu, column %zu (%s): %s; --time none takes the rows as they stand",
                found ? "line" : "row", found ? line_of_row(found, row) : row + 1,
                (size_t)(axis - parsed->columns) + 1, axis->name, fault);
}

// Whether many rows have the time of the row before, with no finer column to tell them apart.
static bool is_shared(const table *parsed, const column *axis) {
    size_t parts = 0;
    for (size_t i = 0; i < parsed->width; i++) {
        parts += parsed->columns[i].is_time && parsed->columns[i].named;
    }
    size_t repeats = 0;
    for (size_t row = 1; parts <= 1 && row < parsed->rows; row++) {
        repeats += axis->values[row] == axis->values[row - 1];
    }
    return 3 * repeats > parsed->rows;
}

static bool order_by(table *parsed, column *axis, const layout *found) {
    const size_t rows = parsed->rows;
    const double *times = axis->values;
    if (axis->problem) {
        return fail("%s", axis->problem);
    }
    for (size_t row = 0; row < rows; row++) {
        if (isnan(times[row])) {
            return refuse_row(parsed, axis, found, row, "the row has no time");
        }
    }
    if (axis->kind == COLUMN_DATES) {
        complete_dates(parsed, axis);
    }
    const double direction = times[rows - 1] < times[0] ? -1 : 1;
    size_t setback = first_setback(times, rows, direction, 0);
    if (setback < rows) {
        // 01/02/2024 and 01/02/03 have other readings, which would sort differently
        const unsigned order = axis->clues & (DATE_DAY_FIRST | DATE_MONTH_FIRST);
        const bool certain = !(axis->clues & DATE_SHORT_YEAR) &&
                             (order ? order != (DATE_DAY_FIRST | DATE_MONTH_FIRST)
                                    : !(axis->clues & DATE_EITHER_FIRST));
        if (certain && sort_rows(parsed, times)) {
            return true;
        }
        parsed->order = ORDER_KEPT;
        setback =
            first_setback(times, rows, direction, axis->kind == COLUMN_DATES ? CLOCK_CHANGE : 0);
    }
    if (setback < rows) {
        return refuse_row(parsed, axis, found, setback,
                          "the time is out of order, and times that repeat or are ambiguous "
                          "cannot be sorted");
    }
    parsed->shared_time = is_shared(parsed, axis) ? axis : NULL;
    if (direction < 0) {
        reverse_rows(parsed);
    }
    return true;
}

static bool runs_one_way(const table *parsed, const column *times) {
    return times->missing == 0 && mere_is_monotonic(times->values, parsed->rows);
}

static column *find_axis(table *parsed, column *numeric) {
    column *dates = first_of_kind(parsed, COLUMN_DATES);
    for (column *each = dates; each && each < parsed->columns + parsed->width; each++) {
        if (each->kind == COLUMN_DATES && runs_one_way(parsed, each)) {
            return each;
        }
    }
    if (dates || numeric) {
        return dates ? dates : numeric;
    }
    column *clock = first_of_kind(parsed, COLUMN_CLOCK);
    return clock && runs_one_way(parsed, clock) ? clock : NULL;
}

bool put_in_time_order(table *parsed, const char *wanted, const layout *found) {
    for (column *each = parsed->columns; each < parsed->columns + parsed->width; each++) {
        each->is_time = each->kind == COLUMN_DATES || each->kind == COLUMN_CLOCK;
    }
    column *axis = find_axis(parsed, mark_numeric_axes(parsed));
    if (wanted && strcmp(wanted, "none") == 0) {
        return true;
    }
    if (wanted) {
        size_t index = 0;
        if (!find_column(parsed, wanted, &index)) {
            return false;
        }
        axis = &parsed->columns[index];
        axis->is_time = true;
    }
    for (size_t i = 0; !axis && i < parsed->width; i++) {
        if (parsed->columns[i].kind == COLUMN_TEXT && mere_is_time_name(parsed->columns[i].name)) {
            parsed->unread_time = &parsed->columns[i];
        }
    }
    return !axis || order_by(parsed, axis, found);
}
