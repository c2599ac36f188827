// Shrinks the automatic forecaster's ensemble, whose reservoir serves only one of its members.
#ifndef MERE_SHRINK_ENSEMBLE_H
#define MERE_SHRINK_ENSEMBLE_H

#include "mere.h"

// mere_task_shrink for a model of predictors. Each size is drawn and trained anew, and its
// validation figure is the error of its backtest.
mere_status mere_shrink_ensemble(const mere_model *model, const mere_data *data,
                                 const mere_shrink_options *options, mere_model **small,
                                 mere_shrink_report *report);

#endif
