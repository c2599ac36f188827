// The stages of mere_task_fit, for a job that has more of its own between them.
#ifndef MERE_FORECAST_TASK_H
#define MERE_FORECAST_TASK_H

#include "forecast/recipe.h"
#include "task/job.h"

// Fits the job's description or the automatic settings, and records the task. The recipe is written
// if a network is chosen. On failure *model may still need freeing.
mere_status mere_job_fit_rows(mere_job *job, mere_recipe *recipe, mere_model **model);

// Scores a model that has been fitted to the job and recorded.
mere_status mere_job_report(mere_job *job, const mere_model *model, mere_task_report *report);

#endif
