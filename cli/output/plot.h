// Plots as SVG: panels one above another. The file's size depends on its pixels, not on the data.
#ifndef CLI_OUTPUT_PLOT_H
#define CLI_OUTPUT_PLOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { MOST_PLOT_SERIES = 6, MOST_PLOT_BANDS = 4 };

typedef enum {
    PLOT_LINE,    // x must not fall
    PLOT_DASHED,  // the same, for a reference or a fitted law
    PLOT_POINTS,  // they shrink as they grow many, down to the dots of a spike raster
    PLOT_BARS,
} plot_style;

// A point that is not finite, or not positive on a logarithmic axis, leaves a gap.
typedef struct {
    const char *label;  // NULL keeps it out of the legend
    plot_style style;
    size_t count;
    const double *x;  // NULL for first_x, first_x + 1 ...
    double first_x;
    const double *y;
    size_t y_stride;  // for a column of a matrix; 0 means 1
} plot_series;

// A shaded range about the points of series 1. Bands darken where they overlap.
typedef struct {
    const double *low, *high;  // NULL for none
    size_t stride;
} plot_band;

// Any text may be NULL, and may be the user's.
typedef struct {
    const char *title, *x_label, *y_label;
    bool log_x, log_y;
    bool dates, clock_only;                // x is in seconds from 1970, or from midnight
    const char *const *categories;         // names for x = 0, 1 ..., one for each point of series 0
    plot_series series[MOST_PLOT_SERIES];  // those with no points are passed over
    plot_band bands[MOST_PLOT_BANDS];
} plot_panel;

bool write_plot(const char *path, const plot_panel *panels, size_t count);

// For other pictures. The text may be NULL, and may be the user's.
void begin_svg(FILE *stream, size_t width, size_t height);
void draw_text(FILE *stream, double x, double y, const char *attributes, const char *text);

#endif
