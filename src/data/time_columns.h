// Finds the columns that tell a table's time, and reads it from them.
#ifndef MERE_DATA_TIME_COLUMNS_H
#define MERE_DATA_TIME_COLUMNS_H

#include "internal/table.h"

// The time of each row of a table. Release it even after a failure.
typedef struct {
    mere_time_spelling spelling;
    double *times;     // on the local clock; NULL if the table has none
    int32_t *offsets;  // NULL if all are 0
    bool local;        // that clock may change with no offset to show it
    bool years;        // as plain numbers
    bool doubtful;     // the column is data after all, if its times clash
} mere_row_times;

// Sets the roles of the columns that tell the time or count the rows.
mere_status mere_read_times(mere_table *table, mere_row_times *read);
void mere_row_times_release(mere_row_times *read);

// Whether a name is such as "time", "t (s)" or "year".
bool mere_is_time_name(const char *name);

#endif
