// The closed loop of a forecaster: tried from many starts in its data.
#ifndef MERE_EVALUATE_CLOSED_LOOP_H
#define MERE_EVALUATE_CLOSED_LOOP_H

#include "data/split.h"

enum {
    MERE_LOOP_STARTS = 50,
    MERE_LOOP_STEPS = 200,
    MERE_LOOP_SCORED_STEPS = 20,
};

typedef struct {
    mere_score score;  // of each forecast's first MERE_LOOP_SCORED_STEPS steps
    mere_score whole;  // of all their steps that the data reaches

    // The farthest that any forecast got from the middle of its column's range, in ranges: up to
    // 0.5 is within the data. It is infinite if one diverged, and NaN if there were no starts.
    double excursion;

    // For a bounded readout, the share of forecast values at a limit, less that of the data's.
    double pinned;

    // The mean of mere_valid_steps at 0.4, over the starts that have enough rows ahead; or NaN.
    double valid_steps;

    // A score from 0 to 1, by which to rank models on the same rows. Half of it is the share of
    // steps before the forecasts part from the truth, and half is how near they stay if they never
    // do. A forecast that ever strays well outside the data counts for half.
    double horizon;

    bool new_sign;  // a forecast went below 0 in a column that never does
} mere_loop_outcome;

// Up to 1, the forecasts stay within half a range of the data and seldom rest on a bound.
static inline double mere_divergence(const mere_loop_outcome *outcome) {
    return fmax(outcome->excursion, outcome->pinned / 0.01);
}

// Whether the model's task is autoregressive with horizon 1.
bool mere_task_loops(const mere_model *model);

// Spreads the starts evenly. The rows must be those of a task that loops.
mere_status mere_try_loop(const mere_model *model, const mere_rows *rows, size_t starts,
                          size_t steps, const mere_progress *progress, mere_loop_outcome *outcome);

#endif
