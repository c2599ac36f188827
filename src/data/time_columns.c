#include "data/time_columns.h"

#include "base/memory.h"
#include "data/groups.h"
#include "data/time_numbers.h"
#include "data/words.h"

#include "base/c_locale.h"

#include <math.h>

void mere_row_times_release(mere_row_times *read) {
    free(read->times);
    free(read->offsets);
    *read = (mere_row_times){0};
}

static bool is_called(const char *name, const char *words) {
    return name && mere_is_called(name, words,
                                  "s ms us µs ns sec seconds min minutes h hours d days years utc "
                                  "local stamp step index idx id no number num 0");
}

bool mere_is_time_name(const char *name) {
    // a capital T is a temperature
    return is_called(name, "time t ds ts date datetime timestamp epoch unix year month week day "
                           "hour minute second seconds period step") &&
           strcmp(name, "T") != 0;
}

// What a column's known values do from row to row.
typedef struct {
    size_t known, rises, falls;
    size_t repeats;  // of the change before
    bool whole;
    double least, most;
} course;

static course course_of(const double *values, size_t rows) {
    course c = {.whole = true, .least = INFINITY, .most = -INFINITY};
    double last = NAN;
    double change = NAN;
    for (size_t row = 0; row < rows; row++) {
        const double value = values[row];
        if (!isnan(value)) {
            c.known++;
            c.rises += value > last;
            c.falls += value < last;
            c.repeats += fabs(value - last - change) < 0.01 * fabs(change);
            c.whole &= value == floor(value);
            c.least = value < c.least ? value : c.least;
            c.most = value > c.most ? value : c.most;
            change = value != last ? value - last : change;
            last = value;
        }
    }
    return c;
}

static bool advances(course c) {
    return (c.rises > 0) != (c.falls > 0);
}

static bool is_even(course c) {
    return 4 * c.repeats > 3 * (c.rises + c.falls);
}

// Whether the values, in any order, could be even steps with few left out.
static bool fills_grid(const double *values, size_t rows, course c) {
    double step = c.whole && c.most - c.least < 2 * (double)rows ? 1 : INFINITY;
    for (size_t row = 0; row < rows; row++) {
        step = values[row] > c.least ? fmin(step, values[row] - c.least) : step;
    }
    bool fills = c.most - c.least < 2 * (double)rows * step;
    for (size_t row = 0; fills && row < rows; row++) {
        fills = !(fabs(remainder(values[row] - c.least, step)) > 0.01 * step);
    }
    return fills;
}

// A "response time" may have the size of a Unix time too, but is in no order.
static bool is_named_as_stamps(const mere_column *column, size_t rows) {
    const char *name = column->name;
    if (name && mere_has_word(name, "time dt") && !mere_is_time_name(name)) {
        const course c = course_of(column->values, rows);
        return 4 * mere_min(c.rises, c.falls) <= c.rises + c.falls;
    }
    return mere_is_time_name(name) ||
           (name && mere_has_word(name, "date datetime timestamp unix epoch ds ts at yyyymmdd "
                                        "yyyymm yearmonth yearweek"));
}

static mere_time_part part_of(const mere_column *column) {
    static const char *const names[MERE_PARTS] = {
        [MERE_PART_YEAR] = "year yr yyyy",  [MERE_PART_QUARTER] = "quarter qtr",
        [MERE_PART_MONTH] = "month mo mon", [MERE_PART_WEEK] = "week wk",
        [MERE_PART_DAY] = "day dy doy",     [MERE_PART_HOUR] = "hour hr",
        [MERE_PART_MINUTE] = "minute",      [MERE_PART_SECOND] = "second sec"};
    for (mere_time_part part = MERE_PART_YEAR; part < MERE_PARTS; part++) {
        if (column->name && mere_is_called(column->name, names[part], "no num number")) {
            return part;
        }
    }
    return MERE_PART_NUMBER;
}

// The first column that holds such a part of each row's time, or SIZE_MAX.
static size_t find_part(const mere_table *table, mere_time_part part) {
    for (size_t i = 0; i < table->width; i++) {
        const mere_column *each = &table->columns[i];
        if (each->role != MERE_ROLE_ID && each->role != MERE_ROLE_KNOWN && !each->target &&
            part_of(each) == part && mere_holds_part(each, table->rows, part)) {
            return i;
        }
    }
    return SIZE_MAX;
}

