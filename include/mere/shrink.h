// Shrinking: a model with far fewer neurons that does the same job.
//
// Rate cells keep the neurons that serve the task best, and their weights are then fine-tuned.
// Spiking layers are pruned and refitted. The result is an ordinary model, specialised to its task.
#ifndef MERE_SHRINK_H
#define MERE_SHRINK_H

#include "finetune.h"
#include "sequences.h"

// Zero is a value like any other here, so start from MERE_SHRINK_DEFAULTS.
typedef struct {
    size_t neurons;    // of the result, over all layers; 0 for the fewest that meet `tolerance`
    double tolerance;  // the share by which the validation error may exceed the original's
    size_t warmup;     // rows at the start of each series that are not scored, or MERE_AUTO_WARMUP
    size_t seed;       // decides the retries and the fresh reservoir
    bool from_fresh;   // fine-tune a fresh reservoir of that size instead, as a control
    bool survey;       // beside `neurons`, try a quarter, half and twice as many, for the report
    const mere_progress *progress;
    bool force;  // give the result even if it is worse, or is no smaller

    // The noise that the neurons' outputs must bear in integers, as a share of their deviation. It
    // keeps fine-tuning from readouts whose large weights cancel.
    double rounding;
} mere_shrink_options;

#define MERE_SHRINK_DEFAULTS .tolerance = 0.05, .warmup = MERE_AUTO_WARMUP

// One model's size and errors.
typedef struct {
    size_t neurons, multiply_adds, bytes;
    double validation;   // NRMSE on the validation rows, with a readout that was not fitted to them
    mere_score test;     // only from mere_task_shrink; otherwise it has no rows
    double firing_rate;  // on the test rows, as in mere_task_report; or NaN
} mere_shrink_entry;

typedef enum {
    MERE_SHRUNK,            // the validation error is within the tolerance
    MERE_SHRUNK_WORSE,      // the size that was asked for does not meet the tolerance
    MERE_SHRINK_NO_SIZE,    // no smaller size meets it, so the result is a copy
    MERE_SHRINK_NO_NEURONS  // there are no neurons to remove, so the result is a copy
} mere_shrink_outcome;

enum { MERE_MOST_SHRINK_POINTS = 32 };

typedef struct {
    mere_shrink_outcome outcome;
    mere_shrink_entry original, shrunk;
    mere_shrink_entry
        fresh;  // a random reservoir like the original, of the small size; or no neurons

    // Each size that was tried, smallest first, with the validation NRMSE that it reached.
    struct {
        size_t neurons;
        double shrunk, fresh;
    } points[MERE_MOST_SHRINK_POINTS];
    size_t point_count;

    size_t training_rows, validation_rows;  // that shaped the neurons, and that judged them
    size_t attempts;                        // the starts that were tried, over all sizes
    bool forgets;        // the result comes to the same outputs from any start state
    bool loses_loop;     // the original's closed loop stays in range, but the result's does not
    mere_scored scored;  // which rows `test` covers, as in mere_task_report
    size_t first_row;
    bool worse;         // in any way: its validation or test error, its forgetting or its loop
    char summary[320];  // the outcome in a sentence or two, with all that is worse than before
} mere_shrink_report;

// Makes a smaller model from a fitted one. Row t of a series' targets is what the model should put
// out for row t of its inputs, as in mere_fit. About the last fifth of the rows is held out for all
// choices, and joins the rest for the final readout. A model that cannot be shrunk is refused, with
// the reason, before any long work. `options` and `report` may be NULL. On failure *small is NULL.
// A result that is `worse`, or MERE_SHRINK_NO_SIZE, fails with MERE_EWORSE but fills the report.
MERE_API mere_status mere_shrink(const mere_model *model, const mere_series *series, size_t count,
                                 const mere_shrink_options *options, mere_model **small,
                                 mere_shrink_report *report);

// The same for raw data and a model from mere_task_fit. The test rows, which are the model's own if
// this is the data that it was fitted to, are only scored.
MERE_API mere_status mere_task_shrink(const mere_model *model, const mere_data *data,
                                      const mere_shrink_options *options, mere_model **small,
                                      mere_shrink_report *report);

// mere_task_shrink on sequences. Each counts as one row, and a classifier's NRMSE is that of its
// outputs against their 1 or 0.
MERE_API mere_status mere_sequences_shrink(const mere_model *model, const mere_sequences *data,
                                           const mere_shrink_options *options, mere_model **small,
                                           mere_shrink_report *report);

#endif
