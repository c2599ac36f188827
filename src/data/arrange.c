// Finds what a table's columns are for, lays out its rows, and says what that took.
#include "base/memory.h"
#include "data/arranged.h"
#include "data/calendar_inputs.h"
#include "data/month_effect.h"

#include <math.h>

void mere_arranged_free(mere_arranged *arranged) {
    mere_arrangement *made = (mere_arrangement *)arranged;
    if (!made) {
        return;
    }
    mere_time_axis_release(&made->axis);
    for (size_t i = 0; made->input_names && made->input_names[i]; i++) {
        free(made->input_names[i]);
    }
    void *blocks[] = {made->notes.data, made->series,  made->future,        made->ids,
                      made->times,      made->origins, made->latest_series, made->inputs,
                      made->targets,    made->known,   made->input_names,   made->id_texts.data};
    for (size_t i = 0; i < MERE_LENGTH(blocks); i++) {
        free(blocks[i]);
    }
    free(made);
}

mere_moment mere_arranged_time(const mere_arranged *arranged, size_t series, size_t row) {
    const mere_time_axis *axis = &((const mere_arrangement *)arranged)->axis;
    return mere_stretch_time(axis, &axis->stretches[series], row);
}

size_t mere_arranged_calendar(const mere_arranged *arranged, size_t series, size_t row,
                              double *inputs) {
    const mere_calendar *calendar = &((const mere_arrangement *)arranged)->axis.calendar;
    if (inputs) {
        mere_calendar_inputs(calendar, mere_arranged_time(arranged, series, row).time, inputs);
    }
    return mere_calendar_input_count(calendar);
}

static void add_column_name(mere_text *text, const mere_table *table, size_t column) {
    if (table->columns[column].name) {
        mere_text_add(text, "%s", table->columns[column].name);
    } else {
        mere_text_add(text, "%zu", column + 1);
    }
}

mere_status mere_show_notes(mere_arrangement *made) {
    made->shown.notes = mere_text_chars(&made->notes);
    return made->notes.failed ? mere_fail(MERE_ENOMEM, "out of memory for the notes on the data")
                              : MERE_OK;
}

static size_t count_role(const mere_table *table, mere_column_role role) {
    size_t count = 0;
    for (size_t i = 0; i < table->width; i++) {
        count += table->columns[i].role == role;
    }
    return count;
}

static void add_columns(mere_text *notes, const mere_table *table, mere_column_role role) {
    const char *lead = count_role(table, role) > 1 ? "columns " : "column ";
    for (size_t i = 0; i < table->width; i++) {
        if (table->columns[i].role == role) {
            mere_text_add(notes, "%s", lead);
            add_column_name(notes, table, i);
            lead = ", ";
        }
    }
}

// `what` follows "1 row" or "2 rows".
static void note_rows(mere_arrangement *made, const mere_incident *incident, const char *noun,
                      const char *what) {
    if (incident->count > 0) {
        mere_text_add(&made->notes, "%zu %s%s %s%s %s%s\n", incident->count, noun,
                      incident->count > 1 ? "s" : "", incident->count > 1 ? "from " : "at ",
                      mere_show_time(&made->shown.time, incident->first).text,
                      incident->count > 1 ? "on were " : "was ", what);
    }
}