static bool add_part(mere_table *table, mere_time_spelling *spelling, mere_time_part part) {
    const size_t index = find_part(table, part);
    if (index != SIZE_MAX) {
        table->columns[index].role = MERE_ROLE_TIME;
        spelling->columns[spelling->count] = index;
        spelling->parts[spelling->count++] = part;
    }
    return index != SIZE_MAX;
}

static void add_clock_parts(mere_table *table, mere_time_spelling *spelling) {
    for (mere_time_part part = MERE_PART_HOUR; part < MERE_PARTS && add_part(table, spelling, part);
         part++) {
    }
}

// How well a column could tell the time.
typedef enum { NO_TIME, INDEX, CLOCK, DOUBTFUL, NUMBERS, YEARS, STAMPS, DATES, NAMED } claim;

// Named as such, or as levels of an index before its last.
static bool has_ids(const mere_table *table) {
    size_t count = 0;
    for (const mere_column *each = table->columns; each < table->columns + table->width; each++) {
        count += each->role == MERE_ROLE_ID || each->level;
    }
    return count > 1;
}

static claim claim_of_labels(const mere_table *table, const mere_column *index, course c) {
    const bool yearly = c.whole && c.least >= 1000 && c.most < 2500;
    const bool steady = advances(c) && c.rises + c.falls + 1 == table->rows;
    // the gaps in unnamed whole numbers are left by filters as often as by absent rows
    const bool counts = c.rises > 0 && (!c.whole || c.repeats + 2 >= table->rows);
    const bool restarts = is_even(c) && c.rises > c.falls && has_ids(table);
    if ((steady && (counts || index->name || yearly)) || restarts) {
        return INDEX;
    }
    return yearly ? DOUBTFUL : NO_TIME;
}

static claim claim_of_numbers(const mere_table *table, const mere_column *column) {
    const bool index = column->role == MERE_ROLE_INDEX;
    const bool timely = mere_is_time_name(column->name);
    if (mere_holds_stamps(column, table->rows, is_named_as_stamps(column, table->rows))) {
        return index ? INDEX : STAMPS;
    }
    const bool years = part_of(column) == MERE_PART_YEAR;
    const course c = course_of(column->values, timely || years || index ? table->rows : 0);
    if (2 * c.known <= table->rows) {
        return NO_TIME;
    }
    if (index && !timely) {
        return claim_of_labels(table, column, c);
    }
    if (years && c.whole && (advances(c) || (c.least >= 1000 && c.most < 10000))) {
        return YEARS;
    }
    if (timely && advances(c)) {
        return NUMBERS;
    }
    // several series may lie end to end, while hours and months just come round again
    const bool even = is_even(c);
    const bool cyclic = part_of(column) != MERE_PART_NUMBER;
    return !timely                                              ? NO_TIME
           : even && !cyclic                                    ? NUMBERS
           : even || fills_grid(column->values, table->rows, c) ? DOUBTFUL
                                                                : NO_TIME;
}

static bool counts_rows(const mere_table *table, const mere_column *column) {
    const bool bare = column == table->columns && !column->name;
    const bool numbering = is_called(column->name, "index idx id no row sample unnamed");
    const course c = course_of(column->values, bare || numbering ? table->rows : 0);
    return advances(c) && table->rows >= 3 &&
           (numbering ? 2 * (c.rises + c.falls) >= table->rows : c.repeats + 2 == table->rows);
}

// Sets the role of a column that is no data, even if it does not tell the time.
static claim claim_of(const mere_table *table, mere_column *column) {
    if (column->role == MERE_ROLE_TIME) {
        return NAMED;
    }
    const bool index = column->role == MERE_ROLE_INDEX;
    if ((column->role != MERE_ROLE_DATA && !index) || !column->values || column->target) {
        return NO_TIME;
    }
    if (column->kind == MERE_COLUMN_NUMBERS) {
        const claim made = claim_of_numbers(table, column);
        const bool position =
            made > DOUBTFUL || counts_rows(table, column) ||
            (column->name && mere_is_called(column->name, "year month day hour minute date", ""));
        column->role = position && !index ? MERE_ROLE_POSITION : column->role;
        return made;
    }
    if (column->kind == MERE_COLUMN_EMPTY) {
        return NO_TIME;
    }
    column->role = index ? column->role : MERE_ROLE_POSITION;
    if (column->kind == MERE_COLUMN_DATES) {
        return index ? NAMED : DATES;
    }
    const course c = course_of(column->values, table->rows);
    return index || (advances(c) && c.known == table->rows) ? CLOCK : NO_TIME;
}

