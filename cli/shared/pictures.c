#include "shared/pictures.h"

#include "output/plot.h"
#include "shared/job.h"
#include "support/memory.h"
#include "support/terminal.h"

enum { MOST_PANELS = 8, CLOSE_UP_ROWS = 250, SHORTEST_HISTORY = 100 };

// Rows of a row-major matrix, and the row of the data, from 0, that the first belongs to.
typedef struct {
    const char *label;
    const double *values;
    size_t rows, first_row;
} trace;

static trace part_of(trace whole, size_t width, size_t first_row, size_t most_rows) {
    const size_t skipped = smaller(first_row - smaller(first_row, whole.first_row), whole.rows);
    return (trace){whole.label, whole.values + skipped * width,
                   smaller(whole.rows - skipped, most_rows), whole.first_row + skipped};
}

static plot_panel panel_of(const trace traces[2], size_t width, size_t index, const char *title) {
    plot_panel panel = {.title = title, .x_label = "row"};
    for (size_t i = 0; i < 2; i++) {
        panel.series[i] = (plot_series){.label = traces[i].label,
                                        .count = traces[i].rows,
                                        .first_x = (double)traces[i].first_row + 1,
                                        .y = traces[i].rows > 0 ? traces[i].values + index : NULL,
                                        .y_stride = width};
    }
    return panel;
}

// One long series also gets a close-up of the second trace's start.
static bool plot_traces(const char *path, const char *const *names, size_t width,
                        const trace traces[2]) {
    plot_panel panels[MOST_PANELS];
    size_t count = 0;
    for (; count < smaller(width, MOST_PANELS); count++) {
        panels[count] = panel_of(traces, width, count, names[count]);
    }
    if (width > MOST_PANELS) {
        note("the plot shows the first %d of %zu columns", MOST_PANELS, width);
    }
    if (width == 1 && traces[1].rows / 2 > CLOSE_UP_ROWS) {
        const size_t first = traces[1].first_row;
        const trace parts[] = {part_of(traces[0], 1, first, CLOSE_UP_ROWS),
                               part_of(traces[1], 1, first, CLOSE_UP_ROWS)};
        panels[count++] = panel_of(parts, 1, 0, "Close-up");
    }
    return write_plot(path, panels, count);
}

static trace truth_of(const dataset *data, const char *label) {
    return (trace){label, target_values(data), data->targets.count > 0 ? data->series.rows : 0, 0};
}

static bool plot_outputs(const char *path, const mere_model *model, size_t first_row, trace truth,
                         trace outputs) {
    const size_t width = mere_model_about(model).outputs;
    const trace traces[] = {part_of(truth, width, first_row, SIZE_MAX),
                            part_of(outputs, width, first_row, SIZE_MAX)};
    const char **names = output_names(model);
    const bool ok = plot_traces(path, names, width, traces);
    free_names(names);
    return ok;
}

bool plot_predictions(const char *path, const mere_model *model, const dataset *data,
                      const double *outputs, size_t first_row) {
    if (!path) {
        return true;
    }
    double *computed = outputs ? NULL : predict_rows(model, data);
    const trace predictions = {"prediction", outputs ? outputs : computed, data->series.rows,
                               horizon_of(model)};
    const bool ok = predictions.values &&
                    plot_outputs(path, model, first_row, truth_of(data, "truth"), predictions);
    free(computed);
    return ok;
}

bool plot_forecast(const char *path, const mere_model *model, const dataset *data,
                   const double *forecast, size_t steps) {
    const size_t rows = data->series.rows;
    const size_t history = smaller(rows, larger(2 * steps, SHORTEST_HISTORY));
    return !path || plot_outputs(path, model, rows - history, truth_of(data, "data"),
                                 (trace){"forecast", forecast, steps, rows});
}

bool plot_columns(const char *path, const char *const *names, size_t width, const double *values,
                  size_t rows) {
    return !path || plot_traces(path, names, width, (trace[2]){{.values = values, .rows = rows}});
}
