// Chooses the ridge penalty from sums alone, so that it costs no further pass over the data.
#ifndef MERE_READOUT_PENALTY_H
#define MERE_READOUT_PENALTY_H

#include "data/folds.h"
#include "readout/equations.h"
#include "readout/path.h"

// Both arrays go by the number of the output, and a choice writes only its regression's entries.
// Those outputs share a penalty, but for any that does clearly better with another.
typedef struct {
    double *penalties;
    double (*errors)[MERE_MOST_FOLDS];  // what each fold adds to the validation NRMSE squared
} mere_choices;

// For sums that hold a 0 in place of some targets. Given each target's weights followed by its
// bias, `impute` predicts the missing ones, and adds to `squares` the square of each prediction in
// the part after `last`. For a target that is due, it adds to `sums` each earlier row times its
// prediction.
typedef struct {
    void (*impute)(const void *context, size_t last, const double *affine, const bool *due,
                   double *sums, double *squares);
    const void *context;
} mere_imputer;

// Forward validation: each of the parts after the first is predicted from all those before it.
// They must share one shift, and the first is left holding the sums of them all. The imputer may be
// NULL.
mere_status mere_penalty_by_folds(const mere_regression *regression, mere_gram_sums *parts,
                                  size_t folds, const mere_imputer *imputer, mere_choices choices);

// Generalised cross-validation, for rows that have no order. It chooses as above.
mere_status mere_penalty_by_gcv(const mere_regression *regression, const mere_gram_sums *moments,
                                double *penalties);

// Gives the trace of the parts' equations, and writes what each target's squared error adds to its
// NRMSE squared over `scored` rows.
double mere_penalty_scales(const mere_regression *regression, const mere_gram_sums *parts,
                           size_t count, double scored, double *worth);

#endif
