// Dates that are written as numbers: 20240131, Unix time, a spreadsheet's days, or columns of
// years, months and days.
#ifndef MERE_DATA_TIME_NUMBERS_H
#define MERE_DATA_TIME_NUMBERS_H

#include "internal/table.h"

// Unless the column is `named` as dates are, only the likes of 20240131 count.
bool mere_holds_stamps(const mere_column *column, size_t rows, bool named);

// Turns such numbers into times, and says how to write those.
void mere_read_stamps(mere_time_spelling *spelling, double *times, size_t rows);

// Whether every row has a value that such a part can have. Months may be given by name.
bool mere_holds_part(const mere_column *column, size_t rows, mere_time_part part);

// Adds to the times the dates or the times of day that the spelling's columns make.
void mere_add_parts(const mere_table *table, mere_time_spelling *spelling, double *times);

#endif
