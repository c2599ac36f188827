// Recognises the time among a table's numeric columns.
#include "mere.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_one_of(const char *text, size_t length, const char *words) {
    while (*words) {
        const size_t size = strcspn(words, " ");
        if (size == length && strncasecmp(words, text, length) == 0) {
            return true;
        }
        words += size + (words[size] == ' ');
    }
    return false;
}

// Whether the name is one of the words, alone or before a unit as in "time (s)" and "time_ms".
static bool is_called(const char *name, const char *words) {
    const size_t length = strcspn(name, " _([");
    const char *unit = name + length + strspn(name + length, " _([");
    return is_one_of(name, length, words) &&
           (!*unit || is_one_of(unit, strcspn(unit, ")]"),
                                "s ms us µs ns sec seconds min minutes h hours d days years UTC "
                                "local stamp step index id no number 0"));
}

bool mere_is_time_name(const char *name) {
    // a capital T is a temperature
    return strcmp(name, "T") != 0 &&
           is_called(name, "time t date datetime timestamp epoch unix year month week day hour "
                           "minute second seconds period step");
}

bool mere_is_monotonic(const double *values, size_t count) {
    bool rises = true;
    bool falls = true;
    for (size_t row = 1; row < count && (rises || falls); row++) {
        rises &= values[row] >= values[row - 1];
        falls &= values[row] <= values[row - 1];
    }
    return rises || falls;
}

static bool is_complete(const double *values, size_t rows) {
    size_t row = 0;
    while (row < rows && isfinite(values[row])) {
        row++;
    }
    return row == rows;
}

static bool has_even_steps(const double *values, size_t rows) {
    const double step = (values[rows - 1] - values[0]) / (double)(rows - 1);
    bool even = true;
    for (size_t row = 1; even && row < rows; row++) {
        even = fabs(values[row] - values[row - 1] - step) < 0.01 * fabs(step);
    }
    return even;
}

static mere_column_role role_if_complete(const mere_column *column, size_t rows, bool first) {
    const double *values = column->values;
    const char *name = column->name ? column->name : "";
    const bool advances = values[0] != values[rows - 1] && mere_is_monotonic(values, rows);
    // dates as 20240131, as a spreadsheet's count of days, or as Unix time, in whatever order
    const bool stamp = is_called(name, "date datetime timestamp") && values[0] > 10000;
    if (stamp || (advances && mere_is_time_name(name))) {
        return MERE_COLUMN_TIME;
    }
    const bool counts = advances && rows >= 3 &&
                        (is_called(name, "index idx id no row sample unnamed:") ||
                         (first && !column->name && has_even_steps(values, rows)));
    return counts || is_one_of(name, strlen(name), "year month day hour minute date")
               ? MERE_COLUMN_POSITION
               : MERE_COLUMN_DATA;
}

void mere_find_time_columns(mere_column *columns, size_t count, size_t rows) {
    size_t numeric = 0;
    for (size_t i = 0; i < count; i++) {
        numeric += columns[i].values != NULL;
    }
    for (mere_column *each = columns; each < columns + count; each++) {
        const mere_column_role role = each->values && rows > 0 && numeric > 1
                                          ? role_if_complete(each, rows, each == columns)
                                          : MERE_COLUMN_DATA;
        each->role =
            role != MERE_COLUMN_DATA && is_complete(each->values, rows) ? role : MERE_COLUMN_DATA;
        numeric -= each->role != MERE_COLUMN_DATA;
    }
}
