#include "base/memory.h"
#include "base/random.h"
#include "base/threads.h"

#include <math.h>

static const char *const metric_names[] = {
    "nrmse",           "mse", "rmse", "mae", "r2", "nrmse_range", "nrmse_variance", "nrmse_mean",
    "nrmse_quartiles",
};

const char *mere_metric_name(size_t metric) {
    return metric < MERE_LENGTH(metric_names) ? metric_names[metric] : NULL;
}

typedef struct {
    size_t rows, cols;
    const double *truth, *predicted;
} table;

typedef struct {
    double count;            // of the rows that have a truth
    double loss;             // the sum of squared errors, or of absolute ones for MAE
    double origin;           // a value of the truth, about which the next two keep their digits
    double sum, squares;     // of the truth
    double lowest, highest;  // of the truth
} tally;

typedef enum { SQUARED, ABSOLUTE, MOMENTS, EXTREMES } statistics;

static statistics needed_for(mere_metric metric) {
    switch (metric) {
    case MERE_METRIC_MSE:
    case MERE_METRIC_RMSE:
    case MERE_METRIC_NRMSE_QUARTILES:
        return SQUARED;
    case MERE_METRIC_MAE:
        return ABSOLUTE;
    case MERE_METRIC_NRMSE_RANGE:
        return EXTREMES;
    default:
        return MOMENTS;
    }
}

// Adds rows of one column to its tally. Constant `wanted` and `gaps` leave a loop that vectorises.
__attribute__((always_inline)) static inline tally add_rows(tally so_far, const double *truth,
                                                            const double *predicted, size_t rows,
                                                            size_t stride, statistics wanted,
                                                            bool gaps) {
    double count = gaps ? 0 : (double)rows;
    double loss = 0;
    double sum = 0;
    double squares = 0;
    double lowest = so_far.lowest;
    double highest = so_far.highest;
#pragma omp simd simdlen(8) reduction(+ : count, loss, sum, squares) reduction(min : lowest) reduction(max : highest)
    for (size_t t = 0; t < rows; t++) {
        const double y = truth[t * stride];
        if (!gaps || !isnan(y)) {
            const double error = predicted[t * stride] - y;
            loss += wanted == ABSOLUTE ? fabs(error) : error * error;
            if (gaps) {
                count++;
            }
            if (wanted == MOMENTS) {
                sum += y - so_far.origin;
                squares += (y - so_far.origin) * (y - so_far.origin);
            } else if (wanted == EXTREMES) {
                lowest = y < lowest ? y : lowest;
                highest = y > highest ? y : highest;
            }
        }
    }
    return (tally){so_far.count + count,
                   so_far.loss + loss,
                   so_far.origin,
                   so_far.sum + sum,
                   so_far.squares + squares,
                   lowest,
                   highest};
}

// Most blocks have no gaps, so each is first tried without looking for them.
__attribute__((always_inline)) static inline tally add_block(tally so_far, const double *truth,
                                                             const double *predicted, size_t rows,
                                                             size_t stride, statistics wanted) {
    const tally whole =
        wanted == SQUARED    ? add_rows(so_far, truth, predicted, rows, stride, SQUARED, false)
        : wanted == ABSOLUTE ? add_rows(so_far, truth, predicted, rows, stride, ABSOLUTE, false)
        : wanted == MOMENTS  ? add_rows(so_far, truth, predicted, rows, stride, MOMENTS, false)
                             : add_rows(so_far, truth, predicted, rows, stride, EXTREMES, false);
    return isnan(whole.loss) ? add_rows(so_far, truth, predicted, rows, stride, wanted, true)
                             : whole;
}

static void add_stretch(table data, size_t first, size_t end, statistics wanted, tally *tallies) {
    // a block stays in the cache while its columns take their turns
    const size_t block = data.cols == 1 ? 1 << 14 : mere_max(32, 1024 / data.cols);
    for (size_t t = first; t < end; t += block) {
        const size_t rows = mere_min(block, end - t);
        for (size_t j = 0, at = t * data.cols; j < data.cols; j++, at++) {
            const double *truth = data.truth + at;
            const double *predicted = data.predicted + at;
            tallies[j] = data.cols == 1
                             ? add_block(tallies[j], truth, predicted, rows, 1, wanted)
                             : add_block(tallies[j], truth, predicted, rows, data.cols, wanted);
        }
    }
}

static tally empty_tally(table data, size_t column) {
    size_t first = 0;
    while (first + 1 < data.rows && isnan(data.truth[first * data.cols + column])) {
        first++;
    }
    const double origin = data.truth[first * data.cols + column];
    return (tally){.origin = origin, .lowest = origin, .highest = origin};
}

static tally merged(tally a, tally b) {
    return (tally){a.count + b.count,
                   a.loss + b.loss,
                   a.origin,
                   a.sum + b.sum,
                   a.squares + b.squares,
                   fmin(a.lowest, b.lowest),
                   fmax(a.highest, b.highest)};
}

