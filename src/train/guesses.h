// Predicts missing targets while many outputs choose their penalties from shared sums.
#ifndef MERE_TRAIN_GUESSES_H
#define MERE_TRAIN_GUESSES_H

#include "train/folds.h"
#include "train/penalty.h"

typedef struct {
    const mere_folds *folds;
    const mere_regression *regression;
    const mere_kept_rows *kept;  // all rows that lack one of its targets
    size_t features, width;      // of those

    // each missing target, part by part, since it is visited for every fold and penalty
    struct mere_gap *gaps;
    size_t starts[MERE_MOST_FOLDS + 2];
} mere_guesses;

// Start with the first five fields set and the rest zero. The caller frees `gaps`.
mere_status mere_guesses_init(mere_guesses *guesses);

mere_guesser mere_guesses_guesser(const mere_guesses *guesses);

#endif
