// What a tuner does differently for whole sequences, which are validated by leaving each one out.
#include "classify/family.h"
#include "tune/tuner.h"

mere_status mere_tuner_fit_sequences(const mere_tuner *t, const mere_spec *description,
                                     mere_model **model) {
    const mere_task_settings *task = &t->settings.task;
    return mere_sequences_fit(t->sequences,
                              &(mere_sequences_settings){.test_fraction = task->test_fraction,
                                                         .description = description,
                                                         .neurons = description ? 0 : task->neurons,
                                                         .seed = task->seed,
                                                         .has_seed = task->has_seed,
                                                         .missing = task->missing,
                                                         .progress = task->progress},
                              model);
}

void mere_tuner_validate_sequences(mere_tuner *t, const mere_trial_request *request,
                                   const mere_progress *progress, mere_tune_outcome *outcome) {
    *outcome = (mere_tune_outcome){0};
    mere_model *model = NULL;
    mere_score score = {0};
    mere_status status = mere_draws_build(&t->draws, request->description, &model);
    if (status == MERE_OK) {
        outcome->neurons = mere_model_about(model).neurons;
        status = mere_sequences_validate(model, &t->examples, progress, &score);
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
