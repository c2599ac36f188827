// The record of what a model was fitted to do.
#include "model/model.h"

#include <string.h>

static const char *const label_types[] = {"unstated", "text", "integer", "real", "flag", NULL};

static const mere_option options[] = {
    {MERE_OPTION(task, input_names, MERE_TEXTS), .optional = true,
     .help = "the names of the input columns"},
    {MERE_OPTION(task, target_names, MERE_TEXTS), .optional = true,
     .help = "the names of the target columns"},
    {MERE_OPTION(task, classes, MERE_TEXTS), .optional = true,
     .help = "a classifier's labels, one for each output"},
    {MERE_OPTION(task, missing, MERE_TEXT), .optional = true,
     .help = "how the data's file marked a missing value"},
    {MERE_OPTION(task, horizon, MERE_COUNT), .help = "how many rows ahead the targets lie"},
    {MERE_OPTION(task, warmup, MERE_COUNT),
     .help = "the rows at the start of each series that were not fitted"},
    {MERE_OPTION(task, test_fraction, MERE_REAL), .min = 0, .max = 1,
     .help = "the share at the end of each series that was held out"},
    {MERE_OPTION(task, autoregressive, MERE_FLAG), .help = "the inputs are the targets"},
    {MERE_OPTION(task, checksum, MERE_TEXT), .optional = true, .help = "of the fitted data"},
    {MERE_OPTION(task, chosen, MERE_TEXT), .optional = true,
     .help = "the settings that were chosen from the data"},
    {MERE_OPTION(task, fitted_nrmse, MERE_REAL), .min = 0, .max = INFINITY,
     .help = "the error on the first rows that were fitted"},
    {MERE_OPTION(task, sequences, MERE_FLAG), .help = "it answers once for each whole sequence"},
    {MERE_OPTION(task, sharpness, MERE_REAL), .min = 0, .max = INFINITY,
     .help = "the factor on a classifier's outputs whose softmax gives probabilities"},
    {MERE_OPTION(task, validation, MERE_REAL), .min = 0, .max = INFINITY,
     .help = "the cross-validated accuracy on sequences, or their NRMSE"},
    {MERE_OPTION(task, steps, MERE_COUNT), .optional = true,
     .help = "the length that all the fitted sequences had"},
    {MERE_OPTION(task, label_type, MERE_CHOICE), .optional = true, .choices = label_types,
     .help = "what the labels were before they became text"},
    {MERE_OPTION(task, leads, MERE_COUNT), .optional = true,
     .help = "the steps that a forecaster was fitted for"},
    {MERE_OPTION(task, season, MERE_COUNT), .optional = true, .help = "its shortest, in rows"},
    {MERE_OPTION(task, known, MERE_COUNT), .optional = true,
     .help = "how many of the last inputs are known ahead"},
    {MERE_OPTION(task, id_names, MERE_TEXTS), .optional = true,
     .help = "the columns that told the series apart"},
    {MERE_OPTION(task, known_names, MERE_TEXTS), .optional = true,
     .help = "the columns that were known ahead"},
    {MERE_OPTION(task, time_name, MERE_TEXT), .optional = true,
     .help = "the column that was named as the time"},
    {MERE_OPTION(task, window, MERE_COUNT), .optional = true, .max = 1e9,
     .help = "the most steps in a window, for a classifier of streams"},
    {MERE_OPTION(task, hop, MERE_COUNT), .optional = true, .max = 1e9,
     .help = "the steps from one window to the next; if absent, windows follow the sound's level"},
    {MERE_OPTION(task, threshold, MERE_REAL), .optional = true, .min = 0, .max = 1,
     .help = "the least probability of an answer in a stream"},
    {0},
};

const mere_kind mere_task_kind = {
    MERE_KIND(task, MERE_FAMILY_OTHER, options),
    .help = "what a model was fitted to do",
};

double mere_sample_rate(const mere_model *model) {
    const mere_spec *first = mere_model_layer(model, 0).spec;
    return strcmp(first->kind->name, "bands") == 0
               ? ((const mere_bands_options *)first->options)->sample_rate
               : 0;
}

const mere_task_options *mere_model_task(const mere_model *model) {
    const mere_spec *task = ((const mere_network_options *)model->spec->options)->task;
    return task && task->kind == &mere_task_kind ? task->options : NULL;
}
