// Chooses the ridge penalty from sums alone, so that it costs no further pass over the data.
#ifndef MERE_TRAIN_PENALTY_H
#define MERE_TRAIN_PENALTY_H

#include "train/equations.h"

enum { MERE_MOST_FOLDS = 3 };

// The penalties tried fall by half decades, from ten times the equations' trace, where the weights
// are all but 0, to where rounding takes over.
enum { MERE_PENALTIES = 33 };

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

// Writes each penalty, or NaN where rounding leaves no solution, and count x features weights for
// it.
mere_status mere_penalty_path(const mere_regression *regression, const mere_moments *moments,
                              double *penalties, double *weights);

// The index of the largest penalty whose error is the least, to within what cannot matter.
size_t mere_best_penalty(const double *errors);

#endif
