// What a validation error does not show: whether a model forgets its start (the echo state
// property), and whether its closed loop stays near the data.
#ifndef MERE_EVALUATE_STABILITY_H
#define MERE_EVALUATE_STABILITY_H

#include "data/split.h"

// The steps in which a model all but forgets its start, up to a limit, and whether it wholly does
// in the end.
mere_status mere_measure_memory(const mere_model *model, const mere_series *series, size_t count,
                                size_t *steps, bool *forgets);

// Whether it forgets several random starts, given many times `memory` steps for each.
mere_status mere_check_forgets(const mere_model *model, const mere_series *series, size_t count,
                               size_t memory, bool *forgets);

// Whether each row's targets are the inputs of the next, so that the loop can be closed.
bool mere_predicts_next_input(const mere_model *model, const mere_series *series, size_t count);

// Scores closed-loop forecasts from many starts. The error is infinite if one diverges.
mere_status mere_score_forecasts(const mere_model *model, const mere_rows *rows, size_t steps,
                                 const mere_progress *progress, mere_score *score);

enum { MERE_LOOP_TRIALS = 2 };

// Counts the ever longer trials, up to `most`, in which the loop's mere_divergence is at most 1.
mere_status mere_count_stable_trials(const mere_model *model, const mere_rows *rows, size_t most,
                                     const mere_progress *progress, size_t *passed);

#endif
