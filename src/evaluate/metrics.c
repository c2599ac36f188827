// The public metrics.
#include "base/memory.h"
#include "base/random.h"
#include "evaluate/tally.h"

static const char *const metric_names[] = {
    "nrmse",           "mse", "rmse", "mae", "r2", "nrmse_range", "nrmse_variance", "nrmse_mean",
    "nrmse_quartiles",
};

const char *mere_metric_name(size_t metric) {
    return metric < MERE_LENGTH(metric_names) ? metric_names[metric] : NULL;
}

static mere_statistics needed_for(mere_metric metric) {
    switch (metric) {
    case MERE_METRIC_MSE:
    case MERE_METRIC_RMSE:
    case MERE_METRIC_NRMSE_QUARTILES:
        return MERE_SQUARED;
    case MERE_METRIC_MAE:
        return MERE_ABSOLUTE;
    case MERE_METRIC_NRMSE_RANGE:
        return MERE_EXTREMES;
    default:
        return MERE_MOMENTS;
    }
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

static mere_status quartile_gap(mere_predictions data, size_t column, double *gap) {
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
static mere_status refuse_values(mere_predictions data) {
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

static mere_status score_column(mere_metric metric, mere_predictions data, size_t j,
                                const mere_tally_column *column, double *score) {
    if (column->count == 0) {
        return mere_fail(MERE_EINVAL, "column %zu of the truth has only missing values", j + 1);
    }
    const double own = mere_column_unit(column);
    double unit = column->factor;
    if (metric == MERE_METRIC_NRMSE) {
        unit = sqrt(mere_column_variance(column));
    } else if (metric == MERE_METRIC_R2 || metric == MERE_METRIC_NRMSE_VARIANCE) {
        unit = mere_column_variance(column) * (metric == MERE_METRIC_R2 ? 1 : own);
    } else if (metric == MERE_METRIC_NRMSE_RANGE) {
        unit = column->highest - column->lowest;
    } else if (metric == MERE_METRIC_NRMSE_MEAN) {
        unit = fabs(column->origin + column->sum / column->count);
    } else if (metric == MERE_METRIC_NRMSE_QUARTILES) {
        MERE_TRY(quartile_gap(data, j, &unit));
        unit *= column->factor;
    }
    if (unit == 0) {
        return mere_fail(MERE_EINVAL, "%s does not exist, since column %zu of the truth has %s",
                         metric_names[metric], j + 1,
                         metric == MERE_METRIC_NRMSE_MEAN ? "a mean of 0" : "no spread");
    }
    const double loss = column->loss / column->count;
    *score = metric == MERE_METRIC_R2    ? 1 - loss / unit
             : metric == MERE_METRIC_MSE ? loss * own * own
             : metric == MERE_METRIC_MAE ? loss * own
                                         : sqrt(loss) / unit;
    return isfinite(*score) ? MERE_OK : refuse_values(data);
}

static mere_status check_table(mere_predictions data, const void *result) {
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
    const mere_predictions given = {rows, cols, truth, predicted};
    MERE_TRY(check_table(given, scores));
    if (!mere_metric_name(metric) || (size_t)columns > MERE_COLUMNS_APART) {
        return mere_fail(MERE_EINVAL, "there is no metric %d with columns %d", metric, columns);
    }
    const mere_predictions data = columns == MERE_COLUMNS_POOLED
                                      ? (mere_predictions){rows * cols, 1, truth, predicted}
                                      : given;
    const bool rooted =
        metric != MERE_METRIC_MSE && metric != MERE_METRIC_MAE && metric != MERE_METRIC_R2;
    mere_tally_column *tallies = mere_tally_columns(data, needed_for(metric));
    mere_status status = tallies ? MERE_OK : MERE_ENOMEM;
    double mean = 0;
    for (size_t j = 0; status == MERE_OK && j < data.cols; j++) {
        double score = 0;
        status = isfinite(tallies[j].loss + tallies[j].squares)
                     ? score_column(metric, data, j, &tallies[j], &score)
                     : refuse_values(given);
        mean = rooted ? hypot(mean, score / sqrt((double)data.cols))
                      : mean + score / (double)data.cols;
        if (columns == MERE_COLUMNS_APART) {
            scores[j] = score;
        }
    }
    if (status == MERE_OK && columns != MERE_COLUMNS_APART) {
        *scores = mean;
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
    const mere_predictions data = {rows, cols, truth, predicted};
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

static bool is_valid(mere_predictions data, size_t t, const mere_tally_column *tallies,
                     double threshold) {
    double excess = 0;
    for (size_t j = 0, k = t * data.cols; j < data.cols; j++, k++) {
        const double error = (data.predicted[k] - data.truth[k]) * tallies[j].factor;
        if (!isnan(data.truth[k]) && mere_column_variance(&tallies[j]) > 0) {
            excess += error * error / mere_column_variance(&tallies[j]) - threshold * threshold;
        }
    }
    return excess <= 0;
}

mere_status mere_valid_steps(size_t rows, size_t cols, const double *truth, const double *predicted,
                             double threshold, size_t *steps) {
    const mere_predictions data = {rows, cols, truth, predicted};
    const mere_predictions perfect = {rows, cols, truth, truth};
    MERE_TRY(check_table(data, steps));
    if (!(threshold > 0 && isfinite(threshold))) {
        return mere_fail(MERE_EINVAL, "the threshold must be above 0, not %g", threshold);
    }
    mere_tally_column *tallies = mere_tally_columns(perfect, MERE_MOMENTS);
    if (!tallies) {
        return MERE_ENOMEM;
    }
    double variances = 0;
    for (size_t j = 0; j < cols; j++) {
        variances += isfinite(tallies[j].squares) ? mere_column_variance(&tallies[j]) : INFINITY;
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
