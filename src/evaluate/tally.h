// The sums over predictions and their truth from which every score is made, NRMSE among them.
// Entries whose truth is NaN are missing, and are left out.
#ifndef MERE_EVALUATE_TALLY_H
#define MERE_EVALUATE_TALLY_H

#include "base/error.h"

#include <math.h>

#define MERE_NO_SCORE ((mere_score){0, NAN, NAN, NAN})

// One column's sums. Zeros are those of no rows.
typedef struct {
    double count;
    double factor;  // a power of two on all that follows, so that no square overflows; at first 0
    double loss;    // the sum of squared errors, or of absolute ones
    double origin;  // a value of the truth, about which the next two keep their digits
    double sum, squares;
    double lowest, highest;  // of the truth, and only with MERE_EXTREMES
} mere_tally_column;

// The data's units in one of the column's.
static inline double mere_column_unit(const mere_tally_column *column) {
    return column->factor > 0 ? 1 / column->factor : 1;
}

// Of the truth, in the column's units.
static inline double mere_column_variance(const mere_tally_column *column) {
    const double mean = column->sum / column->count;
    return fmax(0, column->squares / column->count - mean * mean);
}

// ---- Row by row, in memory that does not grow with the rows

typedef struct {
    mere_tally_column *columns;
    size_t width, rows;
    size_t right;  // rows whose greatest prediction has a truth of 1
} mere_tally;

// The caller frees the columns.
mere_status mere_tally_init(mere_tally *tally, size_t width);
void mere_tally_clear(mere_tally *tally);

// A prediction that is NaN is left out too.
void mere_tally_add(mere_tally *tally, const double *truth, const double *predicted);

// A target that does not vary has no NRMSE, and is left out of it. The accuracy is NaN.
mere_score mere_tally_score(const mere_tally *tally);

// The first of the greatest values.
size_t mere_greatest(const double *values, size_t count);

// Replaces values by the softmax of `sharpness` times them, and returns the log of its denominator.
double mere_softmax(double *values, size_t count, double sharpness);

// ---- Whole tables

typedef struct {
    size_t rows, cols;
    const double *truth, *predicted;
} mere_predictions;

// What is summed beside the count. Each loss is squared, but for MERE_ABSOLUTE.
typedef enum { MERE_SQUARED, MERE_ABSOLUTE, MERE_MOMENTS, MERE_EXTREMES } mere_statistics;

// The sums of each column, which the caller frees; NULL when memory is short.
mere_tally_column *mere_tally_columns(mere_predictions data, mere_statistics wanted);

// As mere_tally_score, with no allocation. A prediction that is not finite makes it NaN or
// infinite.
mere_score mere_predictions_score(mere_predictions data);

// The NRMSE, or the RMSE where no target varies.
static inline double mere_error_of(mere_score score) {
    return isnan(score.nrmse) ? score.rmse : score.nrmse;
}

#endif
