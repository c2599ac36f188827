#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/pictures.h"

#include <stdlib.h>

static bool predict(const arguments *given, const job *work) {
    note_missing_inputs(&work->data);
    double *outputs = predict_rows(work->model, &work->data);
    const bool ok =
        outputs &&
        plot_predictions(option_text(given, "plot"), work->model, &work->data, outputs, 0) &&
        write_outputs(given, work->model, outputs, work->data.series.rows);
    free(outputs);
    return ok;
}

static bool run(const arguments *given) {
    job work;
    const target_need need = option_given(given, "plot") ? WITH_ANY_TARGETS : WITHOUT_TARGETS;
    const bool ok = job_open(given, need, &work) && predict(given, &work);
    job_close(&work);
    return ok;
}

const command predict_command = {
    .name = "predict",
    .summary = "print a model's output for each row of a table",
    .details = "Runs MODEL over DATA from rest, and prints CSV with a row for each row of DATA, in "
               "time order. Row t estimates the target of row t + H, where H is the model's "
               "horizon. Columns are found by name, in any order.",
    .operands = {"MODEL", "DATA"},
    .options = {csv_option, matching_options, reading_options, plot_option, threads_option},
    .run = run,
};
