// Export: a model as one .c and one .h in C99, with constant weights, no heap and only libm.
#ifndef MERE_EXPORT_H
#define MERE_EXPORT_H

#include "task.h"

typedef struct {
    mere_precision precision;
    bool has_precision;  // otherwise the code has the model's own

    // Data with targets, as mere_task_score takes it, on which to measure the code, and to refit
    // the readout of the exported copy to its rounding. Integers need it, since their ranges come
    // from it; otherwise it may be NULL.
    const mere_data *check;
    size_t warmup;  // rows of each series that are not scored, for a model without a task
    const mere_progress *progress;
    const char *missing;  // the mark of a missing input, in place of the task's; may be NULL
    bool force;           // write the code even if it is worse than the model
    bool arduino;         // write a library folder, whose name is the path without its ".c"
} mere_export_options;

// What exported code takes. Machine code and stack frames are upper bounds for gcc -Os on a
// Cortex-M, or for an Arduino library on an AVR. They leave out libm and software floating point.
typedef struct {
    size_t flash_bytes;  // constants and machine code
    size_t ram_bytes;    // state and stack
    size_t constant_bytes, state_bytes, stack_bytes;
    size_t weight_bytes;   // the constants, less the tables of functions
    size_t multiply_adds;  // in a step
} mere_footprint;

typedef struct {
    char name[64];  // that the code's identifiers begin with
    mere_precision precision;
    size_t constant_bytes, state_bytes;  // as in the footprint
    mere_footprint footprint;

    // The root mean square of what rounding adds to the outputs, over their standard deviation. It
    // is measured on the check data, or else estimated on generated inputs; 0 in double precision.
    double rounding;
    mere_score original, exported;  // on the check data; `rows` is 0 without any
    double firing_rate;             // of a spiking model on that data; otherwise NaN
    bool refitted;
    // The code's error is over 5% above the model's, or without data may be. In integers, a
    // classifier's accuracy may instead fall by a point, or by one sequence.
    bool worse;
    char summary[320];  // all that in words
} mere_export_report;

// Writes NAME.c, which `path` names, and NAME.h beside it: both or neither. It replaces only an
// earlier export. Code that is worse than the model fails with MERE_EWORSE, or with MERE_ENUMERIC
// if there is no check data on which to repair it. `options` and `report` may be NULL.
MERE_API mere_status mere_export(const mere_model *model, const char *path,
                                 const mere_export_options *options, mere_export_report *report);

#endif
