// A good one-step score does not make a stable closed loop. This tries the loop, and cures it.
#ifndef MERE_FORECAST_STABILISE_H
#define MERE_FORECAST_STABILISE_H

#include "forecast/recipe.h"
#include "task/job.h"

// The mere_divergence of forecasts from the job's latest training rows.
mere_status mere_measure_divergence(const mere_job *job, const mere_model *model,
                                    double *divergence);

// Whether the last fifth of the training rows keeps to the range of the rest.
mere_status mere_keeps_to_its_range(const mere_job *job, bool *settled);

// Fits a recipe, with wide bounds if it has a reservoir: one input unlike any that it was fitted on
// can send the readout anywhere.
mere_status mere_fit_bounded(mere_job *job, mere_recipe *recipe, mere_model **model);

// Takes a fitted model and its recipe, and replaces both if its forecasts diverge, or go below 0
// where the data never does. On failure *model may still need freeing.
mere_status mere_stabilise(mere_job *job, mere_recipe *recipe, mere_model **model, bool *strayed);

#endif
