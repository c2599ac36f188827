// Memory capacity (Jaeger 2001): how much of its past input a model can give back.
#ifndef MERE_CAPACITY_H
#define MERE_CAPACITY_H

#include "model.h"

typedef struct {
    size_t lags;
    size_t rows;           // of the signal; 0 for 10 x lags
    const double *signal;  // NULL to draw it from U(-0.8, 0.8)
    size_t seed;           // of that draw
    size_t test_rows;      // 0 for a fifth of `rows`
    const mere_progress *progress;
} mere_capacity_options;

// Fits a copy of a model with one input to recall the signal of 1 to `lags` steps ago, with a fresh
// readout like its own, or a ridge if it has none. Each lag's capacity is the squared correlation
// on the last rows, which are not fitted. `capacities` has room for `lags` values, or is NULL.
MERE_API mere_status mere_memory_capacity(const mere_model *model,
                                          const mere_capacity_options *options, double *capacities,
                                          double *total);

#endif
