// What a fitted model can do on some data, to which any changed model is held.
#ifndef MERE_FINETUNE_REFERENCE_H
#define MERE_FINETUNE_REFERENCE_H

#include "data/split.h"
#include "finetune/split.h"

typedef struct {
    const mere_model *original;
    const mere_series *series;
    size_t count;
    size_t warmup;  // MERE_AUTO_WARMUP is settled by measuring
    const mere_progress *progress;
    mere_loss loss;
    size_t loop_steps;  // of a closed-loop loss

    mere_holdout holdout;
    mere_rows rows;         // the holdout's runs, of which the validation runs come last
    double *class_weights;  // for cross-entropy; otherwise NULL
    double error;           // on validation, with a readout that was not fitted to it
    double absolute_error;  // the same readout's mean absolute error
    size_t memory;  // the steps in which it all but forgets its start, or a limit if it does not
    bool forgets;
    size_t stable_trials;  // of its closed loop
} mere_reference;

// Refuses a model without a fitted readout, and data that does not suit it. `purpose` is a word
// such as "shrinking".
mere_status mere_reference_check(const mere_reference *reference, const char *purpose);

// Divides the data, taking enough rows to shape so many neurons, and measures the original. With
// SIZE_MAX it takes all that mini-batches can use. Release the reference even after a failure.
mere_status mere_reference_measure(mere_reference *reference, size_t neurons);
void mere_reference_release(mere_reference *reference);

// A fitted model's loss on the validation rows; infinite if it diverges.
mere_status mere_reference_error(const mere_reference *reference, const mere_model *model,
                                 double *error);

// A copy to change: it states no widths, rests at zero, has no noise that was only for fitting, and
// ends in a ridge without weights. The caller frees it, even after a failure.
mere_status mere_changeable_copy(const mere_model *model, mere_model **copy);

#endif
