#include "finetune/candidate.h"

#include "evaluate/stability.h"
#include "finetune/validation_fit.h"
#include "readout/training.h"

enum { MOST_RAISES = 8 };

void mere_candidate_offer(mere_candidate *best, mere_candidate other, bool better) {
    mere_model_free(better ? best->model : other.model);
    if (better) {
        *best = other;
    }
}

mere_status mere_judge(const mere_reference *reference, mere_candidate *candidate) {
    return mere_validate_features(&reference->holdout, candidate->model, &candidate->error,
                                  &candidate->penalty);
}

mere_status mere_candidate_forgets(const mere_reference *reference, const mere_model *model,
                                   bool *forgets) {
    return mere_check_forgets(model, reference->series, reference->count, reference->memory,
                              forgets);
}

static mere_status check_loop(const mere_reference *reference, mere_candidate *candidate) {
    size_t passed = 0;
    MERE_TRY(mere_count_stable_trials(candidate->model, &reference->rows, reference->stable_trials,
                                      reference->progress, &passed));
    candidate->loses_loop = passed < reference->stable_trials;
    return MERE_OK;
}

mere_status mere_check_candidate(const mere_reference *reference, mere_candidate *candidate) {
    MERE_TRY(check_loop(reference, candidate));
    return reference->forgets
               ? mere_candidate_forgets(reference, candidate->model, &candidate->forgets)
               : MERE_OK;
}

// The model keeps its scaling, which its weights were made for.
static mere_status fit_readout(const mere_reference *reference, const mere_series *series,
                               mere_model *model) {
    const mere_fit_options options = {.warmup = reference->warmup, .progress = reference->progress};
    return mere_train_ridge(
        model, &(mere_training){.series = series, .count = reference->count, .options = options});
}

static mere_status try_penalty(const mere_reference *reference, bool check, const mere_model *model,
                               mere_candidate *trial) {
    MERE_TRY(mere_model_copy(model, &trial->model));
    MERE_TRY(mere_spec_set_real(trial->model->readout->spec, "penalty", trial->penalty));
    MERE_TRY(fit_readout(reference, reference->holdout.early, trial->model));
    MERE_TRY(mere_reference_error(reference, trial->model, &trial->error));
    MERE_TRY(fit_readout(reference, reference->series, trial->model));
    trial->loses_loop = false;
    return check ? check_loop(reference, trial) : MERE_OK;
}

mere_status mere_finish(const mere_reference *reference, bool check, mere_candidate *candidate) {
    mere_candidate best = MERE_NO_CANDIDATE;
    mere_status status = MERE_OK;
    for (int raise = 0; status == MERE_OK && raise <= MOST_RAISES; raise++) {
        mere_candidate trial = {
            .error = INFINITY, .penalty = candidate->penalty * pow(10, raise), .loses_loop = true};
        status = try_penalty(reference, check, candidate->model, &trial);
        const bool better =
            status == MERE_OK && isfinite(trial.error) &&
            (!best.model ||
             (trial.loses_loop == best.loses_loop ? trial.error < best.error : best.loses_loop));
        status = status == MERE_ENUMERIC ? MERE_OK : status;
        mere_candidate_offer(&best, trial, better);
        // with its own outputs as feedback, a model may gain from more than its features showed
        if (best.model && !best.loses_loop && !(best.model->feedback && raise < MOST_RAISES)) {
            break;
        }
    }
    mere_candidate_offer(candidate, best, true);
    return status == MERE_OK && check && best.model
               ? mere_candidate_forgets(reference, best.model, &candidate->forgets)
               : status;
}