// Of two columns of dates, the one with far more of them, or else the one that is in order.
static mere_status is_better(const mere_table *table, const mere_column *one,
                             const mere_column *other, bool *better) {
    size_t counts[2];
    MERE_TRY(mere_encode(one->values, table->rows, NULL, &counts[0]));
    MERE_TRY(mere_encode(other->values, table->rows, NULL, &counts[1]));
    *better = counts[0] > 2 * counts[1] ||
              (2 * counts[0] >= counts[1] && advances(course_of(one->values, table->rows)) &&
               !advances(course_of(other->values, table->rows)));
    return MERE_OK;
}

static mere_status find_axis(mere_table *table, mere_column **axis, claim *best) {
    size_t numeric = 0;
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        numeric += each->kind == MERE_COLUMN_NUMBERS && each->role == MERE_ROLE_DATA;
    }
    *best = NO_TIME;
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        // the last numeric column is data, if no other is
        const bool counted = each->kind == MERE_COLUMN_NUMBERS && each->role == MERE_ROLE_DATA;
        const claim made = counted && numeric == 1 ? NO_TIME : claim_of(table, each);
        numeric -= counted && each->role != MERE_ROLE_DATA;
        bool better = made > *best;
        if (made == DATES && *best == DATES) {
            MERE_TRY(is_better(table, each, *axis, &better));
        }
        *axis = better ? each : *axis;
        *best = better ? made : *best;
    }
    return MERE_OK;
}

// Two-digit years run on without a long gap, and end before 2041.
static void settle_centuries(double *times, size_t rows) {
    bool present[100] = {false};
    for (size_t row = 0; row < rows; row++) {
        present[(uint64_t)mere_date_of(times[row]).year % 100] = true;
    }
    int last = 0;
    for (int year = 0, longest = 0; year < 100; year++) {
        int gap = 1;
        while (present[year] && !present[(year + gap) % 100]) {
            gap++;
        }
        last = present[year] && gap > longest ? year : last;
        longest = present[year] && gap > longest ? gap : longest;
    }
    for (size_t row = 0; row < rows; row++) {
        mere_date date = mere_date_of(times[row]);
        if (date.year >= 2000) {
            date.year -= 100 * (int64_t)((date.year % 100 > last) + (last > 40));
        }
        times[row] = mere_seconds_of(date);
    }
}

// Days that repeat take their time of day from the next column, or from "hour" and "minute".
static mere_status add_time_of_day(mere_table *table, const mere_column *dates,
                                   mere_row_times *read) {
    mere_column *clock = NULL;
    for (mere_column *each = table->columns; each < table->columns + table->width; each++) {
        const bool adjoins = each == dates + 1 || each + 1 == dates;
        clock = adjoins && each->kind == MERE_COLUMN_CLOCK ? each : clock;
    }
    bool wanted = clock ? course_of(clock->values, table->rows).known == table->rows
                        : find_part(table, MERE_PART_HOUR) != SIZE_MAX;
    for (size_t row = 0; wanted && row < table->rows; row++) {
        wanted = fmod(read->times[row], MERE_DAY) == 0;
    }
    size_t days = table->rows;
    if (wanted) {
        MERE_TRY(mere_encode(read->times, table->rows, NULL, &days));
    }
    if (days < table->rows && clock) {
        clock->role = MERE_ROLE_TIME;
        for (size_t row = 0; row < table->rows; row++) {
            read->times[row] += clock->values[row];
        }
    } else if (days < table->rows) {
        mere_time_spelling parts = {0};
        add_clock_parts(table, &parts);
        mere_add_parts(table, &parts, read->times);
    }
    return MERE_OK;
}

static bool read_parts(mere_table *table, mere_row_times *read) {
    mere_time_spelling *spelling = &read->spelling;
    const bool months = add_part(table, spelling, MERE_PART_MONTH);
    const bool weeks = !months && add_part(table, spelling, MERE_PART_WEEK);
    const bool quarters = !months && !weeks && add_part(table, spelling, MERE_PART_QUARTER);
    if (!weeks && !quarters && add_part(table, spelling, MERE_PART_DAY)) {
        add_clock_parts(table, spelling);
    }
    if (spelling->count > 1) {
        spelling->parts[0] = MERE_PART_YEAR;
        memset(read->times, 0, table->rows * sizeof *read->times);
        mere_add_parts(table, spelling, read->times);
    }
    return spelling->count > 1;
}

