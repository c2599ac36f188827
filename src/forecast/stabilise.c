#include "forecast/stabilise.h"

#include "evaluate/closed_loop.h"
#include "readout/training.h"

enum { STARTS = 100, MOST_ROWS = 16000 };

// From the mildest on. Noise teaches the readout to return to the data. It does not help once a
// forecast has left the data's range, which the bounds prevent.
static const struct {
    double noise;
    bool bounded;
} cures[] = {{0.001, false}, {0.01, false}, {0.02, true}, {0.04, true}};

// The latest rows of the last series that has any, or all rows if they are few.
static mere_status try_latest(const mere_job *job, const mere_model *model,
                              mere_loop_outcome *outcome) {
    mere_rows rows = job->split.training;
    mere_series tail = rows.series[rows.count - 1];
    size_t first = job->split.warmup;
    if (tail.rows > MOST_ROWS + first) {
        const size_t skipped = (tail.rows - MOST_ROWS - first) * model->inputs;
        tail = (mere_series){MOST_ROWS + first, tail.inputs + skipped, tail.targets + skipped};
        rows = (mere_rows){&tail, &first, 1};
    }
    return mere_try_loop(model, &rows, STARTS, MERE_LOOP_STEPS, job->settings->progress, outcome);
}

mere_status mere_measure_divergence(const mere_job *job, const mere_model *model,
                                    double *divergence) {
    mere_loop_outcome outcome;
    MERE_TRY(try_latest(job, model, &outcome));
    *divergence = mere_divergence(&outcome);
    return MERE_OK;
}

// Whether the last fifth of the training rows keeps to the range of the rest, as bounds assume.
static mere_status check_settled(const mere_job *job, bool *settled) {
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

// Fits a recipe, and takes it in place of the present one if it is tamer.
static mere_status offer(mere_job *job, mere_recipe next, mere_recipe *recipe, mere_model **model,
                         double *divergence) {
    const size_t warmup = job->split.warmup;
    mere_model *fitted = NULL;
    double next_divergence = INFINITY;
    MERE_TRY(mere_job_fit(job, mere_recipe_network(&next, job->data->inputs), &fitted));
    const mere_status status = mere_measure_divergence(job, fitted, &next_divergence);
    // a cure costs accuracy, so one that only makes the forecasts less wild is not worth it
    if (next_divergence <= 1 ||
        (next.bounded && (!recipe->bounded || next_divergence < *divergence))) {
        mere_model_swap(*model, fitted);
        *recipe = next;
        *divergence = next_divergence;
    } else {
        mere_split_set_warmup(&job->split, warmup);
    }
    mere_model_free(fitted);
    return status;
}

mere_status mere_stabilise(mere_job *job, double error, const mere_recipe *fallback,
                           mere_recipe *recipe, mere_model **model) {
    double divergence = 0;
    MERE_TRY(mere_measure_divergence(job, *model, &divergence));
    if (divergence > 1 && fallback) {
        MERE_TRY(offer(job, *fallback, recipe, model, &divergence));
    }
    bool settled = false;
    MERE_TRY(divergence > 1 ? check_settled(job, &settled) : MERE_OK);
    for (size_t k = 0; divergence > 1 && k < MERE_LENGTH(cures); k++) {
        // noise far below the error changes nothing
        if (cures[k].bounded ? settled : cures[k].noise > error / 2) {
            mere_recipe next = *recipe;
            next.noise = cures[k].noise;
            next.bounded = cures[k].bounded;
            MERE_TRY(offer(job, next, recipe, model, &divergence));
        }
    }
    return MERE_OK;
}
