// Chooses the ridge penalty from sums alone, so that it costs no further pass over the data.
#ifndef MERE_TRAIN_PENALTY_H
#define MERE_TRAIN_PENALTY_H

#include "train/equations.h"

enum { MERE_MOST_FOLDS = 3 };

typedef struct {
    double penalty;

    // What each fold adds to the sum over the targets of their validation NRMSE squared.
    double errors[MERE_MOST_FOLDS];
} mere_choice;

// Forward validation: each of the parts after the first is predicted from all those before it.
// They must share one shift, and the first is left holding the sums of them all.
mere_status mere_penalty_by_folds(const mere_regression *regression, mere_moments *parts,
                                  size_t folds, mere_choice *choice);

// Generalised cross-validation, for rows that have no order.
mere_status mere_penalty_by_gcv(const mere_regression *regression, const mere_moments *moments,
                                double *penalty);

#endif
