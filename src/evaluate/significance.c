#include "evaluate/significance.h"

#include <assert.h>
#include <math.h>

double mere_noise_share(size_t rows) {
    return fmin(0.005 + 1.2 / sqrt((double)rows), 0.5);
}

double mere_error_ratio(const double *next, const double *best) {
    const double rounding = 1e-13;
    double sum = 0;
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
        const double ratio = log((next[fold] + rounding) / (best[fold] + rounding));
        sum += ratio;
        least = fmin(least, ratio);
        most = fmax(most, ratio);
    }
    static_assert(MERE_MOST_FOLDS == 3, "the median is what the extremes leave");
    return exp(fmax(sum - least - most, sum / MERE_MOST_FOLDS));
}

double mere_real_gain_ratio(size_t rows) {
    return pow(1 - mere_noise_share(rows), 2);
}

bool mere_loss_is_real(double after, double before, size_t rows) {
    // the errors of neighbouring rows are alike, so it takes many to make one independent sample
    enum { ALIKE_ROWS = 40 };
    return after * sqrt(mere_real_gain_ratio(rows / ALIKE_ROWS + 1)) > before;
}

bool mere_accuracy_fell(double after, double before, size_t cases) {
    const double share = (after + before) / 2;
    return before - after > 2 * sqrt(share * (1 - share) / (double)cases);
}

bool mere_gain_is_real(const double *next, const double *best, size_t rows) {
    bool real = mere_error_ratio(next, best) < mere_real_gain_ratio(rows);
    for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
        real &= next[fold] <= (1 + mere_noise_share(rows)) * best[fold];
    }
    return real;
}

double mere_typical_error(const double *folds) {
    // the floor keeps a fold without rows or errors from hiding the others
    const double floor_share = 0.003;
    const double floor = floor_share * (folds[0] + folds[1] + folds[2]);
    return 3 * cbrt(folds[0] + floor) * cbrt(folds[1] + floor) * cbrt(folds[2] + floor) /
           (1 + 3 * floor_share);
}

bool mere_gain_is_consistent(const double *next, const double *best) {
    // a fold that halves the RMSE is as convincing as one that does better still
    const double least_ratio = 0.25;
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
        if (best[fold] > 0) {
            const double gain = -log(fmax(next[fold] / best[fold], least_ratio));
            count++;
            sum += gain;
            squares += gain * gain;
        }
    }
    const double mean = sum / fmax(count, 1);
    const double variance = (squares - sum * mean) / fmax(count - 1, 1);
    return mean > 0 && mean * mean > 4 * variance;
}
