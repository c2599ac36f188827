#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/fitting.h"
#include "support/failure.h"

static bool run(const arguments *given) {
    fitting work;
    mere_model *model = NULL;
    mere_task_report report;
    bool ok = fitting_open(given, &work) &&
              check(mere_task_fit(&work.data.data, &work.settings, &model, &report)) &&
              save_fitted(given, &work, model, &report);
    if (ok && option_given(given, "json")) {
        ok = print_json(fitted_json(&work, model, &report));
    } else if (ok) {
        print_fitted(&work, model, &report);
    }
    mere_model_free(model);
    fitting_close(&work);
    return ok;
}

const command fit_command = {
    .name = "fit",
    .summary = "train a model on a table, and score it",
    .details = "Trains on the early rows of DATA and scores on the rest, beside two baselines. "
               "Without --model it chooses the settings itself, from the training rows alone. DATA "
               "is a table of text, a .npy file, or - for standard input.",
    .operands = {"DATA"},
    .options = {fitting_options, reading_options, plot_option, json_option, threads_option},
    .run = run,
};
