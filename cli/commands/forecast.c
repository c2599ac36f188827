#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/pictures.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

static const option options[] = {
    {.name = "steps",
     .type = OPTION_COUNT,
     .value = "K",
     .min = 1,
     .max = MOST_STEPS,
     .required = true,
     .help = "how many rows to forecast"},
    {0},
};

static bool forecast(const arguments *given, const job *work) {
    note_missing_inputs(&work->data);
    const size_t steps = option_count(given, "steps", 0);
    double *outputs = resize(NULL, steps, mere_model_about(work->model).outputs * sizeof *outputs);
    const bool ok =
        check(mere_task_forecast(work->model, &work->data.data, steps, terminal_progress(),
                                 outputs)) &&
        plot_forecast(option_text(given, "plot"), work->model, &work->data, outputs, steps) &&
        write_outputs(given, work->model, outputs, steps);
    free(outputs);
    return ok;
}

static bool run(const arguments *given) {
    job work;
    const target_need need = option_given(given, "plot") ? WITH_ANY_TARGETS : WITHOUT_TARGETS;
    const bool ok = job_open(given, need, &work) && forecast(given, &work);
    job_close(&work);
    return ok;
}

const command forecast_command = {
    .name = "forecast",
    .summary = "continue a table past its last row",
    .details = "Prints, as CSV, the K rows that follow the last row of DATA. A model whose inputs "
               "are its targets, with horizon 1, feeds on its own outputs and can go on for any K. "
               "Any other gives at most as many rows as its horizon.",
    .operands = {"MODEL", "DATA"},
    .options = {options, csv_option, matching_options, reading_options, plot_option,
                threads_option},
    .run = run,
};
