// One axis of a plot: its range, its round-numbered ticks, and where a value falls on it.
#ifndef CLI_OUTPUT_AXIS_H
#define CLI_OUTPUT_AXIS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_TICKS = 16 };

// Set `logarithmic`, `whole`, `from` and `to`, include every value, then settle it.
typedef struct {
    bool logarithmic;
    bool whole;       // ticks fall on whole numbers only
    double from, to;  // pixels of its low and high ends

    bool started;
    double low, high;  // as logarithms on a logarithmic axis
    size_t tick_count;
    struct {
        double value;
        char label[24];
    } ticks[MOST_TICKS];
} axis;

// Values that the axis cannot show, such as NaN, are passed over here and have a NaN pixel.
void axis_include(axis *line, double value);
double axis_pixel(const axis *line, double value);

// Widens the range at both ends by a share of itself, and chooses about `ticks` ticks.
void axis_settle(axis *line, double margin, int ticks);

#endif
