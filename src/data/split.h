// The training, validation and test rows of raw data, with each target moved to the row of inputs
// from which it is predicted. The series point into the data. A sequence's answer is the target of
// its last row, and those of its other rows are missing.
#ifndef MERE_DATA_SPLIT_H
#define MERE_DATA_SPLIT_H

#include "data/data.h"

// Each series is run from rest, and its rows count from first[s] on.
typedef struct {
    mere_series *series;
    size_t *first;
    size_t count;
} mere_rows;

typedef struct {
    mere_rows training;    // all that precede the test rows; `first` is the warm-up
    mere_rows early;       // the same, less the last fifth
    mere_rows validation;  // that fifth
    mere_rows test;        // the training rows again, if none are held out
    size_t outputs, horizon, warmup;
    mere_scored scored;  // what `test` is
    double *answers;     // holds the targets of sequences
    void *unmarked;      // holds the data, if that had the mark of a missing value
    void *aligned;       // likewise, if it has inputs known ahead
} mere_split;

// Splits checked data that has targets for its rows, with no warm-up. Release the split even after
// a failure.
mere_status mere_split_init(mere_split *split, const mere_data *data, size_t horizon,
                            double test_fraction);
void mere_split_set_warmup(mere_split *split, size_t warmup);
void mere_split_release(mere_split *split);

// Checks the data against the model, and splits it as the model's task says if it is the data that
// was fitted. Any other has no test rows of its own: `test` is all of it after the warm-up.
mere_status mere_split_for(mere_split *split, const mere_model *model, const mere_data *data);

// The rows that count, with or without a target.
size_t mere_rows_total(const mere_rows *rows);

#endif
