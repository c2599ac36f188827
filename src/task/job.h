// What mere_task_fit works on, and the fitting of one network to it.
#ifndef MERE_TASK_JOB_H
#define MERE_TASK_JOB_H

#include "data/examples.h"
#include "data/split.h"

typedef struct {
    const mere_data *data;
    const mere_task_settings *settings;
    mere_split split;        // of data with targets for its rows
    mere_examples examples;  // of data with an answer for each sequence
    bool autoregressive;
    bool needs_network;  // an ensemble of predictors will not do
    void *unmarked;      // holds the data, if that had the mark of a missing value
} mere_job;

// Checks the data and the settings, and splits the data. Release the job even after a failure.
mere_status mere_job_init(mere_job *job, const mere_data *data, const mere_task_settings *settings);
void mere_job_release(mere_job *job);

static inline bool mere_job_loops(const mere_job *job) {
    return job->autoregressive && job->split.horizon == 1;
}

// Builds a network, which it owns, with the data's widths and the settings' seed.
mere_status mere_job_build(const mere_job *job, mere_spec *network, mere_model **model);

// The rows of a typical training series.
size_t mere_job_length(const mere_job *job);

// The warm-up for a model whose delay taps reach that many rows back. It depends on nothing else
// but the data, so that a description that is given back is fitted as it was when it was chosen.
size_t mere_job_warmup(const mere_job *job, size_t reach);
size_t mere_job_warmup_for(const mere_job *job, const mere_model *model);

// Builds a network, which it owns, and fits it to the training rows, whose warm-up it sets. On
// failure *model is NULL.
mere_status mere_job_fit(mere_job *job, mere_spec *network, mere_model **model);

// Gives a fitted model its task record. `chosen` may be NULL.
mere_status mere_job_record(const mere_job *job, const char *chosen, mere_model *model);

// The training sequences, or the training rows that have the first target.
size_t mere_job_rows_to_fit(const mere_job *job);

#endif
