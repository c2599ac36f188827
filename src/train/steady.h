// A good one-step score does not make a stable closed loop. This tries the loop, and cures it.
#ifndef MERE_TRAIN_STEADY_H
#define MERE_TRAIN_STEADY_H

#include "train/job.h"
#include "train/recipe.h"

// The mere_wildness of forecasts from the job's latest training rows.
mere_status mere_measure_wildness(const mere_job *job, const mere_model *model, double *wildness);

// Takes a fitted model, its recipe and its validation NRMSE, and replaces the first two if its
// forecasts run wild. `fallback` is a recipe that is nearly as good and to be preferred then, or
// NULL. On failure *model may still need freeing.
mere_status mere_steady(mere_job *job, double error, const mere_recipe *fallback,
                        mere_recipe *recipe, mere_model **model);

#endif
