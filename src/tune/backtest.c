// One trial of the automatic forecaster's ensemble, which is judged by the backtest of its own fit.
#include "forecast/ensemble.h"
#include "tune/validate.h"

static mere_status judge(const mere_panel *panel, mere_model *model, mere_tune_outcome *outcome) {
    mere_paths paths;
    mere_status status = mere_train_predictors(panel, model, &paths);
    if (status == MERE_OK) {
        outcome->rows = (size_t)mere_paths_evidence(&paths, 0);
        outcome->score = 1;
        for (size_t fold = 0; fold < MERE_TRIAL_FOLDS; fold++) {
            const double error = exp(mere_paths_part_loss(&paths, fold, MERE_TRIAL_FOLDS));
            outcome->losses[fold] = error * error / MERE_TRIAL_FOLDS;
            outcome->score *= pow(error, 1.0 / MERE_TRIAL_FOLDS);
        }
    }
    mere_paths_release(&paths);
    return status == MERE_OK && !isfinite(outcome->score)
               ? mere_fail(MERE_ENUMERIC, "the backtest gives no score: its rows are too few, or "
                                          "constant")
               : status;
}

mere_status mere_backtest_request(const mere_job *job, const mere_trial_request *request,
                                  mere_draws *draws, const mere_progress *progress,
                                  mere_tune_outcome *outcome) {
    mere_panel panel;
    mere_model *model = NULL;
    mere_status status = mere_panel_init(&panel, job, request->rows);
    status = status == MERE_OK ? mere_draws_build(draws, request->description, progress, &model)
                               : status;
    status = status == MERE_OK ? mere_data_check_for(model, job->data, true) : status;
    if (status == MERE_OK) {
        panel.progress = progress;
        mere_cut_for(model, job->settings->steps, &panel);
        outcome->neurons = mere_model_about(model).neurons;
        status = judge(&panel, model, outcome);
    }
    mere_model_free(model);
    mere_panel_release(&panel);
    return status;
}
