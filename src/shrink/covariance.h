// The centred sums of products of rows that come one at a time.
#ifndef MERE_SHRINK_COVARIANCE_H
#define MERE_SHRINK_COVARIANCE_H

#include "readout/equations.h"

typedef struct {
    mere_gram_sums moments;
    double *batch;
    size_t waiting;
    bool shifted, finished;
    mere_equations equations;  // once it is finished
} mere_covariance;

// Release it even after a failure.
mere_status mere_covariance_init(mere_covariance *sums, size_t features, size_t outputs);
void mere_covariance_release(mere_covariance *sums);

// The next row, which the caller fills in and then adds.
static inline double *mere_covariance_features(const mere_covariance *sums) {
    return sums->batch + sums->waiting * sums->moments.width;
}

static inline double *mere_covariance_targets(const mere_covariance *sums) {
    return mere_covariance_features(sums) + sums->moments.features + 1;
}

void mere_covariance_add(mere_covariance *sums);
mere_status mere_covariance_finish(mere_covariance *sums);

// Of finished sums. Targets are numbered from features + 1 on.
static inline double mere_covariance_mean(const mere_covariance *sums, size_t entry) {
    return sums->moments.shift[entry] + sums->equations.mean[entry];
}

// The mean of the diagonal from feature `first` on, but always above 0.
double mere_covariance_scale(const mere_covariance *sums, size_t first);

#endif
