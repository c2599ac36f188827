// A field against time, as an image in SVG. The file's size depends on its cells, not on the data.
#ifndef CLI_OUTPUT_SPACE_TIME_H
#define CLI_OUTPUT_SPACE_TIME_H

#include <stdbool.h>
#include <stddef.h>

// Both are row-major, with a column for each point.
typedef struct {
    size_t points;
    size_t first_row;  // of the data, from 0
    const double *data, *forecast;
    size_t data_rows, forecast_rows;
} space_time;

bool write_space_time(const char *path, const space_time *field);

#endif