static void note_axis(mere_arrangement *made, const mere_table *table, size_t series) {
    const mere_time_axis *axis = &made->axis;
    mere_text *notes = &made->notes;
    if (axis->unsorted.count + axis->reversed.count > 0) {
        mere_text_add(notes, "the table %s; its rows are taken in time order\n",
                      axis->unsorted.count > 0 ? "is not sorted" : "has the newest row first");
    }
    note_rows(made, &axis->merged, "repeated row", "merged");
    note_rows(made, &axis->absent, "absent row", "taken as missing");
    note_rows(made, &axis->strays, "row", "left out, for lying between the steps of the others");
    note_rows(made, &axis->cuts, "gap", "too long to fill; a new stretch starts there");
    if (axis->irregular.count > 0) {
        mere_text_add(notes, "the times");
        if (series > 1) {
            mere_text_add(notes, " of %zu series", axis->irregular.count);
        }
        mere_text_add(notes, " fit no calendar; the rows are taken in order, as equal steps\n");
    }
    if (axis->other_calendars.count > 0) {
        mere_text_add(notes, "the step differs from that of the longest series in %zu of the %zu\n",
                      axis->other_calendars.count, series);
    }
    const unsigned order = MERE_EITHER_FIRST | MERE_DAY_FIRST | MERE_MONTH_FIRST;
    if (axis->times && axis->stretches[0].rows <= 12 &&
        (table->columns[made->shown.time.columns[0]].clues & order) == MERE_EITHER_FIRST) {
        mere_text_add(
            notes, "day and month could be either way round; the first date is taken as %s\n",
            mere_show_time(&made->shown.time, (mere_moment){.time = axis->times[0]}).text);
    }
    for (size_t i = 0;
         count_role(table, MERE_ROLE_TIME) == 0 && !table->no_time && i < table->width; i++) {
        const mere_column *each = &table->columns[i];
        if (each->kind == MERE_COLUMN_TEXT && mere_is_time_name(each->name)) {
            mere_text_add(notes,
                          "the times in column %s are in no known spelling; the first row is taken "
                          "as the oldest\n",
                          each->name);
        }
    }
}

size_t mere_rows_with_values(const mere_time_axis *axis, const mere_stretch *stretch,
                             const mere_table *table, const size_t *columns, size_t count) {
    for (size_t rows = stretch->rows; rows > 1; rows--) {
        const uint32_t row = axis->sources[stretch->start + rows - 1];
        for (size_t i = 0; row != MERE_ABSENT && i < count; i++) {
            const mere_column *each = &table->columns[columns[i]];
            if (each->values ? !isnan(each->values[row]) : *each->labels[each->codes[row]]) {
                return rows;
            }
        }
    }
    return 1;
}

// The fewest empty rows that a column has at the end of any series.
static size_t shortest_tail(const mere_time_axis *axis, const mere_table *table, size_t column) {
    size_t least = SIZE_MAX;
    for (size_t s = 0; s < axis->count && least > 0; s++) {
        const mere_stretch *each = &axis->stretches[s];
        if (s + 1 == axis->count || each[1].id != each->id) {
            least =
                mere_min(least, each->rows - mere_rows_with_values(axis, each, table, &column, 1));
        }
    }
    return least;
}

// Whether it has two values or a few, as a flag or a category does.
static bool has_few_values(const mere_column *column, size_t rows) {
    enum { FEW = 4, FEW_LABELS = 32 };
    if (!column->values) {
        return column->label_count >= 2 && column->label_count <= FEW_LABELS;
    }
    double seen[FEW + 1];
    size_t count = 0;
    for (size_t row = 0; row < rows && count <= FEW; row++) {
        size_t i = 0;
        while (i < count && seen[i] != column->values[row]) {
            i++;
        }
        if (i == count && !isnan(column->values[row])) {
            seen[count++] = column->values[row];
        }
    }
    return count >= 2 && count <= FEW;
}

static bool has_named_targets(const mere_table *table) {
    bool named = false;
    for (size_t i = 0; i < table->width; i++) {
        named |= table->columns[i].target;
    }
    return named;
}

