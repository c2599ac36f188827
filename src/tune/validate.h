// One trial: forward validation of a description on a job's latest training rows.
#ifndef MERE_TUNE_VALIDATE_H
#define MERE_TUNE_VALIDATE_H

#include "task/job.h"
#include "tune/draws.h"

enum { MERE_VALID_TIME_STEPS = 1000 };  // of each forecast

// Whether validation from the sums of its features would misjudge a model, or cannot be had.
bool mere_needs_running(const mere_model *model);

// Notes how a trial ended, with this thread's message if it failed.
void mere_conclude(mere_tune_outcome *outcome, mere_status status);

// A trial of a description of predictors.
mere_status mere_backtest_request(const mere_job *job, const mere_trial_request *request,
                                  mere_draws *draws, const mere_progress *progress,
                                  mere_tune_outcome *outcome);

void mere_validate_request(const mere_job *job, mere_goal goal, const mere_trial_request *request,
                           mere_draws *draws, const mere_progress *progress,
                           mere_tune_outcome *outcome);

#endif
