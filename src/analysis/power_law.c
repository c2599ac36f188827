// The maximum-likelihood exponent of a discrete power law with both ends cut off.
#include "base/memory.h"

#include <math.h>

enum { FEWEST_VALUES = 20, LEAST_SPAN = 4, EXACT_TERMS = 500, HALVINGS = 50 };
static const double steepest = 16;

// Sums of x^-exponent times 1, log x and its square, with x in units of the law's least value.
typedef struct {
    double total, logs, squares;
} moments;

// Past the first terms, neighbours that differ by a part in EXACT_TERMS are taken together.
static moments sum_range(const mere_power_law *law, double exponent, size_t first, size_t last) {
    moments sums = {0};
    for (size_t x = first, left = last - first + 1; left > 0;) {
        const size_t width = mere_min(mere_max(x / EXACT_TERMS, 1), left);
        const double log_x = log(((double)x + (double)(width - 1) / 2) / (double)law->least);
        const double term = (double)width * exp(-exponent * log_x);
        sums = (moments){sums.total + term, sums.logs + term * log_x,
                         sums.squares + term * log_x * log_x};
        x += width;
        left -= width;
    }
    return sums;
}

// The likelihood peaks where the law's mean logarithm, which falls with the exponent, is the
// data's.
static void solve(mere_power_law *law, double mean_log) {
    double low = -steepest;
    double high = steepest;
    moments sums = {0};
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        sums = sum_range(law, middle, law->least, law->most);
        *(sums.logs / sums.total > mean_log ? &low : &high) = middle;
    }
    if (low > -steepest && high < steepest) {
        const double variance = sums.squares / sums.total - mean_log * mean_log;
        law->exponent = (low + high) / 2;
        law->error = 1 / sqrt((double)law->fitted * variance);
    }
}

static void describe_bins(mere_power_law *law, size_t count) {
    const bool known = !isnan(law->exponent);
    const double total = known ? sum_range(law, law->exponent, law->least, law->most).total : NAN;
    for (size_t bin = 0; bin < law->bins; bin++) {
        const size_t first = (size_t)1 << bin;
        const size_t last = first + (first - 1);
        const size_t from = mere_max(first, law->least);
        const size_t to = mere_min(last, law->most);
        law->centres[bin] = sqrt((double)first * (double)last);
        law->densities[bin] /= (double)count * (double)first;
        law->law[bin] = known && from <= to
                            ? sum_range(law, law->exponent, from, to).total / total *
                                  (double)law->fitted / ((double)count * (double)first)
                            : NAN;
    }
}

mere_status mere_fit_power_law(const size_t *values, size_t count, size_t least, size_t most,
                               mere_power_law *law) {
    if ((count > 0 && !values) || !law || least == 0) {
        return mere_fail(MERE_EINVAL, "a power law needs values, and a least one of 1 or more");
    }
    *law = (mere_power_law){.exponent = NAN, .error = NAN, .least = least};
    double logs = 0;
    for (const size_t *x = values; count > 0 && x < values + count; x++) {
        if (*x >= least && *x <= most) {
            logs += log((double)*x / (double)least);
            law->fitted++;
        }
        if (*x > 0) {
            const size_t bin = 63 - (size_t)__builtin_clzll(*x);
            law->densities[bin]++;
            law->bins = mere_max(law->bins, bin + 1);
        }
        law->most = mere_max(law->most, mere_min(*x, most));
    }
    if (law->fitted >= FEWEST_VALUES && law->most / LEAST_SPAN >= least) {
        solve(law, logs / (double)law->fitted);
    }
    describe_bins(law, count);
    return MERE_OK;
}
