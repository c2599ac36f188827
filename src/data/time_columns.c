// Recognises the time among a table's numeric columns.
#include "mere.h"

#include "base/c_locale.h"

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

// What a column's known values do.
typedef struct {
    size_t known;
    double first, last;
    bool rises, falls;  // ever
} course;

static course forward_of(const double *values, size_t count) {
    course c = {0, NAN, NAN, false, false};
    for (size_t row = 0; row < count; row++) {
        if (!isnan(values[row])) {
            c.rises |= values[row] > c.last;
            c.falls |= values[row] < c.last;
            c.first = c.known++ ? c.first : values[row];
            c.last = values[row];
        }
    }
    return c;
}

bool mere_is_monotonic(const double *values, size_t count) {
    const course c = forward_of(values, count);
    return !(c.rises && c.falls);
}

static bool has_even_steps(const double *values, size_t rows) {
    const double step = (values[rows - 1] - values[0]) / (double)(rows - 1);
    bool even = true;
    for (size_t row = 1; even && row < rows; row++) {
        even = fabs(values[row] - values[row - 1] - step) < 0.01 * fabs(step);
    }
    return even;
}

static mere_column_role role_of(const mere_column *column, size_t rows, bool first) {
    const char *name = column->name ? column->name : "";
    const bool timely = mere_is_time_name(name);
    const bool numbering = is_called(name, "index idx id no row sample unnamed:");
    const bool bare = first && !column->name;
    const course c = forward_of(column->values, timely || numbering || bare ? rows : 0);
    if (2 * c.known <= rows) {
        return MERE_COLUMN_DATA;
    }
    const bool advances = c.rises != c.falls;
    // dates as 20240131, as a spreadsheet's count of days, or as Unix time, in whatever order
    const bool stamp = is_called(name, "date datetime timestamp") && c.first > 10000;
    if (stamp || (advances && timely)) {
        return MERE_COLUMN_TIME;
    }
    const bool counts =
        advances && rows >= 3 && (numbering || (bare && has_even_steps(column->values, rows)));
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
        each->role =
            each->values && numeric > 1 ? role_of(each, rows, each == columns) : MERE_COLUMN_DATA;
        numeric -= each->role != MERE_COLUMN_DATA;
    }
}
