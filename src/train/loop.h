// Tries a forecaster in closed loop, from starts spread evenly over some rows of its data.
#ifndef MERE_TRAIN_LOOP_H
#define MERE_TRAIN_LOOP_H

#include "train/rows.h"

enum {
    MERE_LOOP_STARTS = 50,
    MERE_LOOP_STEPS = 200,
    MERE_LOOP_SCORED_STEPS = 20,
};

typedef struct {
    mere_score score;  // of each forecast's first MERE_LOOP_SCORED_STEPS steps

    // The farthest that any forecast got from the middle of its column's range, in ranges: up to
    // 0.5 is within the data. It is infinite if one diverged, and NaN if there were no starts.
    double excursion;
} mere_loop_outcome;

// Whether the model's task is autoregressive with horizon 1.
bool mere_task_loops(const mere_model *model);

// The rows must be those of such a task.
mere_status mere_try_loop(const mere_model *model, const mere_rows *rows, size_t starts,
                          size_t steps, const mere_progress *progress, mere_loop_outcome *outcome);

#endif
