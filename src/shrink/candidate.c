#include "shrink/candidate.h"

#include "readout/gather.h"
#include "shrink/stability.h"

enum { PENALTY_DECADES = 14, MOST_RAISES = 8 };

void mere_candidate_offer(mere_candidate *best, mere_candidate other, bool better) {
    mere_model_free(better ? best->model : other.model);
    if (better) {
        *best = other;
    }
}

mere_status mere_validation_fit_init(mere_validation_fit *ridge, const mere_holdout *holdout,
                                     const mere_model *model) {
    const size_t rows = mere_max(holdout->training.count, holdout->validation.count);
    *ridge = (mere_validation_fit){
        .holdout = holdout,
        .grain = model->target.precision == MERE_F32 ? 1e-12 : 1e-13,
        .held_out = mere_alloc(holdout->validation.count * model->features, sizeof(double)),
        .predicted = mere_alloc(rows * model->outputs, sizeof(double))};
    MERE_TRY(ridge->held_out && ridge->predicted ? mere_neural_features(model, &ridge->neural)
                                                 : MERE_ENOMEM);
    return mere_projection_init(&ridge->fit, holdout->training.count, model->features,
                                model->outputs);
}

void mere_validation_fit_release(mere_validation_fit *ridge) {
    mere_projection_release(&ridge->fit);
    free(ridge->held_out);
    free(ridge->predicted);
    free(ridge->neural);
}

double mere_validation_fit_least_penalty(const mere_validation_fit *ridge) {
    const mere_projection *fit = &ridge->fit;
    double total = 0;
    double count = 0;
    for (size_t f = 0; f < fit->width; f++) {
        total += ridge->neural[f] ? fit->gram[f * fit->width + f] : 0;
        count += ridge->neural[f];
    }
    return ridge->grain * (total > 0 ? total / count : (double)fit->rows);
}

double mere_validation_fit_best(mere_validation_fit *ridge, double *penalty) {
    const mere_subset *validation = &ridge->holdout->validation;
    const double least = mere_validation_fit_least_penalty(ridge);
    double best = INFINITY;
    *penalty = least;
    for (int decade = PENALTY_DECADES; decade >= 0; decade--) {
        if (!mere_projection_solve(&ridge->fit, least * pow(10, decade))) {
            break;
        }
        mere_projection_predict(&ridge->fit, validation->count, ridge->held_out, ridge->predicted);
        const double error = mere_subset_error(validation, ridge->predicted);
        // a larger penalty is the safer one, so a smaller must gain something
        if (error < 0.999 * best) {
            best = error;
            *penalty = ridge->fit.penalty;
        }
    }
    return best;
}

static mere_status gather(const mere_subset *subset, const mere_model *model, double *table) {
    MERE_TRY(mere_subset_features(subset, model, table));
    for (size_t f = 0; f < model->features; f++) {
        const double factor = mere_feature_factor(model, f);
        for (size_t i = 0; factor != 1 && i < subset->count; i++) {
            table[i * model->features + f] *= factor;
        }
    }
    return MERE_OK;
}

mere_status mere_judge(const mere_problem *problem, mere_candidate *candidate) {
    const mere_holdout *holdout = &problem->holdout;
    const mere_model *model = candidate->model;
    candidate->error = INFINITY;
    mere_validation_fit ridge;
    mere_status status = mere_validation_fit_init(&ridge, holdout, model);
    status = status == MERE_OK ? gather(&holdout->training, model, ridge.fit.table) : status;
    status = status == MERE_OK ? gather(&holdout->validation, model, ridge.held_out) : status;
    if (status == MERE_OK) {
        mere_projection_prepare(&ridge.fit, holdout->training.targets);
        mere_projection_centre(&ridge.fit, holdout->validation.count, ridge.held_out);
        candidate->error = mere_validation_fit_best(&ridge, &candidate->penalty);
    }
    mere_validation_fit_release(&ridge);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

// The model keeps its scaling, which its weights were made for.
static mere_status fit_readout(const mere_problem *problem, const mere_series *series,
                               mere_model *model) {
    const mere_fit_options options = {.warmup = problem->options.warmup,
                                      .progress = problem->options.progress};
    return mere_train_ridge(
        model, &(mere_training){.series = series, .count = problem->count, .options = options});
}

static mere_status try_penalty(const mere_problem *problem, bool check, const mere_model *model,
                               mere_candidate *trial) {
    MERE_TRY(mere_model_copy(model, &trial->model));
    MERE_TRY(mere_spec_set_real(trial->model->readout->spec, "penalty", trial->penalty));
    MERE_TRY(fit_readout(problem, problem->holdout.early, trial->model));
    MERE_TRY(mere_validate(&problem->holdout, trial->model, &trial->error));
    MERE_TRY(fit_readout(problem, problem->series, trial->model));
    bool holds = true;
    MERE_TRY(check ? mere_check_loops(problem, trial->model, &holds, &trial->pinned) : MERE_OK);
    trial->loses_loop = !holds;
    return MERE_OK;
}

mere_status mere_finish(const mere_problem *problem, bool check, mere_candidate *candidate) {
    mere_candidate best = MERE_NO_CANDIDATE;
    mere_status status = MERE_OK;
    for (int raise = 0; status == MERE_OK && raise <= MOST_RAISES; raise++) {
        mere_candidate trial = {NULL,  INFINITY, candidate->penalty * pow(10, raise),
                                false, true,     0};
        status = try_penalty(problem, check, candidate->model, &trial);
        const bool better =
            status == MERE_OK && isfinite(trial.error) &&
            (!best.model ||
             (trial.loses_loop == best.loses_loop ? trial.error < best.error : best.loses_loop));
        status = status == MERE_ENUMERIC ? MERE_OK : status;
        mere_candidate_offer(&best, trial, better);
        // with its own outputs as feedback, a model may gain from more than the validation showed
        if (best.model && !best.loses_loop && !(best.model->feedback && raise < MOST_RAISES)) {
            break;
        }
    }
    mere_candidate_offer(candidate, best, true);
    return status == MERE_OK && check && best.model
               ? mere_check_forgets(problem, best.model, &candidate->forgets)
               : status;
}
