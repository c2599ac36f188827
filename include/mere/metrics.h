// Scores of predictions against the truth. Both are rows x cols and row-major. Entries whose truth
// is NaN are missing and left out; any other value that is not finite is an error.
#ifndef MERE_METRICS_H
#define MERE_METRICS_H

#include "base.h"

typedef enum {
    MERE_METRIC_NRMSE,  // RMSE over the truth's standard deviation (of the population)
    MERE_METRIC_MSE,
    MERE_METRIC_RMSE,
    MERE_METRIC_MAE,
    MERE_METRIC_R2,
    MERE_METRIC_NRMSE_RANGE,      // RMSE over the truth's largest value less its smallest
    MERE_METRIC_NRMSE_VARIANCE,   // ... over its variance
    MERE_METRIC_NRMSE_MEAN,       // ... over the size of its mean
    MERE_METRIC_NRMSE_QUARTILES,  // ... over its upper quartile less its lower
} mere_metric;

typedef enum {
    MERE_COLUMNS_AVERAGED,  // the mean of the columns' scores; for RMSE and NRMSE, of their squares
    MERE_COLUMNS_POOLED,    // all entries as one column
    MERE_COLUMNS_APART,     // a score for each column
} mere_columns;

// The name of a metric, such as "nrmse_range"; NULL past the last.
MERE_API const char *mere_metric_name(size_t metric);

// Writes one score, or `cols` of them with MERE_COLUMNS_APART. A score that does not exist, as with
// a constant truth under NRMSE, is an error that names the column.
MERE_API mere_status mere_measure(mere_metric metric, mere_columns columns, size_t rows,
                                  size_t cols, const double *truth, const double *predicted,
                                  double *scores);

// The share of rows that are right. One column holds labels, which must be equal. Several hold a
// score for each class, and the largest must be in the same column.
MERE_API mere_status mere_accuracy(size_t rows, size_t cols, const double *truth,
                                   const double *predicted, double *accuracy);

// The number of leading rows whose error stays within `threshold` (0.4 is usual). A row's error is
// the root mean square of its columns', each over the truth's standard deviation. A column whose
// truth is constant is left out. In any other, a prediction that is not finite ends the count.
MERE_API mere_status mere_valid_steps(size_t rows, size_t cols, const double *truth,
                                      const double *predicted, double threshold, size_t *steps);

#endif
