#include "output/space_time.h"

#include "output/axis.h"
#include "output/file.h"
#include "output/plot.h"
#include "support/memory.h"

#include <math.h>

enum { WIDTH = 960, HEIGHT = 380, LEFT = 64, RIGHT = 90, TOP = 36, BOTTOM = 50 };
enum { MOST_ACROSS = 400, MOST_UP = 128, SHADES = 15 };

typedef struct {
    FILE *stream;
    const space_time *field;
    axis rows, points, values;
} canvas;

static double value_at(const space_time *field, size_t row, size_t point) {
    return row < field->data_rows
               ? field->data[row * field->points + point]
               : field->forecast[(row - field->data_rows) * field->points + point];
}

// From 0 to SHADES - 1, or -1 for a missing value.
static int shade_of(const canvas *on, double value) {
    const double share = (value - on->values.low) / (on->values.high - on->values.low);
    return isnan(share) ? -1 : (int)fmin(fmax(share * SHADES, 0), SHADES - 1);
}

// From blue through white to red.
static void begin_shade(FILE *stream, int shade) {
    static const double ends[2][3] = {{33, 102, 172}, {178, 24, 43}};
    const double away = 2.0 * shade / (SHADES - 1) - 1;
    fputs("<path fill='#", stream);
    for (size_t k = 0; k < 3; k++) {
        fprintf(stream, "%02x", (unsigned)(247 + fabs(away) * (ends[away > 0][k] - 247)));
    }
    fputs("' d='", stream);
}

// One path for each shade, in which neighbours in time are one rectangle.
static void draw_cells(const canvas *on, size_t rows) {
    const size_t across = smaller(rows, MOST_ACROSS);
    const size_t up = smaller(on->field->points, MOST_UP);
    fprintf(on->stream, "<g shape-rendering='crispEdges' transform='matrix(%f 0 0 %f %d %d)'>\n",
            (WIDTH - LEFT - RIGHT) / (double)across, (TOP + BOTTOM - HEIGHT) / (double)up, LEFT,
            HEIGHT - BOTTOM);
    for (int shade = 0; shade < SHADES; shade++) {
        begin_shade(on->stream, shade);
        for (size_t y = 0; y < up; y++) {
            const size_t point = y * on->field->points / up;
            for (size_t x = 0, run = 0; x <= across; x++) {
                if (x < across &&
                    shade_of(on, value_at(on->field, x * rows / across, point)) == shade) {
                    run++;
                } else if (run > 0) {
                    fprintf(on->stream, "M%zu %zuv1h-%zuv-1z", x, y, run);
                    run = 0;
                }
            }
        }
        fputs("'/>\n", on->stream);
    }
    fputs("</g>\n", on->stream);
}

static void draw_labels(const canvas *on) {
    const double band = (HEIGHT - TOP - BOTTOM) / (double)SHADES;
    for (int shade = 0; shade < SHADES; shade++) {
        begin_shade(on->stream, shade);
        fprintf(on->stream, "M%d %.1fh14v%.1fh-14z'/>\n", WIDTH - RIGHT + 12,
                HEIGHT - BOTTOM - shade * band, -band - 0.5);
    }
    for (size_t i = 0; i < on->values.tick_count; i++) {
        draw_text(on->stream, WIDTH - RIGHT + 31,
                  axis_pixel(&on->values, on->values.ticks[i].value) + 4, "",
                  on->values.ticks[i].label);
    }
    for (size_t i = 0; i < on->points.tick_count; i++) {
        draw_text(on->stream, LEFT - 7, axis_pixel(&on->points, on->points.ticks[i].value) + 4,
                  "text-anchor='end'", on->points.ticks[i].label);
    }
    for (size_t i = 0; i < on->rows.tick_count; i++) {
        draw_text(on->stream, axis_pixel(&on->rows, on->rows.ticks[i].value), HEIGHT - BOTTOM + 18,
                  "text-anchor='middle'", on->rows.ticks[i].label);
    }
    draw_text(on->stream, (LEFT + WIDTH - RIGHT) / 2.0, HEIGHT - 12, "text-anchor='middle'", "row");
    draw_text(on->stream, -(TOP + HEIGHT - BOTTOM) / 2.0, 18,
              "text-anchor='middle' transform='rotate(-90)'", "column");
    const double seam =
        axis_pixel(&on->rows, (double)(on->field->first_row + on->field->data_rows));
    fprintf(on->stream, "<path stroke='#222' d='M%.1f %dV%d'/>\n", seam, TOP - 20, HEIGHT - BOTTOM);
    draw_text(on->stream, seam - 7, TOP - 8, "text-anchor='end'", "data");
    draw_text(on->stream, seam + 7, TOP - 8, "", "forecast");
}

static axis counted(size_t first, size_t count, double from, double to) {
    axis line = {.whole = true, .from = from, .to = to};
    axis_include(&line, (double)first);
    axis_include(&line, (double)(first + count));
    axis_settle(&line, 0, 8);
    return line;
}

bool write_space_time(const char *path, const space_time *field) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    const size_t rows = field->data_rows + field->forecast_rows;
    canvas on = {file.stream, field, counted(field->first_row, rows, LEFT, WIDTH - RIGHT),
                 counted(0, field->points, HEIGHT - BOTTOM, TOP),
                 (axis){.from = HEIGHT - BOTTOM, .to = TOP}};
    // the data sets the scale, which a forecast that runs away must not wash out
    const size_t scaled = field->data_rows ? field->data_rows : rows;
    for (size_t k = 0; k < scaled * field->points; k++) {
        axis_include(&on.values, value_at(field, k / field->points, k % field->points));
    }
    axis_settle(&on.values, 0, 6);
    begin_svg(file.stream, WIDTH, HEIGHT);
    draw_cells(&on, rows);
    draw_labels(&on);
    fputs("</svg>\n", file.stream);
    return output_close(&file);
}
