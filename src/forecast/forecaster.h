// The automatic forecaster: an ensemble of predictors, or a plain network where a backtest shows
// that the series follows dynamics which the network can learn.
#ifndef MERE_FORECAST_FORECASTER_H
#define MERE_FORECAST_FORECASTER_H

#include "forecast/ensemble.h"
#include "forecast/recipe.h"

// Whether the job is this forecaster's, and not that of a plain network alone.
bool mere_job_forecasts(const mere_job *job);

// Fits it, or the job's description of predictors, and records the task. The recipe is written if a
// network wins. On failure *model may still need freeing.
mere_status mere_fit_forecaster(mere_job *job, mere_recipe *recipe, mere_model **model);

#endif
