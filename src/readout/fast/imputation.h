// Predicts missing targets while many outputs choose their penalties from shared sums.
#ifndef MERE_READOUT_FAST_IMPUTATION_H
#define MERE_READOUT_FAST_IMPUTATION_H

#include "readout/gather.h"
#include "readout/penalty.h"

typedef struct {
    const mere_folds *folds;
    const mere_regression *regression;
    const mere_kept_rows *kept;  // all rows that lack one of its targets
    size_t features, width;      // of those

    // each missing target, part by part, since it is visited for every fold and penalty
    struct mere_gap *gaps;
    size_t starts[MERE_MOST_FOLDS + 2];
} mere_imputation;

// Start with the first five fields set and the rest zero. The caller frees `gaps`.
mere_status mere_imputation_init(mere_imputation *guesses);

mere_imputer mere_imputation_imputer(const mere_imputation *guesses);

#endif
