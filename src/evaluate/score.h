// Scores predictions of some rows, in memory that does not grow with them.
#ifndef MERE_EVALUATE_SCORE_H
#define MERE_EVALUATE_SCORE_H

#include "data/split.h"

#define MERE_NO_SCORE ((mere_score){0, NAN, NAN, NAN})

typedef struct {
    double unit;  // of the other fields, so that no square overflows
    double count, mean, spread, error;
    size_t found;  // rows in which this output was the greatest, and its truth was 1
} mere_tally_column;

// Start with `columns` as zeros. A target that does not vary has no NRMSE, and is left out of it.
typedef struct {
    mere_tally_column *columns;
    size_t width, rows;
} mere_tally;

void mere_tally_add(mere_tally *tally, const double *truth, const double *predicted);
void mere_tally_clear(mere_tally *tally);
mere_score mere_tally_score(const mere_tally *tally);

// The same, with the accuracy if the model is a classifier.
mere_score mere_tally_score_of(const mere_tally *tally, const mere_model *model);

// The first of the greatest values.
size_t mere_greatest(const double *values, size_t count);

mere_status mere_rows_score(const mere_model *model, const mere_rows *rows,
                            const mere_progress *progress, mere_score *score);

// Scores the last target known at each row of a split; at horizon 0, that of the row before.
mere_status mere_rows_score_persistence(const mere_rows *rows, size_t width, size_t horizon,
                                        mere_score *score);

#endif
