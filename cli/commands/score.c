#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/forecasts.h"
#include "shared/job.h"
#include "shared/pictures.h"
#include "shared/sequence_report.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/terminal.h"

static bool print_report(const arguments *given, const job *work, const mere_task_report *report,
                         const backtest *tried) {
    if (option_given(given, "json")) {
        json_t *object = json_object();
        json_put(object, "data", data_json(&work->data, horizon_of(work->model)));
        put_model(object, work->model);
        put_scores(object, report, &work->data);
        put_backtest(object, tried);
        return print_json(object);
    }
    print_data(&work->data, horizon_of(work->model));
    print_model(work->model);
    print_scores(work->model, report, &work->data);
    print_backtest(tried);
    return true;
}

static bool score_rows(const arguments *given, const job *work) {
    mere_task_report report;
    backtest tried = {0};
    const bool ok =
        check(mere_task_score(work->model, &work->data.data, terminal_progress(), &report)) &&
        run_backtest(given, work->model, &work->data, &tried) &&
        plot_predictions(option_text(given, "plot"), work->model, &work->data, NULL,
                         report.first_row) &&
        print_report(given, work, &report, &tried);
    mere_backtest_release(&tried.result);
    return ok;
}

static bool run(const arguments *given) {
    job work;
    const bool ok = job_open(given, WITH_TARGETS, &work) &&
                    (takes_sequences(work.model)
                         ? report_on_sequences(given, work.model, NULL, &work.sequences, NULL)
                         : score_rows(given, &work));
    job_close(&work);
    return ok;
}

const command score_command = {
    .name = "score",
    .summary = "measure a model's error on a table or on sequences",
    .details = "Scores the rows that were held out if DATA is what MODEL was fitted on, and "
               "otherwise all rows after the warm-up. NRMSE is RMSE over the standard deviation of "
               "the scored targets. A forecaster is also backtested. A classifier gets its "
               "accuracy and a confusion matrix.",
    .operands = {"MODEL", "DATA"},
    .options = {steps_option, level_option, matching_options, reading_options, plot_option,
                json_option, threads_option},
    .run = run,
};
