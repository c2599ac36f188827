// Forward validation of a ridge readout at a fraction of the usual cost. It is fitted once, to rows
// spread thinly over those before the folds, and each penalty's solution then predicts the folds.
#ifndef MERE_TRAIN_TUNING_HOLDOUT_H
#define MERE_TRAIN_TUNING_HOLDOUT_H

#include "train/training.h"

// Whether a model can be validated so, on rows of which these have all their targets.
bool mere_suits_holdout(const mere_model *model);
size_t mere_complete_rows(const mere_training *training, size_t outputs);

// Trains as mere_train does, but on about `fitted_rows`, and fills in training->validation.
mere_status mere_train_by_holdout(mere_model *model, const mere_training *training,
                                  size_t fitted_rows);

#endif
