// Finds the columns that tell the time, and puts the rows in its order.
#ifndef CLI_TABLE_TIME_AXIS_H
#define CLI_TABLE_TIME_AXIS_H

#include "table/layout.h"

// `wanted` is a column, "none" to keep the rows as they are, or NULL to look for one. Messages name
// lines by the layout, or rows if it is NULL.
bool put_in_time_order(table *parsed, const char *wanted, const layout *found);

#endif
