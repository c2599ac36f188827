// A classifier of sound is `bands` and then an ordinary classifier of its frames. Fitting and
// shrinking work on that one, so the bank runs once and not for every candidate.
#ifndef MERE_TASK_SOUND_H
#define MERE_TASK_SOUND_H

#include "data/data.h"

typedef struct {
    const mere_data *sound;
    mere_data frames;  // the same sequences after the bank
    mere_spec *bands;

    // What follows the bank, of which one may be set.
    mere_spec *description;
    mere_model *model;

    mere_series *series;
    double *values;
} mere_hearing;

// Whether the data has a sample rate, or the description starts with `bands`.
bool mere_is_sound_job(const mere_data *data, const mere_task_settings *settings);

// Whether a model of sequences can be parted from its bank.
static inline bool mere_can_hear(const mere_model *model) {
    return mere_takes_sequences(model) && mere_sample_rate(model) > 0 && !model->input_scaling;
}

// Release the hearing even after a failure of either. The first changes the settings to those for
// the frames.
mere_status mere_hear_new(mere_hearing *hearing, const mere_data *sound,
                          mere_task_settings *settings);
mere_status mere_hear_fitted(mere_hearing *hearing, const mere_data *sound, const mere_model *model,
                             const mere_progress *progress);
void mere_hearing_release(mere_hearing *hearing);

// Puts the bank in front of a model of the frames. On failure *model is freed, and NULL.
mere_status mere_hearing_join(const mere_hearing *hearing, mere_model **model);

#endif
