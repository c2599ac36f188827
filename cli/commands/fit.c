#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/fitting.h"
#include "shared/job.h"
#include "shared/sequence_report.h"
#include "support/failure.h"

static const option options[] = {
    {.name = "sequences",
     .type = OPTION_CHOICE,
     .value = "classes|values",
     .help = "DATA holds a sequence on each line, after its class or a value to estimate (default: "
             "found from the file)"},
    {0},
};

// The test file is read first, so that a fault in it shows before the long work.
static bool read_both(const arguments *given, const char *test_path, sequence_data *training,
                      sequence_data *test) {
    const char *kind = option_text(given, "sequences");
    sequence_options reading = {.labels = !kind                         ? LABELS_AS_STATED
                                          : strcmp(kind, "values") == 0 ? LABELS_VALUES
                                                                        : LABELS_CLASSES};
    if (!read_sequences(given, given->operands[0], &reading, true, training)) {
        return false;
    }
    reading.labels = training->set.regression ? LABELS_VALUES : LABELS_CLASSES;
    return !test_path ||
           (read_sequences(given, test_path, &reading, true, test) &&
            (test->data.channels == training->data.channels ||
             fail("%s has %zu channel%s, but %s has %zu", test->name, test->data.channels,
                  plural(test->data.channels), training->name, training->data.channels)));
}

static bool fit_sequences(const arguments *given) {
    fitting work;
    const char *test_path = NULL;
    sequence_data training = {0};
    sequence_data test = {0};
    mere_model *model = NULL;
    bool ok =
        fitting_settings(given, &work, &test_path) && read_both(given, test_path, &training, &test);
    const mere_sequences_settings settings = {.test_fraction = work.settings.test_fraction,
                                              .description = work.description,
                                              .neurons = work.settings.neurons,
                                              .seed = work.settings.seed,
                                              .has_seed = work.settings.has_seed,
                                              .missing = work.settings.missing,
                                              .progress = work.settings.progress};
    ok = ok && check(mere_sequences_fit(&training.data, &settings, &model)) &&
         save_model(given, model) &&
         report_on_sequences(given, model, &training, test_path ? &test : &training);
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

static bool run(const arguments *given) {
    return holds_sequences(given, given->operands[0]) ? fit_sequences(given) : fit_rows(given);
}

const command fit_command = {
    .name = "fit",
    .summary = "train a model on a table or on sequences, and score it",
    .details = "Trains on the early rows of DATA and scores on the rest, beside two baselines. "
               "Without --model it chooses the settings itself, from the training rows alone. DATA "
               "is a table of text, a .npy file, or - for standard input. A UEA .ts or UCR .tsv "
               "file of labelled sequences gives a classifier.",
    .operands = {"DATA"},
    .options = {fitting_options, options, reading_options, plot_option, json_option,
                threads_option},
    .run = run,
};
