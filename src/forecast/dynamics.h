// The candidates for a deterministic system, which are judged by their closed loop.
#ifndef MERE_FORECAST_DYNAMICS_H
#define MERE_FORECAST_DYNAMICS_H

#include "forecast/recipe.h"
#include "task/job.h"

// The median size of a fitted model's one-step errors on the job's latest rows, in deviations. It
// shows the noise, where the mean square would show the rare bursts of a stiff system.
mere_status mere_median_step_error(const mere_job *job, const mere_model *model, double *median);

// Takes a model that is fitted to a job that loops, and its recipe. It replaces both if a
// candidate's forecasts last clearly longer. On failure *model may still need freeing.
mere_status mere_try_dynamics(mere_job *job, mere_recipe *recipe, mere_model **model);

#endif
