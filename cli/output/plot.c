#include "output/plot.h"

#include "output/axis.h"
#include "output/file.h"
#include "support/memory.h"
#include "support/text.h"

#include <math.h>

enum { WIDTH = 960, HEIGHT = 300, LEFT = 84, RIGHT = 28, TOP = 40, BOTTOM = 50, MOST_NAMED = 30 };

// apart from each other with any kind of colour vision (Okabe and Ito)
static const char *const COLOURS[MOST_PLOT_SERIES] = {"#0072b2", "#d55e00", "#009e73",
                                                      "#cc79a7", "#e69f00", "#555555"};

typedef struct {
    FILE *stream;
    axis x, y;
} canvas;

static double x_of(const plot_series *series, size_t i) {
    return series->x ? series->x[i] : series->first_x + (double)i;
}

static double y_of(const plot_series *series, size_t i) {
    return series->y[i * larger(series->y_stride, 1)];
}

void draw_text(FILE *stream, double x, double y, const char *attributes, const char *text) {
    if (!text) {
        return;
    }
    char *clean = printable_copy(span_of(text));
    fprintf(stream, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    for (const char *at = clean; *at; at++) {
        fprintf(stream, strchr("<>&", *at) ? "&#%d;" : "%c", *at);
    }
    fputs("</text>\n", stream);
    free(clean);
}

// The points of a line that fall in one column of pixels: only four of them can be seen.
typedef struct {
    size_t count;
    double x, first, low, high, last;
} pixel_column;

static void draw_column(FILE *stream, const pixel_column *column, bool joined) {
    fprintf(stream, joined ? "L%.1f %.1f" : "M%.1f %.1fh0", column->x, column->first);
    if (column->count > 1) {
        fprintf(stream, "V%.1fV%.1fV%.1f", column->low, column->high, column->last);
    }
}

static void draw_line(const canvas *on, const plot_series *series, const char *colour,
                      bool beneath) {
    fprintf(on->stream, "<path fill='none' stroke='%s' stroke-width='%.1f'%s d='", colour,
            (series->count > WIDTH ? 0.7 : 1.3) * (beneath ? 3.2 : 1),
            series->style == PLOT_DASHED ? " stroke-dasharray='5 5'"
            : beneath                    ? " stroke-opacity='0.4'"
                                         : "");
    pixel_column column = {0};
    bool joined = false;
    bool broken = false;
    for (size_t i = 0; i < series->count; i++) {
        const double x = axis_pixel(&on->x, x_of(series, i));
        const double y = axis_pixel(&on->y, y_of(series, i));
        if (isnan(x) || isnan(y)) {
            broken = true;
            continue;
        }
        if (column.count == 0 || fabs(x - column.x) >= 0.5) {
            if (column.count > 0) {
                draw_column(on->stream, &column, joined);
                joined = !broken;
            }
            column = (pixel_column){.x = x, .first = y, .low = y, .high = y};
        }
        broken = false;
        column.count++;
        column.low = fmin(column.low, y);
        column.high = fmax(column.high, y);
        column.last = y;
    }
    if (column.count > 0) {
        draw_column(on->stream, &column, joined);
    }
    fputs("'/>\n", on->stream);
}

static void draw_points(const canvas *on, const plot_series *series, const char *colour) {
    const double size = series->count <= 200 ? 6 : series->count <= 3000 ? 3 : 1.3;
    fprintf(on->stream, "<path stroke='%s' stroke-width='%.1f' d='", colour, size);
    bool *inked = allocate(WIDTH + 1, (HEIGHT + 1) * sizeof *inked);
    for (size_t i = 0; i < series->count; i++) {
        const double x = axis_pixel(&on->x, x_of(series, i));
        const double y = axis_pixel(&on->y, y_of(series, i));
        if (!isnan(x) && !isnan(y)) {
            bool *pixel = &inked[(size_t)x * (HEIGHT + 1) + (size_t)y];
            if (!*pixel) {
                fprintf(on->stream, "M%.1f %.1fh0", x, y);
            }
            *pixel = true;
        }
    }
    free(inked);
    fputs("'/>\n", on->stream);
}

// The least distance between neighbouring bars, in the units of x.
static double bar_spacing(const plot_series *series) {
    double spacing = INFINITY;
    for (size_t i = 1; i < series->count; i++) {
        spacing = fmin(spacing, fabs(x_of(series, i) - x_of(series, i - 1)));
    }
    return isfinite(spacing) ? spacing : 1;
}

// Draws the bars of series number `place` among `places` that stand side by side.
static void draw_bars(const canvas *on, const plot_series *series, const char *colour, size_t place,
                      size_t places) {
    const double width = 0.8 * bar_spacing(series) / (double)places;
    const double base = on->y.logarithmic ? on->y.from : axis_pixel(&on->y, 0);
    fprintf(on->stream, "<path fill='%s' d='", colour);
    for (size_t i = 0; i < series->count; i++) {
        const double start = x_of(series, i) + width * ((double)place - (double)places / 2);
        const double left = axis_pixel(&on->x, start);
        const double right = fmax(axis_pixel(&on->x, start + width), left + 1);
        const double top = axis_pixel(&on->y, y_of(series, i));
        if (!isnan(left) && !isnan(top)) {
            fprintf(on->stream, "M%.1f %.1fV%.1fH%.1fV%.1fz", left, base, top, right, base);
        }
    }
    fputs("'/>\n", on->stream);
}

static void draw_band(const canvas *on, const plot_series *series, const plot_band *band) {
    const size_t last = series->count - 1;
    const size_t stride = last / WIDTH + 1;
    const size_t points = last / stride + 1;
    fprintf(on->stream, "<path fill='%s' stroke='%s' opacity='0.18' stroke-width='%d' d='",
            COLOURS[1], COLOURS[1], points > 1 ? 0 : 8);
    char command = 'M';
    for (size_t k = 0; k < 2 * points; k++) {
        const size_t i = (k < points ? k : 2 * points - 1 - k) * stride;
        const double y =
            axis_pixel(&on->y, (k < points ? band->low : band->high)[i * band->stride]);
        if (!isnan(y)) {
            fprintf(on->stream, "%c%.1f %.1f", command, axis_pixel(&on->x, x_of(series, i)), y);
            command = 'L';
        }
    }
    fputs("'/>\n", on->stream);
}

static void fit_axes(canvas *on, const plot_panel *panel) {
    on->x = (axis){.logarithmic = panel->log_x,
                   .dates = panel->dates,
                   .clock_only = panel->clock_only,
                   .whole = true,
                   .from = LEFT,
                   .to = WIDTH - RIGHT};
    on->y = (axis){.logarithmic = panel->log_y, .from = HEIGHT - BOTTOM, .to = TOP};
    double margin = 0;
    for (const plot_series *each = panel->series; each < panel->series + MOST_PLOT_SERIES; each++) {
        const double reach = each->style == PLOT_BARS ? bar_spacing(each) / 2 : 0;
        for (size_t i = 0; i < each->count; i++) {
            axis_include(&on->x, x_of(each, i) - reach);
            axis_include(&on->x, x_of(each, i) + reach);
            axis_include(&on->y, y_of(each, i));
            on->x.whole = on->x.whole && x_of(each, i) == floor(x_of(each, i));
        }
        axis_include(&on->y, each->style == PLOT_BARS ? 0 : NAN);
        margin = each->style == PLOT_POINTS ? 0.02 : margin;
    }
    for (size_t k = 0; k < MOST_PLOT_BANDS && panel->bands[k].low; k++) {
        for (size_t i = 0; i < panel->series[1].count; i++) {
            axis_include(&on->y, panel->bands[k].low[i * panel->bands[k].stride]);
            axis_include(&on->y, panel->bands[k].high[i * panel->bands[k].stride]);
        }
    }
    axis_settle(&on->x, margin, 10);
    axis_settle(&on->y, 0.05, 6);
}

static void draw_x_tick(const canvas *on, double value, const char *label) {
    const double x = axis_pixel(&on->x, value);
    fprintf(on->stream, "<path stroke='#888' d='M%.1f %dv4'/>", x, HEIGHT - BOTTOM);
    draw_text(on->stream, x, HEIGHT - BOTTOM + 18, "text-anchor='middle'", label);
}

static void draw_frame(const canvas *on, const plot_panel *panel) {
    for (size_t i = 0; i < on->y.tick_count; i++) {
        const double y = axis_pixel(&on->y, on->y.ticks[i].value);
        fprintf(on->stream, "<path stroke='#e6e6e6' d='M%d %.1fH%d'/>", LEFT, y, WIDTH - RIGHT);
        draw_text(on->stream, LEFT - 7, y + 4, "text-anchor='end'", on->y.ticks[i].label);
    }
    const size_t names = panel->categories ? panel->series[0].count : 0;
    for (size_t i = 0; i < names; i += names / MOST_NAMED + 1) {
        draw_x_tick(on, (double)i, panel->categories[i]);
    }
    for (size_t i = 0; names == 0 && i < on->x.tick_count; i++) {
        draw_x_tick(on, on->x.ticks[i].value, on->x.ticks[i].label);
    }
    fprintf(on->stream, "<path fill='none' stroke='#888' d='M%d %dV%dH%d'/>\n", LEFT, TOP,
            HEIGHT - BOTTOM, WIDTH - RIGHT);
    draw_text(on->stream, LEFT, TOP - 14, "font-size='14' font-weight='bold'", panel->title);
    draw_text(on->stream, (LEFT + WIDTH - RIGHT) / 2.0, HEIGHT - 12, "text-anchor='middle'",
              panel->x_label);
    draw_text(on->stream, -(TOP + HEIGHT - BOTTOM) / 2.0, 18,
              "text-anchor='middle' transform='rotate(-90)'", panel->y_label);
}

// Runs leftwards from the top right corner.
static void draw_legend(FILE *stream, const plot_panel *panel) {
    double x = WIDTH - RIGHT;
    for (size_t i = MOST_PLOT_SERIES; i-- > 0;) {
        const plot_series *series = &panel->series[i];
        if (series->label && series->count > 0) {
            x -= 6.6 * (double)strlen(series->label);
            draw_text(stream, x, TOP - 14, "", series->label);
            fprintf(stream, "<path stroke='%s' stroke-width='4' d='M%.1f %dh-12'/>\n", COLOURS[i],
                    x - 7, TOP - 18);
            x -= 36;
        }
    }
}

// A line that another runs along is drawn wide and pale, so that both show where they agree.
static bool is_overlaid(const plot_series *line, const plot_series *next) {
    return next->count > 0 && next->style == PLOT_LINE &&
           x_of(next, 0) < x_of(line, line->count - 1);
}

static void draw_panel(FILE *stream, const plot_panel *panel) {
    canvas on = {.stream = stream};
    fit_axes(&on, panel);
    draw_frame(&on, panel);
    for (size_t k = 0; k < MOST_PLOT_BANDS && panel->bands[k].low; k++) {
        draw_band(&on, &panel->series[1], &panel->bands[k]);
    }
    size_t bar_series = 0;
    for (size_t i = 0; i < MOST_PLOT_SERIES; i++) {
        bar_series += panel->series[i].style == PLOT_BARS;
    }
    for (size_t i = 0, bars_drawn = 0; i < MOST_PLOT_SERIES; i++) {
        const plot_series *series = &panel->series[i];
        if (series->style == PLOT_BARS) {
            draw_bars(&on, series, COLOURS[i], bars_drawn++, bar_series);
        } else if (series->style == PLOT_POINTS) {
            draw_points(&on, series, COLOURS[i]);
        } else if (series->count > 0) {
            draw_line(&on, series, COLOURS[i], i == 0 && is_overlaid(series, series + 1));
        }
    }
    draw_legend(stream, panel);
}

void begin_svg(FILE *stream, size_t width, size_t height) {
    fprintf(
        stream,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' viewBox='0 0 %zu %zu' "
        "font-family='sans-serif' font-size='12' fill='#222' stroke-linecap='round' "
        "stroke-linejoin='round'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        width, height, width, height);
}

bool write_plot(const char *path, const plot_panel *panels, size_t count) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    begin_svg(file.stream, WIDTH, count * HEIGHT);
    for (size_t i = 0; i < count; i++) {
        fprintf(file.stream, "<g transform='translate(0 %zu)'>\n", i * HEIGHT);
        draw_panel(file.stream, &panels[i]);
        fputs("</g>\n", file.stream);
    }
    fputs("</svg>\n", file.stream);
    return output_close(&file);
}
