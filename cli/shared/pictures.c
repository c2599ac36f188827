#include "shared/pictures.h"

#include "output/plot.h"
#include "output/space_time.h"
#include "shared/job.h"
#include "support/memory.h"
#include "support/terminal.h"

enum { MOST_PANELS = 8, CLOSE_UP_ROWS = 250, SHORTEST_HISTORY = 100, TRACES = 2 };

// Rows of a row-major matrix, and the row of the series, from 0, that the first belongs to.
typedef struct {
    const char *label;
    const double *values;
    size_t rows, first_row;
} trace;

typedef struct {
    const dataset *data;
    const char *const *names;
    size_t width;
    plot_panel panels[MOST_PANELS];
    size_t count;
    void *owned[MOST_PANELS * (TRACES + 1)];  // titles and times
    size_t owned_count;
} picture;

static trace part_of(trace whole, size_t width, size_t first_row, size_t most_rows) {
    const size_t skipped = smaller(first_row - smaller(first_row, whole.first_row), whole.rows);
    return (trace){whole.label, whole.values + skipped * width,
                   smaller(whole.rows - skipped, most_rows), whole.first_row + skipped};
}

static void *own(picture *drawn, void *memory) {
    return drawn->owned[drawn->owned_count++] = memory;
}

// NULL if the table has no times.
static const double *times_of(picture *drawn, size_t series, const trace *line) {
    const mere_arranged *arranged = drawn->data->arranged;
    if (arranged->time.count == 0) {
        return NULL;
    }
    double *times = own(drawn, allocate(line->rows, sizeof *times));
    for (size_t i = 0; i < line->rows; i++) {
        times[i] = mere_arranged_time(arranged, series, line->first_row + i).time;
    }
    return times;
}

// Takes over the title.
static void add_panel(picture *drawn, size_t series, const trace traces[TRACES], size_t column,
                      char *title) {
    const mere_time_spelling *time = &drawn->data->arranged->time;
    plot_panel *panel = &drawn->panels[drawn->count++];
    *panel = (plot_panel){.title = own(drawn, title),
                          .x_label = time->count == 0 ? "row"
                                     : time->dated
                                         ? NULL
                                         : drawn->data->table.cells.columns[time->columns[0]].name,
                          .dates = time->dated,
                          .clock_only = time->form.clock_only};
    for (size_t i = 0; i < TRACES; i++) {
        panel->series[i] = (plot_series){.label = traces[i].label,
                                         .count = traces[i].rows,
                                         .x = times_of(drawn, series, &traces[i]),
                                         .first_x = (double)traces[i].first_row + 1,
                                         .y = traces[i].rows > 0 ? traces[i].values + column : NULL,
                                         .y_stride = drawn->width};
    }
}

// One long series also gets a close-up of the second trace's start.
static void add_series(picture *drawn, size_t series, const trace traces[TRACES]) {
    const mere_data *data = &drawn->data->data;
    for (size_t i = 0; i < drawn->width && drawn->count < MOST_PANELS; i++) {
        add_panel(drawn, series, traces, i,
                  data->ids ? format_text("%s of %s", drawn->names[i], data->ids[series])
                            : format_text("%s", drawn->names[i]));
    }
    if (data->count == 1 && drawn->width == 1 && traces[1].rows / 2 > CLOSE_UP_ROWS) {
        const size_t first = traces[1].first_row;
        const trace parts[] = {part_of(traces[0], 1, first, CLOSE_UP_ROWS),
                               part_of(traces[1], 1, first, CLOSE_UP_ROWS)};
        add_panel(drawn, series, parts, 0, format_text("Close-up"));
    }
}

static bool finish(const char *path, picture *drawn, size_t series) {
    if (series * drawn->width > MOST_PANELS) {
        note("the plot shows the first %d of %zu %s", MOST_PANELS, series * drawn->width,
             series > 1 ? "series" : "columns");
    }
    const bool ok = write_plot(path, drawn->panels, drawn->count);
    for (size_t i = 0; i < drawn->owned_count; i++) {
        free(drawn->owned[i]);
    }
    return ok;
}

static trace truth_of(const picture *drawn, size_t series, const char *label, size_t first_row) {
    const mere_series *rows = &drawn->data->data.series[series];
    const trace whole = {label, target_values(rows), drawn->data->targets.count ? rows->rows : 0,
                         0};
    return part_of(whole, drawn->width, first_row, SIZE_MAX);
}

