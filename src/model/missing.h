// A number that stands for a missing value in a model's data, such as -200.
#ifndef MERE_MODEL_MISSING_H
#define MERE_MODEL_MISSING_H

#include "model/model.h"

// The number that a task's `missing` spells, with a point or a comma. NaN for NULL or a word.
double mere_mark_of(const char *missing);

static inline double mere_model_mark(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return task && task->missing ? mere_mark_of(task->missing) : NAN;
}

// A running model knows its mark, but statistics and targets need NaN there. If the data holds the
// mark, this points `data` at a copy that has NaN instead, and which the caller releases with
// free(*copy). The answers of whole sequences are left as they are.
mere_status mere_unmark(double mark, const mere_data **data, void **copy);

// The same for the series of a fit, by the model's own mark.
mere_status mere_unmark_series(const mere_model *model, bool last_only, const mere_series **series,
                               size_t count, void **copy);

#endif
