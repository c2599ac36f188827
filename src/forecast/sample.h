// A bounded sample of a job's training rows, on which many recipes can be validated quickly.
#ifndef MERE_FORECAST_SAMPLE_H
#define MERE_FORECAST_SAMPLE_H

#include "data/target_group.h"
#include "forecast/recipe.h"
#include "readout/penalty.h"
#include "task/job.h"

// It holds the latest rows, and as many target columns as are known on mostly the same rows.
typedef struct {
    mere_series *series;
    double *targets;
    size_t columns[MERE_MOST_SAMPLED_COLUMNS];  // of the job's targets
    size_t rows;                                // that have targets
    mere_data data;
    mere_job job;  // of that data; it has no split
} mere_sample;

// Release the sample even after a failure. It must not be moved.
mere_status mere_sample_init(mere_sample *sample, const mere_job *job);
void mere_sample_release(mere_sample *sample);

// The same with about so many rows, and all the targets as they are.
mere_status mere_sample_tails(mere_sample *sample, const mere_job *job, size_t most_rows);

// The lag, from `shortest` on, at which the changes of the first target best repeat; 0 if none
// stands out from chance.
mere_status mere_sample_period(const mere_sample *sample, size_t shortest, size_t *period);

// A recipe, and its mean square NRMSE under forward validation: infinite if it could not be fitted.
typedef struct {
    mere_recipe recipe;
    double error;
    double folds[MERE_MOST_FOLDS];  // their shares of it
} mere_scored_recipe;

// Candidates that are to be compared need the same warm-up.
mere_status mere_sample_validate(const mere_sample *sample, size_t warmup,
                                 const mere_progress *progress, mere_scored_recipe *candidate);

#endif
