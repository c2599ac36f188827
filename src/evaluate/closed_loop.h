// The closed loop of a forecaster: running it, and trying it from many starts in its data.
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

    // The farthest that any forecast got from the middle of its column's range, in ranges: up to
    // 0.5 is within the data. It is infinite if one diverged, and NaN if there were no starts.
    double excursion;

    // For a bounded readout, the share of forecast values at a limit, less that of the data's.
    double pinned;

    // The mean of mere_valid_steps at 0.4, over the starts that have enough rows ahead; or NaN.
    double valid_steps;
} mere_loop_outcome;

// Up to 1, the forecasts stay within half a range of the data and seldom rest on a bound.
static inline double mere_divergence(const mere_loop_outcome *outcome) {
    return fmax(outcome->excursion, outcome->pinned / 0.01);
}

// Whether the model's task is autoregressive with horizon 1.
bool mere_task_loops(const mere_model *model);

// Notes the range and the trend of the training rows in a model's task, which puts a fence around
// its forecasts. One side of it moves away with a steady trend.
mere_status mere_loop_note_range(const mere_model *model, const mere_rows *training);

// Finds the fence for forecasts on this data: 2 x outputs, which the caller frees, or NULL if the
// model has none. It lies just within one range below and above both the fitted data and this.
mere_status mere_loop_clamp(const mere_model *model, const mere_series *series, size_t count,
                            mere_matrix **fence);

// Moves the row that is so many steps into a forecast to within its fence.
void mere_loop_confine(const mere_model *model, const mere_matrix *fence, size_t step, double *row);

// Fills `steps` rows of a forecast whose first row is the state's last output. A fence may be NULL.
mere_status mere_loop_run(const mere_model *model, mere_state *state, const mere_matrix *fence,
                          size_t steps, double *forecast, const mere_progress *progress);

// Spreads the starts evenly. The rows must be those of a task that loops.
mere_status mere_try_loop(const mere_model *model, const mere_rows *rows, size_t starts,
                          size_t steps, const mere_progress *progress, mere_loop_outcome *outcome);

#endif
