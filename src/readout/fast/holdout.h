// Forward validation of a ridge readout at a fraction of the usual cost. It is fitted once, to rows
// spread thinly over those before the folds, and each penalty's solution then predicts the folds.
#ifndef MERE_READOUT_FAST_HOLDOUT_H
#define MERE_READOUT_FAST_HOLDOUT_H

#include "data/target_group.h"
#include "readout/training.h"

bool mere_suits_holdout(const mere_model *model);

typedef struct {
    mere_targets scored;
    size_t fitted_rows;  // about so many
    bool installs;       // the best solution is wanted in the model, for all its outputs
} mere_thinned_fit;

// Fills in training->validation. A failure may leave the model changed.
mere_status mere_validate_thinned(mere_model *model, const mere_training *training,
                                  const mere_thinned_fit *plan);

#endif
