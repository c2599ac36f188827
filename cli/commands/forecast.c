#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/pictures.h"
#include "shared/results.h"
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
    if (takes_sequences(work->model)) {
        return fail("a model of whole sequences cannot forecast; use mere predict");
    }
    note_missing_inputs(&work->data);
    const size_t steps = option_count(given, "steps", 0);
    const mere_data *latest = &work->data.arranged->latest;
    const size_t size = steps * mere_model_about(work->model).outputs;
    double *outputs = resize(NULL, latest->count, size * sizeof *outputs);
    bool ok = true;
    for (size_t k = 0; ok && k < latest->count; k++) {
        const mere_data one = {&latest->series[k], 1, latest->inputs, .targets = latest->targets};
        ok = check(
            mere_task_forecast(work->model, &one, steps, terminal_progress(), outputs + k * size));
    }
    const char **names = output_names(work->model);
    ok = ok &&
         plot_forecast(option_text(given, "plot"), work->model, &work->data, outputs, steps) &&
         write_following(option_text(given, "output"), &work->data, names, outputs, steps);
    free_names(names);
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
