// Smaller models of sequences, by dropping units. Features that were picked for some examples
// flatter themselves on those, so each size is judged by cross-validating the whole elimination.
#ifndef MERE_SHRINK_ELIMINATION_H
#define MERE_SHRINK_ELIMINATION_H

#include "classify/rank.h"
#include "classify/readout.h"

enum { MERE_ELIMINATION_FOLDS = 5 };

typedef struct {
    const mere_model *model;
    const mere_examples *examples;  // distinct
    const mere_progress *progress;
    size_t seed;
    mere_feature_table table;
    mere_units units;
    size_t folds, fold_rows, held_rows;  // the folds follow each other from the first row on
    mere_ranking without[MERE_ELIMINATION_FOLDS], whole, shuffled;
    double penalty;  // the latest
    double *weights, *estimates;
    bool *kept;
} mere_elimination;

// Ranks the model's units. Release it even after a failure.
mere_status mere_elimination_init(mere_elimination *e, const mere_model *model,
                                  const mere_examples *examples, size_t seed,
                                  const mere_progress *progress);
void mere_elimination_release(mere_elimination *e);

typedef struct {
    mere_extent limit;
    bool at_random;  // the units are taken by chance, as a control
} mere_cut_size;

// Scores a size on the held rows, and gives what a model of that size has.
mere_status mere_elimination_score(mere_elimination *e, mere_cut_size size, mere_score *score,
                                   mere_extent *extent);

// Makes that model, fitted to all the examples. The caller frees it, even after a failure.
mere_status mere_elimination_cut(mere_elimination *e, mere_cut_size size, mere_model **small,
                                 mere_findings *found);

#endif
