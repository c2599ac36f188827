// The candidates for a deterministic system, which are judged by their closed loop.
#ifndef MERE_FORECAST_DYNAMICS_H
#define MERE_FORECAST_DYNAMICS_H

#include "forecast/recipe.h"
#include "task/job.h"

// Whether a fitted model's one step is all but exact on most of the job's latest rows. Data with
// noise is not worth the time of these candidates.
mere_status mere_looks_deterministic(const mere_job *job, const mere_model *model, bool *looks);

// Takes a model that is fitted to a job that loops, and its recipe. It replaces both if a
// candidate's forecasts last clearly longer. On failure *model may still need freeing.
mere_status mere_try_dynamics(mere_job *job, mere_recipe *recipe, mere_model **model);

#endif
