// The rows of a table in groups, such as the series that its id columns tell apart.
#ifndef MERE_DATA_GROUPS_H
#define MERE_DATA_GROUPS_H

#include "internal/table.h"

// Group g holds rows[starts[g]] up to rows[starts[g + 1]]. Release it even after a failure.
typedef struct {
    size_t count;
    uint32_t *rows;
    size_t *starts;
} mere_groups;

void mere_groups_release(mere_groups *groups);

// Numbers the distinct values in order of appearance. `codes` may be NULL, just to count them.
mere_status mere_encode(const double *values, size_t rows, uint32_t *codes, size_t *count);

// Whether two rows agree in the columns that are named or, if none is, in all that may be data.
bool mere_rows_agree(const mere_table *table, size_t a, size_t b);

// Groups the rows by the id columns, which it looks for if there are none. Groups and their rows
// keep the table's order. `times` may be NULL.
mere_status mere_group_series(mere_table *table, const double *times, mere_groups *groups);

#endif
