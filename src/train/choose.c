#include "train/choose.h"

size_t mere_usual_taps(const mere_job *job) {
    return mere_max(mere_min(24, mere_min(mere_job_length(job) / 4, 400 / job->data->inputs)), 1);
}

mere_status mere_choose_and_fit(mere_job *job, mere_recipe *recipe, mere_model **model) {
    const size_t neurons = job->settings->neurons;
    *recipe = (mere_recipe){mere_usual_taps(job), neurons ? neurons : 500, 0.1, 0.9, 0.5, 1, 0, 0};
    return mere_job_fit(job, mere_recipe_network(recipe, job->data->inputs), model);
}
