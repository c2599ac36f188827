#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/fitting.h"
#include "shared/forecasts.h"
#include "shared/job.h"
#include "shared/pictures.h"
#include "shared/results.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

static const option options[] = {
    {.name = "target",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "the columns to forecast (default: the model's, or the numeric ones that tell "
             "neither the time nor the series)"},
    {.name = "inputs",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "other columns that may help, and are known only up to now; with MODEL, all those to "
             "feed, in its order"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "seeds the random weights (default: 0)"},
    {0},
};

// The targets, and then each one's bounds at each level.
static const char **column_names(const mere_model *model, const levels *asked) {
    const char **names = output_names(model);
    const size_t targets = count_names(names);
    names = resize(names, targets * (1 + 2 * asked->count) + 1, sizeof *names);
    const char **next = names + targets;
    for (size_t t = 0; t < targets; t++) {
        for (size_t k = 0; k < asked->count; k++) {
            *next++ = format_text("%s-lo-%g", names[t], asked->values[k]);
            *next++ = format_text("%s-hi-%g", names[t], asked->values[k]);
        }
    }
    *next = NULL;
    return names;
}

static double *with_bounds(const mere_forecasts *made, size_t rows, size_t targets, size_t count) {
    const size_t bounds = targets * count;
    double *cells = resize(NULL, rows, (targets + 2 * bounds) * sizeof *cells);
    double *next = cells;
    for (size_t row = 0; row < rows; row++) {
        memcpy(next, made->values + row * targets, targets * sizeof *next);
        next += targets;
        for (size_t k = row * bounds; k < (row + 1) * bounds; k++) {
            *next++ = made->lower[k];
            *next++ = made->upper[k];
        }
    }
    return cells;
}

static bool write_forecasts(const char *path, const mere_model *model, const dataset *data,
                            const mere_forecasts *made, const levels *asked) {
    const char **names = column_names(model, asked);
    double *cells = asked->count == 0
                        ? NULL
                        : with_bounds(made, data->arranged->latest.count * made->steps,
                                      mere_model_about(model).outputs, asked->count);
    const bool ok = write_following(path, data, names, cells ? cells : made->values, made->steps);
    free(cells);
    free_names(names);
    return ok;
}

static bool forecast(const arguments *given, const mere_model *model, const dataset *data,
                     const levels *asked) {
    const mere_arranged *arranged = data->arranged;
    const mere_forecast_options wanted = {option_count(given, "steps", arranged->planned),
                                          asked->values, asked->count, terminal_progress()};
    mere_forecasts made;
    const bool ok = check(mere_forecast_series(model, &arranged->latest, &wanted, &made)) &&
                    note_glitches(data, arranged->latest_series, &made.glitches) &&
                    plot_forecast(option_text(given, "plot"), model, data, &made, asked->values,
                                  asked->count) &&
                    write_forecasts(option_text(given, "output"), model, data, &made, asked);
    mere_forecasts_release(&made);
    return ok;
}

static bool fit_and_forecast(const arguments *given, const levels *asked) {
    fitting work;
    mere_model *model = NULL;
    bool ok = fitting_open(given, &work);
    work.settings.test_fraction = 0;
    ok = ok && check(mere_task_fit(&work.data.data, &work.settings, &model, NULL)) &&
         forecast(given, model, &work.data, asked);
    mere_model_free(model);
    fitting_close(&work);
    return ok;
}

static bool forecast_by_model(const arguments *given, const levels *asked) {
    static const char *const settled[] = {"known", "season", "seed"};
    for (size_t i = 0; i < LENGTH(settled); i++) {
        if (option_given(given, settled[i])) {
            return misuse("--%s was settled when the model was fitted", settled[i]);
        }
    }
    job work;
    bool ok = job_open(given, WITH_ANY_TARGETS, &work);
    if (work.model && takes_sequences(work.model)) {
        ok = fail("a model of whole sequences cannot forecast; use mere predict");
    }
    ok = ok && forecast(given, work.model, &work.data, asked);
    job_close(&work);
    return ok;
}

static bool run(const arguments *given) {
    levels asked;
    return read_levels(given, NULL, &asked) &&
           (given->operands[1] ? forecast_by_model : fit_and_forecast)(given, &asked);
}

const command forecast_command = {
    .name = "forecast",
    .summary = "continue each series of a table past its last row",
    .details = "Prints, as CSV, the K rows that follow each series of DATA, after their ids and "
               "times. Without MODEL it first fits a forecaster to all the rows. If some inputs "
               "are known ahead, their future is the rows after the last target. A model with a "
               "horizon above 1 gives at most that many rows.",
    .operands = {"[MODEL]", "DATA"},
    .options = {steps_option, level_option, forecasting_options, options, csv_option,
                reading_options, plot_option, threads_option},
    .run = run,
};