bool plot_predictions(const char *path, const mere_model *model, const dataset *data,
                      const double *outputs, size_t first_row) {
    double *computed = path && !outputs ? predict_rows(model, data) : NULL;
    outputs = outputs ? outputs : computed;
    if (!path || !outputs) {
        return !path;
    }
    const char **names = output_names(model);
    picture drawn = {data, names, .width = mere_model_about(model).outputs};
    for (size_t s = 0; s < data->data.count; s++) {
        const size_t rows = data->data.series[s].rows;
        const size_t first = first_row * rows / data->series.rows;
        const trace made = {"prediction", outputs, rows, horizon_of(model)};
        add_series(&drawn, s,
                   (trace[]){truth_of(&drawn, s, "truth", first),
                             part_of(made, drawn.width, first, SIZE_MAX)});
        outputs += rows * drawn.width;
    }
    const bool ok = finish(path, &drawn, data->data.count);
    free_names(names);
    free(computed);
    return ok;
}

// `first` counts the values before those of a panel.
static void add_bands(plot_panel *panel, const mere_forecasts *made, size_t first, size_t width,
                      size_t levels) {
    for (size_t k = 0; k < smaller(levels, MOST_PLOT_BANDS); k++) {
        panel->bands[k] = (plot_band){made->lower + first * levels + k,
                                      made->upper + first * levels + k, width * levels};
    }
}

static char *forecast_label(const double *levels, size_t count) {
    char *label = format_text("forecast");
    for (size_t k = 0; k < smaller(count, MOST_PLOT_BANDS); k++) {
        char *longer = format_text("%s%s %g%%", label, k ? "," : " with intervals of", levels[k]);
        free(label);
        label = longer;
    }
    return label;
}

static bool is_field(const mere_model *model) {
    return strcmp(mere_spec_kind(mere_model_layer(model, 0).spec)->name, "field") == 0;
}

static bool plot_field(const char *path, const picture *drawn, const double *forecast,
                       size_t steps) {
    const size_t s = drawn->data->arranged->latest_series[0];
    const size_t rows = drawn->data->data.series[s].rows;
    const trace past = truth_of(drawn, s, NULL, rows - smaller(rows, steps));
    return write_space_time(path, &(space_time){drawn->width, rows - past.rows, past.values,
                                                forecast, past.rows, steps});
}

bool plot_forecast(const char *path, const mere_model *model, const dataset *data,
                   const mere_forecasts *made, const double *levels, size_t level_count) {
    if (!path) {
        return true;
    }
    const mere_arranged *arranged = data->arranged;
    if (is_field(model) && arranged->latest.count == 1) {
        return plot_field(path, &(picture){data, .width = mere_model_about(model).outputs},
                          made->values, made->steps);
    }
    const char **names = output_names(model);
    picture drawn = {data, names, .width = mere_model_about(model).outputs};
    const size_t steps = made->steps;
    char *label = forecast_label(levels, level_count);
    for (size_t k = 0; k < arranged->latest.count; k++) {
        const size_t first = k * steps * drawn.width;
        const size_t before = drawn.count;
        const size_t s = arranged->latest_series[k];
        const size_t rows = data->data.series[s].rows;
        const size_t history = smaller(rows, larger(2 * steps, SHORTEST_HISTORY));
        add_series(&drawn, s,
                   (trace[]){truth_of(&drawn, s, "data", rows - history),
                             {label, made->values + first, steps, rows}});
        for (size_t i = 0; i < drawn.width && before + i < drawn.count; i++) {
            add_bands(&drawn.panels[before + i], made, first + i, drawn.width, level_count);
        }
    }
    const bool ok = finish(path, &drawn, arranged->latest.count);
    free(label);
    free_names(names);
    return ok;
}

bool plot_columns(const char *path, const dataset *data) {
    picture drawn = {data, data->inputs.names, .width = data->inputs.count};
    for (size_t s = 0; path && s < data->data.count; s++) {
        const mere_series *each = &data->data.series[s];
        add_series(&drawn, s, (trace[TRACES]){{.values = each->inputs, .rows = each->rows}});
    }
    return !path || finish(path, &drawn, data->data.count);
}

bool plot_matrix(const char *path, const char *const *names, size_t width, const double *values,
                 size_t rows) {
    const dataset plain = {.inputs = {width, .names = (const char **)names},
                           .arranged = &(mere_arranged){0},
                           .data = {&(mere_series){rows, .inputs = values}, .count = 1}};
    return plot_columns(path, &plain);
}
