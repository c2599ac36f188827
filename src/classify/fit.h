// Fits a model to a job of whole sequences.
#ifndef MERE_CLASSIFY_FIT_H
#define MERE_CLASSIFY_FIT_H

#include "task/job.h"

// Fits a description, or the automatic settings for NULL, and records the task. On failure *model
// may still need freeing.
mere_status mere_job_fit_sequences(const mere_job *job, const mere_spec *description,
                                   mere_model **model);

// The same for a job of which mere_is_sound_job holds, with the settings' description.
mere_status mere_job_fit_sound(const mere_job *job, mere_model **model);

// Scores a ridge on a model's features by leaving out each training example of a sample in turn.
// The model gets its scaling and a penalty, but is not fitted.
mere_status mere_sequences_validate(mere_model *model, const mere_examples *examples,
                                    const mere_progress *progress, mere_score *score);

// The automatic model's reservoir alone, which is the block that a search has settings to vary in.
mere_spec *mere_job_reservoir_for_sequences(const mere_job *job);

#endif
