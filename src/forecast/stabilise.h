// A good one-step score does not make a stable closed loop. This tries the loop, and cures it.
#ifndef MERE_FORECAST_STABILISE_H
#define MERE_FORECAST_STABILISE_H

#include "forecast/recipe.h"
#include "task/job.h"

// The mere_divergence of forecasts from the job's latest training rows.
mere_status mere_measure_divergence(const mere_job *job, const mere_model *model,
                                    double *divergence);

// Takes a fitted model, its recipe and its validation NRMSE, and replaces the first two if its
// forecasts run wild. `fallback` is a recipe that is nearly as good and to be preferred then, or
// NULL. On failure *model may still need freeing.
mere_status mere_stabilise(mere_job *job, double error, const mere_recipe *fallback,
                           mere_recipe *recipe, mere_model **model);

#endif
