// Forward validation: divides the rows that have a target into a training part and the folds that
// follow it. Every validation split is made here.
#ifndef MERE_DATA_FOLDS_H
#define MERE_DATA_FOLDS_H

#include "data/targets.h"

enum { MERE_MOST_FOLDS = 3 };

#define MERE_NO_PART SIZE_MAX

typedef struct {
    mere_target_rows rows;
    size_t folds;          // may be 0
    double share;          // of the rows, in all the folds together
    const size_t *output;  // the target that a row must have; NULL for any

    // Each series gives its end. Otherwise whole series are held out once there are many, as one
    // with a single target always is.
    bool in_time;
} mere_fold_plan;

// Writes the row of a series at which each fold begins, and counts its rows that have the target.
size_t mere_fold_borders(const mere_fold_plan *plan, size_t series, size_t *borders);

// Writes each series less one fold that holds this share of the rows.
void mere_hold_out(mere_target_rows rows, double share, bool in_time, mere_series *early);

typedef struct {
    mere_fold_plan plan;
    size_t rows;      // in all parts
    size_t *borders;  // series x folds
} mere_folds;

// The caller frees folds->borders, even after a failure.
mere_status mere_folds_init(mere_folds *folds, mere_fold_plan plan);

// 0 for the training part, k + 1 for fold k, and MERE_NO_PART for a row without the target.
size_t mere_part_of(const mere_folds *folds, size_t series, size_t row);

// A place from 0 to 1. Steps of the golden ratio leave no long gaps, and keep time with no cycle.
static inline double mere_even_place(size_t index) {
    const double turns = 0.6180339887498949 * (double)index;
    return turns - (double)(size_t)turns;
}

#endif