static mere_date_detail detail_of(const double *times, size_t rows, mere_date_detail least) {
    mere_date_detail detail = least;
    for (size_t row = 0; row < rows && detail < MERE_TO_MICROSECOND; row++) {
        const double clock = times[row] - MERE_DAY * floor(times[row] / MERE_DAY);
        const mere_date_detail needed = clock == 0              ? least
                                        : clock == floor(clock) ? MERE_TO_SECOND
                                        : fabs(1e3 * clock - round(1e3 * clock)) < 4e-4
                                            ? MERE_TO_MILLISECOND
                                            : MERE_TO_MICROSECOND;
        detail = needed > detail ? needed : detail;
    }
    return detail;
}

static mere_status read_axis(mere_table *table, mere_column *axis, mere_row_times *read) {
    mere_time_spelling *spelling = &read->spelling;
    const size_t rows = table->rows;
    read->times = mere_clone(axis->values, rows, sizeof *read->times);
    read->offsets = axis->offsets ? mere_clone(axis->offsets, rows, sizeof *axis->offsets) : NULL;
    if (!read->times || (axis->offsets && !read->offsets)) {
        return MERE_ENOMEM;
    }
    const bool numbers = axis->kind == MERE_COLUMN_NUMBERS;
    const bool dates = axis->kind == MERE_COLUMN_DATES;
    *spelling = (mere_time_spelling){
        .count = 1,
        .columns = {(size_t)(axis - table->columns)},
        .parts = {numbers ? MERE_PART_NUMBER : MERE_PART_DATE},
        .dated = true,
        .form = {.clock_only = !numbers && !dates, .offset = axis->clues & MERE_HAS_OFFSET},
        .unit = 1};
    if (numbers && mere_holds_stamps(axis, rows, true)) {
        mere_read_stamps(spelling, read->times, rows);
    } else if (numbers) {
        spelling->dated = part_of(axis) == MERE_PART_YEAR &&
                          mere_holds_part(axis, rows, MERE_PART_YEAR) && read_parts(table, read);
    } else if (dates) {
        if (axis->clues & MERE_SHORT_YEAR) {
            settle_centuries(read->times, rows);
        }
        spelling->form.detail = axis->clues & MERE_HAS_DAY     ? MERE_TO_DAY
                                : axis->clues & MERE_HAS_MONTH ? MERE_TO_MONTH
                                                               : MERE_TO_QUARTER;
    }
    if (spelling->parts[0] == MERE_PART_DATE && !spelling->form.clock_only) {
        MERE_TRY(add_time_of_day(table, axis, read));
    }
    if (spelling->dated) {
        const bool given = spelling->parts[0] == MERE_PART_DATE;
        spelling->form.detail =
            detail_of(read->times, rows, given ? spelling->form.detail : MERE_TO_DAY);
        read->local = !spelling->form.offset && spelling->parts[0] != MERE_PART_NUMBER;
    }
    return MERE_OK;
}

// "day" beside "hour" repeats, and no date can be made of them.
static bool needs_finer_column(const mere_table *table, const mere_column *axis) {
    const course c = course_of(axis->values, table->rows);
    bool finer = false;
    for (const mere_column *each = table->columns; each < table->columns + table->width; each++) {
        finer |= part_of(axis) != MERE_PART_NUMBER && part_of(each) > part_of(axis);
    }
    return finer && c.rises + c.falls + 1 < table->rows;
}

mere_status mere_read_times(mere_table *table, mere_row_times *read) {
    mere_column *axis = NULL;
    claim best = NO_TIME;
    MERE_TRY(find_axis(table, &axis, &best));
    if (table->no_time || !axis || (best == NUMBERS && needs_finer_column(table, axis))) {
        return MERE_OK;
    }
    table->faulty_column = (size_t)(axis - table->columns);
    if (!axis->values) {
        return mere_fail(MERE_EINVAL, "column %s holds no dates or numbers to tell the time by",
                         axis->name ? axis->name : "of times");
    }
    read->doubtful = best == DOUBTFUL;
    for (size_t row = 0; row < table->rows; row++) {
        if (!(fabs(axis->values[row]) < 1e100) && read->doubtful) {
            return MERE_OK;
        }
        if (!(fabs(axis->values[row]) < 1e100)) {
            table->faulty_row = row;
            return mere_fail(MERE_EINVAL, "the row has no time; %s takes the rows as they stand",
                             table->keywords ? "time=False" : "--time none");
        }
    }
    axis->role = MERE_ROLE_TIME;
    MERE_TRY(read_axis(table, axis, read));
    read->years = best == YEARS && !read->spelling.dated;
    read->doubtful |= read->years && needs_finer_column(table, axis);
    return MERE_OK;
}