// Columns that go on after the targets stop are plans, if they cover the steps or hold flags.
// Otherwise a sensor has failed, or some figures are late.
static void find_known(mere_table *table, const mere_time_axis *axis) {
    const bool named = has_named_targets(table);
    size_t tail = SIZE_MAX;
    bool flags = false;
    for (size_t i = 0; i < table->width; i++) {
        mere_column *each = &table->columns[i];
        const bool numbers = each->kind == MERE_COLUMN_NUMBERS;
        if (each->target ||
            (each->role == MERE_ROLE_DATA && (numbers || each->kind == MERE_COLUMN_TEXT))) {
            const size_t own = shortest_tail(axis, table, i);
            if (each->target || (!named && numbers && own > 0)) {
                tail = mere_min(tail, own);
            } else if (own == 0) {
                each->role = MERE_ROLE_KNOWN;
            }
        }
    }
    const mere_stretch *last = &axis->stretches[axis->count - 1];
    const bool planned = tail > 0 && tail != SIZE_MAX && 2 * tail < last->rows;
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        if (each->role == MERE_ROLE_KNOWN) {
            const bool few = planned && has_few_values(each, table->rows);
            flags |= few;
            each->role = few || (planned && each->values) ? each->role : MERE_ROLE_DATA;
        }
    }
    for (size_t i = 0; !flags && (table->steps == 0 || tail < table->steps) && i < table->width;
         i++) {
        mere_column *each = &table->columns[i];
        each->role = each->role == MERE_ROLE_KNOWN ? MERE_ROLE_DATA : each->role;
    }
}

static bool needs_calendar(const mere_table *table, const mere_arrangement *made) {
    enum { MOST_ROWS = 1000000 };  // for which its inputs take 300 MB
    const mere_calendar *calendar = &made->axis.calendar;
    const size_t week = made->shown.seasons[0];
    if (!calendar->dated || made->shown.time.form.clock_only || calendar->step < MERE_DAY ||
        calendar->step > 1.5 * MERE_DAY || week < 5 || week > 7 || table->rows > MOST_ROWS) {
        return false;
    }
    const bool named = has_named_targets(table);
    size_t targets = 0;
    size_t affected = 0;
    for (const mere_column *each = table->columns; each < table->columns + table->width; each++) {
        if (each->kind == MERE_COLUMN_NUMBERS &&
            (named ? each->target : each->role == MERE_ROLE_DATA)) {
            targets++;
            affected += mere_has_month_effect(&made->axis, each->values, week);
        }
    }
    return affected > 0 && 4 * affected >= targets;
}

static void erase_marks(mere_table *table) {
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        if (each->kind == MERE_COLUMN_NUMBERS &&
            (each->role == MERE_ROLE_DATA || each->role == MERE_ROLE_KNOWN)) {
            each->kind = MERE_COLUMN_EMPTY;
            for (size_t row = 0; row < table->rows; row++) {
                each->values[row] = each->values[row] == table->mark ? NAN : each->values[row];
                each->kind = isnan(each->values[row]) ? each->kind : MERE_COLUMN_NUMBERS;
            }
        }
    }
}

// Labels of the rows that do not tell the time tell the series apart, if there are several levels.
// The last level only counts the rows, unless it has a name and the time is known.
static void take_index_as_id(mere_table *table, bool timed) {
    mere_column *last = NULL;
    size_t levels = 0;
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        last = each->level ? each : last;
        levels += each->level;
    }
    for (mere_column *each = table->columns; levels > 1 && each <= last; each++) {
        if (each->role == MERE_ROLE_INDEX && !table->no_id &&
            (each < last || (timed && each->name))) {
            each->role = MERE_ROLE_ID;
        }
    }
}

static mere_status order_rows(mere_table *table, mere_row_times *times, mere_groups *groups,
                              mere_time_axis *axis) {
    take_index_as_id(table, times->times);
    MERE_TRY(mere_group_series(table, times->times, groups));
    return times->times ? mere_sort_groups(table, times, groups, axis) : MERE_OK;
}

