// Export: a model as one .c and one .h in C99, with constant weights, no heap and only libm.
#ifndef MERE_EXPORT_H
#define MERE_EXPORT_H

#include "task.h"

typedef struct {
    mere_precision precision;
    bool has_precision;  // otherwise the code has the model's own

    // Data with targets, as mere_task_score takes it, on which to measure single precision and, if
    // it loses accuracy, to refit the readout of the exported copy, but for a model of whole
    // sequences. May be NULL.
    const mere_data *check;
    size_t warmup;  // rows of each series that are not scored, for a model without a task
    const mere_progress *progress;
    const char *missing;  // the mark of a missing input, in place of the task's; may be NULL
    bool force;           // write the code even if it is worse than the model
} mere_export_options;

typedef struct {
    char name[64];  // that the code's identifiers begin with
    mere_precision precision;
    size_t constant_bytes, state_bytes;

    // The root mean square of what rounding adds to the outputs, over their standard deviation. It
    // is measured on the check data, or else estimated on generated inputs; 0 in double precision.
    double rounding;
    mere_score original, exported;  // on the check data; `rows` is 0 without any
    double firing_rate;             // of a spiking model on that data; otherwise NaN
    bool refitted;
    bool worse;         // the code's error is over 5% above the model's, or without data may be
    char summary[320];  // all that in words
} mere_export_report;

// Writes NAME.c, which `path` names, and NAME.h beside it: both or neither. It replaces only an
// earlier export. Code that is worse than the model fails with MERE_EWORSE, or with MERE_ENUMERIC
// if there is no check data on which to repair it. `options` and `report` may be NULL.
MERE_API mere_status mere_export(const mere_model *model, const char *path,
                                 const mere_export_options *options, mere_export_report *report);

#endif
