#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/pictures.h"
#include "shared/results.h"
#include "shared/sequence_answers.h"
#include "support/failure.h"

#include <stdlib.h>

static const option options[] = {
    {.name = "probabilities",
     .type = OPTION_FLAG,
     .help = "for a classifier, add a column for each class"},
    {0},
};

static bool predict(const arguments *given, const job *work) {
    const mere_task_options *task = mere_model_task(work->model);
    if (option_given(given, "probabilities") && !(task && task->classes)) {
        return misuse("--probabilities needs a classifier");
    }
    if (takes_sequences(work->model)) {
        return predict_sequences(given, work->model, &work->sequences);
    }
    note_missing_inputs(&work->data);
    double *outputs = predict_rows(work->model, &work->data);
    const char **names = output_names(work->model);
    const bool ok =
        outputs &&
        plot_predictions(option_text(given, "plot"), work->model, &work->data, outputs, 0) &&
        write_rows(option_text(given, "output"), &work->data, names, outputs,
                   horizon_of(work->model), false);
    free_names(names);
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
    .summary = "print a model's output for each row, or for each sequence",
    .details = "Runs MODEL over DATA from rest, and prints CSV with a row for each row of DATA, in "
               "time order. Row t estimates the target of row t + H, where H is the model's "
               "horizon, and starts with the id and the time of that target. Columns are found by "
               "name, in any order. A model of whole sequences "
               "prints a label or an estimate for each.",
    .operands = {"MODEL", "DATA"},
    .options = {options, csv_option, matching_options, reading_options, plot_option,
                threads_option},
    .run = run,
};
