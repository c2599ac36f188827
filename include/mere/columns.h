// Tells which numeric columns of a table hold the time, and so are not data unless asked for.
#ifndef MERE_COLUMNS_H
#define MERE_COLUMNS_H

#include "base.h"

typedef enum {
    MERE_COLUMN_DATA,
    MERE_COLUMN_POSITION,  // a count of the rows, or a part of a date such as the month
    MERE_COLUMN_TIME,      // it can put the rows in order
} mere_column_role;

typedef struct {
    const char *name;      // NULL if it has none
    const double *values;  // one for each row; NULL unless they are numbers
    mere_column_role role;
} mere_column;

// Sets each column's role, by its name and its values. A column that lacks half its values is
// data, and so is the last numeric one if no other is.
MERE_API void mere_find_time_columns(mere_column *columns, size_t count, size_t rows);

// Whether a name is such as "time", "t (s)" or "year".
MERE_API bool mere_is_time_name(const char *name);

// Whether the values never fall, or never rise. NaNs are passed over.
MERE_API bool mere_is_monotonic(const double *values, size_t count);

#endif
