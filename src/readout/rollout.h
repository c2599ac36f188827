// Chooses the ridge penalty of an autoregressive model by rollouts of its closed loop. On clean
// data the error of one step falls with the penalty to the very end, while the loop may long since
// have become unstable.
#ifndef MERE_READOUT_ROLLOUT_H
#define MERE_READOUT_ROLLOUT_H

#include "readout/training.h"

// Whether the model feeds on nothing but its outputs, and has enough rows, all with their targets.
bool mere_can_roll_out(const mere_model *model, const mere_training *training);

// The mere_loop_outcome.horizon of a fitted model, from starts in the last quarter of the rows.
mere_status mere_rollout_horizon(const mere_model *model, const mere_training *training,
                                 size_t starts, double *horizon);

typedef struct {
    double penalty, horizon;
} mere_rollout_choice;

// Fits the first three quarters by the orthogonal solver, with penalties up to `greatest`. It
// leaves the model fitted to all rows with the one whose forecasts of the rest last longest.
mere_status mere_fit_by_rollouts(mere_model *model, const mere_training *training, double greatest,
                                 mere_rollout_choice *choice);

// Does that in place of a fit by the normal equations, if its forecasts last clearly longer.
mere_trainer mere_refit_by_rollouts;

// The factor by which a horizon must be longer, for that to be more than the luck of the starts.
#define MERE_LONGER_HORIZON 1.1

#endif
