// Peaks of the autocorrelation, pooled over the series. That of the changes shows a sharp season
// under any trend, and that of the detrended values a smooth one under noise.
#include "forecast/seasons.h"

#include "base/order.h"

#include <string.h>

enum { MOST_ROWS = 12000, MOST_VALUES = 40000, LONGEST_PERIOD = 2100 };  // a week of five minutes

// Clips the values to a little beyond their tenth and ninetieth percentiles, which glitches do not
// move, and scales them by that range. Missing ones take the median.
static void winsorise(double *values, size_t rows, double *sorted) {
    size_t count = 0;
    for (size_t t = 0; t < rows; t++) {
        sorted[count] = values[t];
        count += isfinite(values[t]) != 0;
    }
    qsort(sorted, count, sizeof *sorted, mere_ascending);
    const double middle = count ? sorted[count / 2] : 0;
    const double wide = count ? sorted[count - 1] - sorted[0] : 0;
    const double range = count ? sorted[count - 1 - count / 10] - sorted[count / 10] : 0;
    for (size_t t = 0; t < rows; t++) {
        const double value = (values[t] - middle) / (range > 0 ? range : wide);
        values[t] = isfinite(value) ? fmax(fmin(value, 1.5), -1.5) : 0;
    }
}

static void detrend(double *values, size_t rows) {
    const double n = (double)rows;
    double mean = 0;
    double slope = 0;
    for (size_t t = 0; t < rows; t++) {
        mean += values[t] / n;
        slope += 12 * ((double)t - (n - 1) / 2) * values[t] / (n * (n * n - 1));
    }
    for (size_t t = 0; t < rows; t++) {
        values[t] -= mean + slope * ((double)t - (n - 1) / 2);
    }
}

// Adds each lag's products, in units of the values' variance.
static void correlate(const double *values, size_t rows, size_t lags, double *restrict products) {
    double variance = 0;
    for (size_t t = 0; t < rows; t++) {
        variance += values[t] * values[t] / (double)rows;
    }
    for (size_t t = 0; variance > 1e-12 && t < rows; t++) {
        const double factor = values[t] / variance;
        const size_t count = mere_min(lags, rows - t);
        for (size_t lag = 0; lag < count; lag++) {
            products[lag] += factor * values[t + lag];
        }
    }
}

static void pool(const mere_data *data, size_t lags, double *values, double *of_changes,
                 double *of_levels) {
    size_t taken = 0;
    for (size_t k = 0; k < data->count * data->targets && taken < MOST_VALUES; k++) {
        const size_t all = data->series[k / data->targets].rows;
        const size_t rows = mere_min(all, MOST_ROWS);
        if (rows < 8) {
            continue;
        }
        const double *column = mere_data_targets(data, k / data->targets) +
                               (all - rows) * data->targets + k % data->targets;
        for (size_t t = 0; t + 1 < rows; t++) {
            values[t] = column[(t + 1) * data->targets] - column[t * data->targets];
        }
        winsorise(values, rows - 1, values + rows);
        detrend(values, rows - 1);
        correlate(values, rows - 1, lags, of_changes);
        for (size_t t = 0; t < rows; t++) {
            values[t] = column[t * data->targets];
        }
        winsorise(values, rows, values + rows);
        detrend(values, rows);
        correlate(values, rows, lags, of_levels);
        taken += rows;
    }
}

// The first peak that is nearly as high as the highest, among those that follow a clear dip; 0 if
// none is more than chance.
static size_t first_peak(const double *r, size_t lags) {
    const double least = fmax(3 * sqrt(r[0]), 0.08 * r[0]);
    double highest = least;
    for (int pass = 0; pass < 2; pass++) {
        double lowest = r[1];
        for (size_t lag = 2; lag + 1 < lags; lag++) {
            lowest = fmin(lowest, r[lag]);
            bool peak = r[lag] > least && r[lag] - lowest > least;
            for (size_t near = lag - lag / 4 - 1; peak && near <= lag + lag / 4 + 1 && near < lags;
                 near++) {
                peak = near == 0 || r[near] <= r[lag];
            }
            if (peak && pass == 1 && r[lag] >= 0.7 * highest) {
                return lag;
            }
            highest = peak ? fmax(highest, r[lag]) : highest;
        }
    }
    return 0;
}

// The first multiple of a period that stands well above the multiples beside it, as a week does
// among days.
static size_t outstanding_multiple(const double *r, size_t lags, size_t period) {
    const double least = fmax(3 * sqrt(r[0]), 0.015 * r[0]);
    for (size_t lag = 2 * period; period > 0 && lag + period < lags; lag += period) {
        if (r[lag] - (r[lag - period] + r[lag + period]) / 2 > least) {
            return lag;
        }
    }
    return 0;
}

static void insert(size_t *periods, size_t *count, size_t period) {
    size_t at = 0;
    while (at < *count && periods[at] < period) {
        at++;
    }
    if (period > 1 && (at == *count || periods[at] != period)) {
        memmove(periods + at + 1, periods + at, (*count - at) * sizeof *periods);
        periods[at] = period;
        ++*count;
    }
}

mere_status mere_find_periods(const mere_panel *panel, size_t *periods, size_t *count) {
    const size_t lags = mere_min(mere_min(panel->length, MOST_ROWS) * 2 / 5, LONGEST_PERIOD) + 3;
    double *of_changes = mere_alloc(2 * (lags + MOST_ROWS), sizeof(double));
    MERE_TRY(of_changes ? MERE_OK : MERE_ENOMEM);
    double *of_levels = of_changes + lags;
    pool(&panel->data, lags, of_levels + lags, of_changes, of_levels);
    const size_t sharp = first_peak(of_changes, lags);
    *count = 0;
    insert(periods, count, sharp);
    insert(periods, count, outstanding_multiple(of_changes, lags, sharp));
    insert(periods, count, first_peak(of_levels, lags));
    free(of_changes);
    return MERE_OK;
}
