// The inside of a tuner.
#ifndef MERE_TUNE_TUNER_H
#define MERE_TUNE_TUNER_H

#include "search/search.h"
#include "task/sound.h"
#include "tune/validate.h"

struct mere_tuner {
    mere_tune_settings settings;
    mere_hearing hearing;  // of sound, whose frames are then the job's data
    mere_job job;
    mere_search search;
    mere_draws draws;

    mere_model *automatic;  // fitted; NULL if the search starts from a description
    mere_spec *start;
    mere_spec *base;  // what the ranges change: the start, with a reservoir if it had none
    double start_values[MERE_MOST_RANGES];
    mere_trial_request patterns[MERE_TRIAL_STAGES];  // what the requests of a stage share
    bool in_order;                                   // its layers cannot run side by side

    mere_trial_request *requests;  // one for each pending point
    mere_tune_trial *trials;       // these two have one for each point
    mere_tune_outcome *outcomes;
    size_t room;

    double first_fit;       // the seconds that the automatic settings took
    double least_loss;      // at the last stage
    size_t best, baseline;  // indices of trials, or SIZE_MAX
    mere_tuning found;
};

// Finds the start and the ranges, and what the trials need to be comparable.
mere_status mere_tuner_prepare(mere_tuner *tuner);

// The description for a point, at the size of a stage. It may carry an error.
mere_spec *mere_tuner_describe(const mere_tuner *tuner, const mere_point *point, size_t stage);

// Threads change the rounding, which a budget of trials promises not to show where that is cheap.
// This gives the number of threads to go back to.
size_t mere_tuner_limit_threads(const mere_tuner *tuner);

static inline bool mere_tunes_sequences(const mere_tuner *tuner) {
    return mere_has_answers(tuner->job.data);
}

void mere_tuner_validate_sequences(mere_tuner *tuner, const mere_trial_request *request,
                                   const mere_progress *progress, mere_tune_outcome *outcome);

#endif