// A tally for each column, which the caller frees; NULL when memory is short.
static tally *tally_columns(table data, statistics wanted) {
    const size_t parts = (size_t)mere_workers_for((double)data.rows * (double)data.cols / 16);
    const size_t apart = data.cols + 2;  // so that no two parts share a cache line
    tally *tallies = mere_alloc(parts * apart, sizeof *tallies);
    if (!tallies) {
        return NULL;
    }
    for (size_t k = 0; k < parts * data.cols; k++) {
        tallies[k / data.cols * apart + k % data.cols] =
            k < data.cols ? empty_tally(data, k) : tallies[k % data.cols];
    }
    if (parts == 1) {
        add_stretch(data, 0, data.rows, wanted, tallies);
        return tallies;
    }
#pragma omp parallel for num_threads((int)parts)
    for (size_t p = 0; p < parts; p++) {
        add_stretch(data, data.rows * p / parts, data.rows * (p + 1) / parts, wanted,
                    tallies + p * apart);
    }
    for (size_t p = 1; p < parts; p++) {
        for (size_t j = 0; j < data.cols; j++) {
            tallies[j] = merged(tallies[j], tallies[p * apart + j]);
        }
    }
    return tallies;
}

static double variance_of(const tally *column) {
    const double mean = column->sum / column->count;
    return fmax(0, column->squares / column->count - mean * mean);
}

// Moves the values below the pivot, or also those equal to it, to the front, and counts them.
static size_t partition(double *values, size_t count, double pivot, bool or_equal) {
    size_t front = 0;
    for (size_t k = 0; k < count; k++) {
        const double value = values[k];
        values[k] = values[front];
        values[front] = value;
        front += or_equal ? value <= pivot : value < pivot;
    }
    return front;
}

// Puts the value of that rank in its sorted place, with none larger before it and none smaller
// after.
static double select_rank(double *values, size_t count, size_t rank) {
    mere_random random = mere_random_from(count);
    for (;;) {
        const double pivot = values[mere_random_below(&random, count)];
        size_t front = partition(values, count, pivot, false);
        if (rank < front) {
            count = front;
            continue;
        }
        if (front == 0) {
            front = partition(values, count, pivot, true);
            if (rank < front) {
                return pivot;
            }
        }
        values += front;
        count -= front;
        rank -= front;
    }
}

// Interpolates at a position among the sorted values.
static double value_at(double *values, size_t count, double position) {
    const size_t rank = (size_t)position;
    const double below = select_rank(values, count, rank);
    double above = rank + 1 < count ? values[rank + 1] : below;
    for (size_t k = rank + 2; k < count; k++) {
        above = values[k] < above ? values[k] : above;
    }
    return below + (position - (double)rank) * (above - below);
}

static mere_status quartile_gap(table data, size_t column, double *gap) {
    double *values = mere_alloc_aligned(data.rows, sizeof *values);
    if (!values) {
        return MERE_ENOMEM;
    }
    size_t count = 0;
    for (size_t t = 0; t < data.rows; t++) {
        values[count] = data.truth[t * data.cols + column];
        count += !isnan(values[count]);
    }
    const double quarter = (double)(count - 1) / 4;
    const size_t passed = (size_t)quarter;
    const double lower = value_at(values, count, quarter);
    *gap = value_at(values + passed, count - passed, 3 * quarter - (double)passed) - lower;
    free(values);
    return MERE_OK;
}

// Says why a sum is not finite.
static mere_status refuse_values(table data) {
    for (size_t k = 0; k < data.rows * data.cols; k++) {
        const bool bad_truth = isinf(data.truth[k]);
        if (bad_truth || (!isnan(data.truth[k]) && !isfinite(data.predicted[k]))) {
            return mere_fail(MERE_EINVAL, "the %s in row %zu, column %zu is not finite",
                             bad_truth ? "truth" : "prediction", k / data.cols + 1,
                             k % data.cols + 1);
        }
    }
    return mere_fail(MERE_ENUMERIC, "the values are too large to square");
}

static mere_status score_column(mere_metric metric, table data, size_t j, const tally *column,
                                double *score) {
    if (column->count == 0) {
        return mere_fail(MERE_EINVAL, "column %zu of the truth has only missing values", j + 1);
    }
    double unit = 1;
    if (metric == MERE_METRIC_NRMSE) {
        unit = sqrt(variance_of(column));
    } else if (metric == MERE_METRIC_R2 || metric == MERE_METRIC_NRMSE_VARIANCE) {
        unit = variance_of(column);
    } else if (metric == MERE_METRIC_NRMSE_RANGE) {
        unit = column->highest - column->lowest;
    } else if (metric == MERE_METRIC_NRMSE_MEAN) {
        unit = fabs(column->origin + column->sum / column->count);
    } else if (metric == MERE_METRIC_NRMSE_QUARTILES) {
        MERE_TRY(quartile_gap(data, j, &unit));
    }
    if (unit == 0) {
        return mere_fail(MERE_EINVAL, "%s does not exist, since column %zu of the truth has %s",
                         metric_names[metric], j + 1,
                         metric == MERE_METRIC_NRMSE_MEAN ? "a mean of 0" : "no spread");
    }
    const double loss = column->loss / column->count;
    *score = metric == MERE_METRIC_R2                                 ? 1 - loss / unit
             : metric == MERE_METRIC_MSE || metric == MERE_METRIC_MAE ? loss
                                                                      : sqrt(loss) / unit;
    return MERE_OK;
}

