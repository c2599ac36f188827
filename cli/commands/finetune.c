#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/job_report.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

static const char *const optimisers[] = {
    [MERE_LEVENBERG_MARQUARDT] = "lm", [MERE_LBFGS] = "lbfgs", [MERE_ADAM] = "adam"};

static const option options[] = {
    {.name = "steps",
     .type = OPTION_COUNT,
     .value = "K",
     .min = 1,
     .help = "minimise the error of closed-loop forecasts of K steps (default: single steps)"},
    {.name = "epochs",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .help = "the most passes over the training rows (default: chosen)"},
    {.name = "optimiser",
     .type = OPTION_CHOICE,
     .value = "lm|lbfgs|adam",
     .help = "lm is Levenberg-Marquardt (default: chosen by the loss and the number of weights)"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "seeds the mini-batches (default: 0)"},
    {0},
};

static json_t *entry_json(const mere_finetune_entry *entry, const mere_finetune_report *report,
                          const job *work) {
    json_t *object = json_object();
    json_put(object, "validation", json_number(entry->validation));
    json_put(object, "test", job_test_json(work, &entry->test, report->scored, report->first_row));
    return object;
}

static bool print_as_json(const mere_finetune_report *report, const job *work) {
    static const char *const losses[] = {[MERE_SQUARED_ERROR] = "squared_error",
                                         [MERE_CLOSED_LOOP_ERROR] = "closed_loop",
                                         [MERE_CROSS_ENTROPY] = "cross_entropy"};
    json_t *object = entry_json(&report->after, report, work);
    json_put(object, "original", entry_json(&report->before, report, work));
    json_put(object, "loss", json_string(losses[report->loss]));
    json_put(object, "optimiser", json_string(optimisers[report->optimiser]));
    json_put(object, "weights", json_count(report->weights));
    json_put(object, "epochs", json_count(report->epochs));
    json_put(object, "improved", json_boolean(report->improved));
    json_put(object, "worse", json_boolean(report->worse));
    json_put(object, "summary", json_string(report->summary));
    json_put(object, "data", job_data_json(work));
    return print_json(object);
}

static void print_entry(const char *label, const mere_finetune_entry *entry) {
    print_field(
        label, "%-#11.4g %s", entry->validation,
        figure_of(isnan(entry->test.accuracy) ? entry->test.nrmse : entry->test.accuracy).text);
}

static bool print_report(const arguments *given, const mere_finetune_report *report,
                         const job *work) {
    static const char *const methods[] = {[MERE_LEVENBERG_MARQUARDT] = "Levenberg-Marquardt",
                                          [MERE_LBFGS] = "L-BFGS",
                                          [MERE_ADAM] = "Adam"};
    clear_progress();
    if (option_given(given, "json")) {
        if (report->worse || !report->improved) {
            note("%s", report->summary);
        }
        return print_as_json(report, work);
    }
    print_job(work, report->scored, report->first_row, report->before.test.rows);
    if (report->scored == MERE_SCORED_OTHER) {
        print_field("", "these rows shaped the model too: expect worse on new data");
    }
    if (report->epochs > 0) {
        print_field("method", "%s on %zu weights, %zu epochs", methods[report->optimiser],
                    report->weights, report->epochs);
    }
    putchar('\n');
    print_field("", "%-11s %s", "validation",
                report->loss == MERE_CROSS_ENTROPY       ? "test accuracy"
                : report->loss == MERE_CLOSED_LOOP_ERROR ? "test NRMSE of forecasts"
                                                         : "test NRMSE");
    print_entry("original", &report->before);
    if (report->improved) {
        print_entry("fine-tuned", &report->after);
    }
    putchar('\n');
    print_wrapped(report->summary, 0);
    return true;
}

static bool run(const arguments *given) {
    mere_finetune_options wanted = {MERE_FINETUNE_DEFAULTS, .progress = terminal_progress()};
    wanted.steps = option_count(given, "steps", 1);
    wanted.epochs = option_count(given, "epochs", 0);
    const char *optimiser = option_text(given, "optimiser");
    for (mere_optimiser o = MERE_LEVENBERG_MARQUARDT; optimiser && o <= MERE_ADAM; o++) {
        wanted.optimiser = strcmp(optimiser, optimisers[o]) == 0 ? o : wanted.optimiser;
    }
    wanted.seed = option_count(given, "seed", 0);
    wanted.force = option_given(given, "force");
    job work;
    mere_finetune_report report;
    const bool ok = job_open(given, WITH_TARGETS, &work) &&
                    check(mere_task_finetune(work.model, job_data(&work), &wanted, &report)) &&
                    save_model(given, work.model) && print_report(given, &report, &work);
    job_close(&work);
    return ok;
}

const command finetune_command = {
    .name = "finetune",
    .summary = "fit the neurons' own weights to the task",
    .details =
        "Trains the weights and leaks of the neurons by backpropagation through time, on the "
        "squared "
        "error or a classifier's cross-entropy. It chooses on the last fifth of the training rows, "
        "and only scores the test rows. Without a gain beyond chance the model stays as it is. A "
        "result "
        "that is worse on the test rows is a failure, and is not saved without --force.",
    .operands = {"MODEL", "DATA"},
    .options = {options, model_option, force_option, matching_options, reading_options, json_option,
                threads_option},
    .run = run,
};
