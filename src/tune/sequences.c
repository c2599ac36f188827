// One trial on whole sequences, which are validated by leaving each one out.
#include "classify/fit.h"
#include "tune/tuner.h"

void mere_tuner_validate_sequences(mere_tuner *t, const mere_trial_request *request,
                                   const mere_progress *progress, mere_tune_outcome *outcome) {
    *outcome = (mere_tune_outcome){0};
    mere_model *model = NULL;
    mere_score score = {0};
    mere_status status = mere_draws_build(&t->draws, request->description, progress, &model);
    if (status == MERE_OK) {
        outcome->neurons = mere_model_about(model).neurons;
        status = mere_sequences_validate(model, &t->job.examples, progress, &score);
    }
    outcome->rows = score.rows;
    outcome->score = t->settings.goal == MERE_GOAL_ACCURACY ? score.accuracy : score.nrmse;
    // accuracy moves in steps, so the error of the outputs guides the search between them
    const double mistakes = t->settings.goal == MERE_GOAL_ACCURACY ? 1 - score.accuracy : 0;
    for (size_t fold = 0; fold < MERE_TRIAL_FOLDS; fold++) {
        outcome->losses[fold] = (score.nrmse * score.nrmse + mistakes) / MERE_TRIAL_FOLDS;
    }
    mere_conclude(outcome, status);
    mere_model_free(model);
}
