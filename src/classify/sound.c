// Fits a classifier of sound: an ordinary one to the frames, with the bank then put before it.
#include "task/sound.h"
#include "classify/fit.h"

mere_status mere_job_fit_sound(const mere_job *job, mere_model **model) {
    mere_task_settings settings = *job->settings;
    mere_hearing hearing;
    mere_job inner = {0};
    mere_status status = mere_hear_new(&hearing, job->data, &settings);
    status = status == MERE_OK ? mere_job_init(&inner, &hearing.frames, &settings) : status;
    if (status == MERE_OK) {
        status = mere_job_fit_sequences(&inner, settings.description, model);
    }
    status = status == MERE_OK ? mere_hearing_join(&hearing, model) : status;
    mere_job_release(&inner);
    mere_hearing_release(&hearing);
    return status;
}
