// One axis of a plot: its range, its round-numbered ticks, and where a value falls on it.
#ifndef CLI_OUTPUT_AXIS_H
#define CLI_OUTPUT_AXIS_H

#include "internal/dates.h"

enum { MOST_TICKS = 16 };

// Set the first group of fields, include every value, then settle it.
typedef struct {
    bool logarithmic;
    bool dates, clock_only;  // values are seconds from 1970, or from midnight
    bool whole;              // ticks fall on whole numbers only
    double from, to;         // pixels of its low and high ends

    bool started;
    double low, high;  // as logarithms on a logarithmic axis
    size_t tick_count;
    struct {
        double value;
        char label[MERE_DATE_SIZE];
    } ticks[MOST_TICKS];
} axis;

// Values that the axis cannot show, such as NaN, are passed over here and have a NaN pixel.
void axis_include(axis *line, double value);
double axis_pixel(const axis *line, double value);

// Widens the range at both ends by a share of itself, and chooses about `ticks` ticks.
void axis_settle(axis *line, double margin, int ticks);

#endif
