#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/fitting.h"
#include "shared/forecasts.h"
#include "shared/job.h"
#include "shared/sequence_report.h"
#include "support/failure.h"

static bool fit_sequences(const arguments *given) {
    fitting work;
    const char *test_path = NULL;
    sequence_data training = {0};
    sequence_data test = {0};
    mere_model *model = NULL;
    bool ok = fitting_settings(given, &work, &test_path) &&
              read_sequences_to_fit(given, test_path, &training, &test);
    work.settings.input_names = (const char *const *)training.set.names;
    ok = ok && check(mere_task_fit(&training.data, &work.settings, &model, NULL)) &&
         save_model(given, model) &&
         report_on_sequences(given, model, &training, test_path ? &test : &training, NULL);
    mere_model_free(model);
    sequence_data_free(&training);
    sequence_data_free(&test);
    fitting_close(&work);
    return ok;
}

static bool fit_rows(const arguments *given) {
    fitting work;
    mere_model *model = NULL;
    mere_task_report report;
    backtest tried = {0};
    bool ok = fitting_open(given, &work) &&
              check(mere_task_fit(&work.data.data, &work.settings, &model, &report)) &&
              run_backtest(given, model, scored_data(&work), &tried) &&
              save_fitted(given, &work, model, &report);
    if (ok && option_given(given, "json")) {
        json_t *object = fitted_json(&work, model, &report);
        put_backtest(object, &tried);
        ok = print_json(object);
    } else if (ok) {
        print_fitted(&work, model, &report);
        print_backtest(&tried);
    }
    mere_backtest_release(&tried.result);
    mere_model_free(model);
    fitting_close(&work);
    return ok;
}

static bool run(const arguments *given) {
    return holds_sequences(given, given->operands[0]) ? fit_sequences(given) : fit_rows(given);
}

const command fit_command = {
    .name = "fit",
    .summary = "train a model on a table or on sequences, and score it",
    .details = "Trains on the early rows of DATA and scores on the rest, beside two baselines. A "
               "forecaster is also backtested for --steps, beside seasonal naive. "
               "Without --model it chooses the settings itself, from the training rows alone. DATA "
               "is a table of text, a .npy file, or - for standard input. A UEA .ts or UCR .tsv "
               "file of labelled sequences gives a classifier.",
    .operands = {"DATA"},
    .options = {fitting_options, steps_option, level_option, forecasting_options, model_option,
                sequences_option, reading_options, plot_option, json_option, threads_option},
    .run = run,
};
