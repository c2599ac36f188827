// Divides the rows that have a given target into a first part and the folds that follow it.
#ifndef MERE_READOUT_FOLDS_H
#define MERE_READOUT_FOLDS_H

#include "readout/gather.h"

#define MERE_ANY_OUTPUT SIZE_MAX

typedef struct {
    const mere_training *training;
    size_t outputs, output;  // the latter may be MERE_ANY_OUTPUT
    size_t folds;            // may be 0
    size_t rows;             // in all parts
    size_t *borders;         // for each series, the row at which each fold begins
} mere_folds;

// The caller frees folds->borders, even after a failure.
mere_status mere_folds_init(mere_folds *folds, const mere_training *training, size_t outputs,
                            size_t output, size_t fold_count);

mere_sorter mere_folds_sorter(const mere_folds *folds);

// A place from 0 to 1. Steps of the golden ratio leave no long gaps, and keep time with no cycle.
static inline double mere_even_place(size_t index) {
    const double turns = 0.6180339887498949 * (double)index;
    return turns - (double)(size_t)turns;
}

#endif