static mere_status lay_out(mere_table *table, mere_row_times *times, mere_groups *groups,
                           mere_arrangement *made) {
    const bool given_id =
        count_role(table, MERE_ROLE_ID) + count_role(table, MERE_ROLE_INDEX) / 2 > 0;
    mere_column_role *roles = mere_alloc(table->width, sizeof *roles);
    for (size_t i = 0; roles && i < table->width; i++) {
        roles[i] = table->columns[i].role;
    }
    mere_status status = roles ? mere_read_times(table, times) : MERE_ENOMEM;
    status = status == MERE_OK ? order_rows(table, times, groups, &made->axis) : status;
    if (times->doubtful && status == MERE_EINVAL) {
        mere_table untimed = *table;
        untimed.no_time = true;
        for (size_t i = 0; i < table->width; i++) {
            table->columns[i].role = roles[i];
        }
        mere_row_times_release(times);
        mere_time_axis_release(&made->axis);
        table->faulty_row = SIZE_MAX;
        status = mere_read_times(&untimed, times);
        status = status == MERE_OK ? order_rows(table, times, groups, &made->axis) : status;
    }
    free(roles);
    MERE_TRY(status);
    if (table->no_calendar) {
        mere_row_times_release(times);
    }
    MERE_TRY(mere_lay_out_groups(times, groups, &made->axis));
    mere_arranged *shown = &made->shown;
    shown->time = times->spelling;
    shown->by_local_clock = made->axis.by_local_clock;
    shown->seasons[0] = 1;
    shown->season_count =
        times->years ? 1 : mere_calendar_seasons(&made->axis.calendar, shown->seasons);
    if (!given_id && groups->count > 1) {
        mere_text_add(&made->notes, "the table holds %zu series, told apart by ", groups->count);
        add_columns(&made->notes, table, MERE_ROLE_ID);
        mere_text_add(&made->notes, "\n");
    }
    note_axis(made, table, groups->count);
    return MERE_OK;
}

static mere_status arrange(mere_table *table, mere_arrangement *made) {
    if (table->rows == 0 || table->rows >= MERE_ABSENT) {
        return mere_fail(MERE_EINVAL, "a table must have from 1 to %u rows, not %zu",
                         MERE_ABSENT - 1, table->rows);
    }
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        if (each->role == MERE_ROLE_KNOWN && each->kind == MERE_COLUMN_DATES) {
            each->role = each->level ? MERE_ROLE_INDEX : MERE_ROLE_DATA;
            table->calendar = true;
        }
    }
    mere_row_times times = {0};
    mere_groups groups = {0};
    const mere_status status = lay_out(table, &times, &groups, made);
    mere_row_times_release(&times);
    mere_groups_release(&groups);
    MERE_TRY(status);
    if (table->calendar && (made->shown.time.form.clock_only ||
                            mere_calendar_input_count(&made->axis.calendar) == 0)) {
        return mere_fail(MERE_EINVAL, "the calendar is an input only for rows that have dates, "
                                      "and are at most a quarter apart");
    }
    if (table->has_mark) {
        erase_marks(table);
    }
    if (!table->no_known && count_role(table, MERE_ROLE_KNOWN) == 0) {
        find_known(table, &made->axis);
        if (count_role(table, MERE_ROLE_KNOWN) > 0) {
            mere_text_add(&made->notes, "taken as known ahead, for going on past the targets: ");
            add_columns(&made->notes, table, MERE_ROLE_KNOWN);
            mere_text_add(&made->notes, "\n");
        }
    }
    if (table->seek_calendar && !table->calendar && needs_calendar(table, made)) {
        table->calendar = true;
        mere_text_add(&made->notes, "the values depend on the day of the month, so the calendar is "
                                    "taken as known ahead\n");
    }
    return mere_show_notes(made);
}

mere_status mere_arrange(mere_table *table, mere_arranged **arranged) {
    table->faulty_row = table->faulty_column = SIZE_MAX;
    mere_arrangement *made = mere_alloc(1, sizeof *made);
    const mere_status status = made ? arrange(table, made) : MERE_ENOMEM;
    if (status != MERE_OK) {
        mere_arranged_free((mere_arranged *)made);
    }
    *arranged = status == MERE_OK ? &made->shown : NULL;
    return status;
}
