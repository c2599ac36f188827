// Automatic settings: chooses a recipe from the training rows alone.
#ifndef MERE_FORECAST_CHOOSE_H
#define MERE_FORECAST_CHOOSE_H

#include "forecast/recipe.h"
#include "task/job.h"

// 24, or as many as the data's length and width allow.
size_t mere_usual_taps(const mere_job *job);

// On failure *model may still need freeing.
mere_status mere_choose_and_fit(mere_job *job, mere_recipe *recipe, mere_model **model);

#endif
