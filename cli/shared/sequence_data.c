#include "shared/sequence_data.h"

#include "shared/long_table.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "table/sound.h"
#include "table/source.h"

#include <math.h>

// The first of the options that only a table can take, or NULL.
static const char *table_option(const arguments *given) {
    static const char *const names[] = {"target", "inputs", "horizon", "time",
                                        "steps",  "known",  "season"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (option_given(given, names[i])) {
            return names[i];
        }
    }
    return NULL;
}

bool holds_sequences(const arguments *given, const char *path) {
    span bytes;
    return option_given(given, "sequences") || option_given(given, "label") ||
           is_sound_path(path) ||
           (source_peek(path, &bytes) &&
            (is_ts(bytes) || (!table_option(given) && looks_like_ucr(bytes) != UCR_NO)));
}

static double *values_of(const sequence_set *set) {
    double *values = allocate(set->count, sizeof *values);
    for (size_t s = 0; s < set->count; s++) {
        if (!parse_number(span_of(set->labels[s]), &values[s])) {
            values[s] = NAN;
        }
    }
    return values;
}

static bool read_file(const char *path, const sequence_options *options, sequence_set *set) {
    source file;
    const bool ok = source_open(path, &file) && sequences_parse(file.bytes, options, set);
    source_close(&file);
    return ok;
}

static bool read_any(const char *path, const sequence_options *options, sequence_set *set) {
    if (options->fitted ? options->sample_rate > 0 : is_sound_path(path)) {
        return (!options->missing || misuse("--missing is not for sound")) &&
               read_sounds(path, options, set);
    }
    if (is_sound_path(path)) {
        return fail("folders and recordings are for a model of sound, and this is none");
    }
    return (options->sample_rate == 0 || misuse("--rate is for sound")) &&
           read_file(path, options, set);
}

bool read_sequences(const arguments *given, const char *path, const sequence_options *options,
                    bool labelled, sequence_data *read) {
    *read = (sequence_data){.name = source_name(path)};
    span bytes;
    const bool is_long =
        (options->fitted ? options->names != NULL : option_given(given, "label")) &&
        !is_sound_path(path) && !(source_peek(path, &bytes) && is_ts(bytes));
    if (is_long && (option_given(given, "target") || option_given(given, "horizon"))) {
        return misuse("--target and --horizon are not for sequences; --label names their column");
    }
    if (!is_long && table_option(given)) {
        return misuse("--%s is for tables, not for sequences", table_option(given));
    }
    sequence_options own = *options;
    own.missing = option_given(given, "missing") ? option_text(given, "missing") : own.missing;
    own.labelled = labelled;
    own.label_column = option_text(given, "label");
    const sequence_set *set = &read->set;
    if (!(is_long ? read_long_table(given, path, &own, &read->set)
                  : read_any(path, &own, &read->set))) {
        return fail_in(read->name);
    }
    read->data = (mere_data){.series = set->series,
                             .count = set->count,
                             .inputs = set->channels,
                             .ids = (const char *const *)set->ids,
                             .sample_rate = set->sample_rate};
    if (set->labels && set->regression) {
        read->data.values = values_of(set);
        read->data.targets = 1;
    } else {
        read->data.labels = (const char *const *)set->labels;
    }
    return true;
}

void sequence_data_free(sequence_data *read) {
    free((void *)read->data.values);
    sequences_free(&read->set);
}

sequence_options sequence_options_of(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return (sequence_options){.missing = task->missing,
                              .labels = task->classes ? LABELS_CLASSES : LABELS_VALUES,
                              .classes = task->classes,
                              .steps = task->window ? 0 : task->steps,
                              .names = task->input_names,
                              .channels = mere_model_about(model).inputs,
                              .sample_rate = mere_sample_rate(model),
                              .fitted = true};
}

const option sequences_option[] = {
    {.name = "sequences",
     .type = OPTION_CHOICE,
     .value = "classes|values",
     .help = "DATA holds a sequence on each line, after its class or a value to estimate (default: "
             "found from the file)"},
    {.name = "label",
     .type = OPTION_TEXT,
     .value = "COLUMN",
     .help = "DATA is a long table of sequences, with a row for each step and their labels in this "
             "column"},
    {.name = "rate",
     .type = OPTION_COUNT,
     .value = "HZ",
     .min = 100,
     .max = 1e6,
     .help = "the sample rate for a model of sound (default: the recordings' lowest, up to 16000)"},
    {0},
};

// The test file is read first, so that a fault in it shows before the long work.
bool read_sequences_to_fit(const arguments *given, const char *test_path, sequence_data *training,
                           sequence_data *test) {
    const char *kind = option_text(given, "sequences");
    sequence_options reading = {.labels = !kind                         ? LABELS_AS_STATED
                                          : strcmp(kind, "values") == 0 ? LABELS_VALUES
                                                                        : LABELS_CLASSES};
    reading.sample_rate = (double)option_count(given, "rate", 0);
    span bytes;
    if (!kind && !option_given(given, "label") && !is_sound_path(given->operands[0]) &&
        source_peek(given->operands[0], &bytes) && !is_ts(bytes) &&
        looks_like_ucr(bytes) == UCR_PERHAPS) {
        return misuse("%s could be a table or, as its first column repeats, labelled sequences; "
                      "give --sequences classes, or name the columns to forecast with --target",
                      source_name(given->operands[0]));
    }
    if (!read_sequences(given, given->operands[0], &reading, true, training)) {
        return false;
    }
    reading.labels = training->set.regression ? LABELS_VALUES : LABELS_CLASSES;
    reading.steps = training->data.series[0].rows;
    reading.sample_rate = training->data.sample_rate;
    reading.names = (const char *const *)training->set.names;
    reading.channels = training->set.channels;
    reading.fitted = true;
    for (size_t s = 1; s < training->data.count; s++) {
        reading.steps = training->data.series[s].rows == reading.steps ? reading.steps : 0;
    }
    return !test_path ||
           (read_sequences(given, test_path, &reading, true, test) &&
            (test->data.inputs == training->data.inputs ||
             fail("%s has %zu channel%s, but %s has %zu", test->name, test->data.inputs,
                  plural(test->data.inputs), training->name, training->data.inputs)));
}