static mere_status check_table(table data, const void *result) {
    if (data.rows == 0 || data.cols == 0) {
        return mere_fail(MERE_EINVAL, "there is nothing to score in %zu x %zu values", data.rows,
                         data.cols);
    }
    return data.truth && data.predicted && result
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the truth, the predictions or the result is NULL");
}

mere_status mere_measure(mere_metric metric, mere_columns columns, size_t rows, size_t cols,
                         const double *truth, const double *predicted, double *scores) {
    const table given = {rows, cols, truth, predicted};
    MERE_TRY(check_table(given, scores));
    if (!mere_metric_name(metric) || (size_t)columns > MERE_COLUMNS_APART) {
        return mere_fail(MERE_EINVAL, "there is no metric %d with columns %d", metric, columns);
    }
    const table data =
        columns == MERE_COLUMNS_POOLED ? (table){rows * cols, 1, truth, predicted} : given;
    const bool rooted =
        metric != MERE_METRIC_MSE && metric != MERE_METRIC_MAE && metric != MERE_METRIC_R2;
    tally *tallies = tally_columns(data, needed_for(metric));
    mere_status status = tallies ? MERE_OK : MERE_ENOMEM;
    double mean = 0;
    for (size_t j = 0; status == MERE_OK && j < data.cols; j++) {
        double score = 0;
        status = isfinite(tallies[j].loss + tallies[j].squares)
                     ? score_column(metric, data, j, &tallies[j], &score)
                     : refuse_values(given);
        mean += (rooted ? score * score : score) / (double)data.cols;
        if (columns == MERE_COLUMNS_APART) {
            scores[j] = score;
        }
    }
    if (status == MERE_OK && columns != MERE_COLUMNS_APART) {
        *scores = rooted ? sqrt(mean) : mean;
    }
    free(tallies);
    return status;
}

// The label of a row; NaN if any of it is missing.
static double label_of(const double *row, size_t cols) {
    size_t best = 0;
    for (size_t j = 0; j < cols; j++) {
        if (!isfinite(row[j])) {
            return row[j];
        }
        best = row[j] > row[best] ? j : best;
    }
    return cols == 1 ? row[0] : (double)best;
}

mere_status mere_accuracy(size_t rows, size_t cols, const double *truth, const double *predicted,
                          double *accuracy) {
    const table data = {rows, cols, truth, predicted};
    MERE_TRY(check_table(data, accuracy));
    size_t scored = 0;
    size_t right = 0;
    for (size_t t = 0; t < rows; t++) {
        const double wanted = label_of(truth + t * cols, cols);
        const double got = label_of(predicted + t * cols, cols);
        if (!isnan(wanted) && !(isfinite(wanted) && isfinite(got))) {
            return refuse_values(data);
        }
        scored += !isnan(wanted);
        right += wanted == got;
    }
    if (scored == 0) {
        return mere_fail(MERE_EINVAL, "the truth has only missing values");
    }
    *accuracy = (double)right / (double)scored;
    return MERE_OK;
}

static bool is_valid(table data, size_t t, const tally *tallies, double threshold) {
    double excess = 0;
    for (size_t j = 0, k = t * data.cols; j < data.cols; j++, k++) {
        const double error = data.predicted[k] - data.truth[k];
        if (!isnan(data.truth[k]) && variance_of(&tallies[j]) > 0) {
            excess += error * error / variance_of(&tallies[j]) - threshold * threshold;
        }
    }
    return excess <= 0;
}

mere_status mere_valid_steps(size_t rows, size_t cols, const double *truth, const double *predicted,
                             double threshold, size_t *steps) {
    const table data = {rows, cols, truth, predicted};
    const table perfect = {rows, cols, truth, truth};
    MERE_TRY(check_table(data, steps));
    if (!(threshold > 0 && isfinite(threshold))) {
        return mere_fail(MERE_EINVAL, "the threshold must be above 0, not %g", threshold);
    }
    tally *tallies = tally_columns(perfect, MOMENTS);
    if (!tallies) {
        return MERE_ENOMEM;
    }
    double variances = 0;
    for (size_t j = 0; j < cols; j++) {
        variances += isfinite(tallies[j].squares) ? variance_of(&tallies[j]) : INFINITY;
    }
    size_t valid = 0;
    while (valid < rows && is_valid(data, valid, tallies, threshold)) {
        valid++;
    }
    free(tallies);
    if (!(variances > 0 && isfinite(variances))) {
        // NRMSE does not exist either, and says why
        MERE_TRY(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, rows, cols, truth, truth,
                              &variances));
    }
    *steps = valid;
    return MERE_OK;
}
