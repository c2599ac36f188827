#include "forecast/stabilise.h"

#include "evaluate/closed_loop.h"
#include "evaluate/score.h"
#include "readout/training.h"

enum { STARTS = 100, MOST_ROWS = 16000, NOISES = 4 };

// Bounds keep a forecast near the data, and cost the first steps nothing. Noise on the reservoir's
// input also teaches it to return. It starts at a multiple of the one-step error, and is halved.
static const double first_noise = 3;
static const double most_noise = 0.04;

// How far bounds lie beyond the data, in its ranges.
static const double close_margin = 0.01;
static const double wide_margin = 1;

// The most by which a cure may multiply the one-step error.
static const double dearest = 1.1;

// The latest rows of the last series, or all rows if they are few.
static mere_rows latest(const mere_job *job, mere_series *tail, size_t *first) {
    const mere_rows rows = job->split.training;
    *tail = rows.series[rows.count - 1];
    *first = job->split.warmup;
    if (tail->rows <= MOST_ROWS + *first) {
        return rows;
    }
    const size_t skipped = (tail->rows - MOST_ROWS - *first) * job->data->inputs;
    *tail = (mere_series){MOST_ROWS + *first, tail->inputs + skipped, tail->targets + skipped};
    return (mere_rows){tail, first, 1};
}

static mere_status try_latest(const mere_job *job, const mere_model *model,
                              mere_loop_outcome *outcome) {
    mere_series tail;
    size_t first = 0;
    const mere_rows rows = latest(job, &tail, &first);
    return mere_try_loop(model, &rows, STARTS, MERE_LOOP_STEPS, job->settings->progress, outcome);
}

mere_status mere_measure_divergence(const mere_job *job, const mere_model *model,
                                    double *divergence) {
    mere_loop_outcome outcome;
    MERE_TRY(try_latest(job, model, &outcome));
    *divergence = mere_divergence(&outcome);
    return MERE_OK;
}

mere_status mere_keeps_to_its_range(const mere_job *job, bool *settled) {
    const size_t width = job->data->targets;
    const mere_split *split = &job->split;
    mere_matrix *all = mere_target_range(
        (mere_target_rows){split->training.series, split->training.count, .outputs = width});
    mere_matrix *early = mere_target_range(
        (mere_target_rows){split->early.series, split->early.count, .outputs = width});
    const mere_status status = all && early ? MERE_OK : MERE_ENOMEM;
    *settled = true;
    for (size_t m = 0; status == MERE_OK && m < width; m++) {
        *settled &= all->values[width + m] - all->values[m] <=
                    1.05 * (early->values[width + m] - early->values[m]);
    }
    mere_matrix_free(all);
    mere_matrix_free(early);
    return status;
}

// Fits a recipe to the early rows, and gives its one-step NRMSE on the rest; infinity if it fails.
static mere_status validate(const mere_job *job, const mere_recipe *recipe, double *error) {
    const mere_split *split = &job->split;
    const mere_progress *progress = job->settings->progress;
    const mere_training early = {.series = split->early.series,
                                 .count = split->early.count,
                                 .options = {.warmup = split->warmup, .progress = progress}};
    mere_model *model = NULL;
    mere_score score;
    mere_status status =
        mere_job_build(job, mere_recipe_network(recipe, job->data->inputs), &model);
    status = status == MERE_OK ? mere_train(model, &early) : status;
    status =
        status == MERE_OK ? mere_rows_score(model, &split->validation, progress, &score) : status;
    *error = status == MERE_OK ? score.nrmse : INFINITY;
    mere_model_free(model);
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

// Takes the most noise that the first step can afford.
static mere_status choose_noise(const mere_job *job, mere_recipe *recipe) {
    double quiet = 0;
    MERE_TRY(validate(job, recipe, &quiet));
    for (size_t k = 0; k < NOISES && quiet > 0 && isfinite(quiet); k++) {
        const double noise = ldexp(fmin(first_noise * quiet, most_noise), -(int)k);
        const double shift = pow(10, 1 - floor(log10(noise)));
        mere_recipe tried = *recipe;
        tried.noise = round(noise * shift) / shift;
        double error = 0;
        MERE_TRY(validate(job, &tried, &error));
        if (error <= dearest * quiet) {
            *recipe = tried;
            break;
        }
    }
    return MERE_OK;
}

mere_status mere_fit_bounded(mere_job *job, mere_recipe *recipe, mere_model **model) {
    recipe->bounded = recipe->neurons > 0;
    recipe->margin = recipe->bounded ? wide_margin : 0;
    return mere_job_fit(job, mere_recipe_network(recipe, job->data->inputs), model);
}

mere_status mere_stabilise(mere_job *job, mere_recipe *recipe, mere_model **model, bool *strayed) {
    mere_loop_outcome outcome;
    MERE_TRY(try_latest(job, *model, &outcome));
    // a linear model that leaves the data's range follows a trend
    *strayed = recipe->neurons > 0 && mere_divergence(&outcome) > 1;
    if (!*strayed && !outcome.new_sign) {
        return MERE_OK;
    }
    recipe->bounded = true;
    bool settled = false;
    MERE_TRY(mere_keeps_to_its_range(job, &settled));
    recipe->margin = settled ? close_margin : wide_margin;
    MERE_TRY(*strayed ? choose_noise(job, recipe) : MERE_OK);
    mere_model_free(*model);
    return mere_job_fit(job, mere_recipe_network(recipe, job->data->inputs), model);
}
