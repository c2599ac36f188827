// Fits very many features with a given penalty: sums of rounded rows give weights that are nearly
// right, and another pass over the exact rows, which needs no sums of products, corrects them.
#ifndef MERE_READOUT_FAST_MIXED_PRECISION_H
#define MERE_READOUT_FAST_MIXED_PRECISION_H

#include "readout/gather.h"
#include "readout/solutions.h"

typedef struct {
    const mere_model *model;
    const mere_training *training;
    mere_sorter sorter;  // of one part
    size_t rows;         // in it
    const mere_regression *regression;
    double penalty;
} mere_mixed_fit;

// Whether the rounded sums save more than the second pass costs, and the model may take one.
bool mere_mixed_fit_pays(const mere_mixed_fit *fit);

// Records the solution, unless the corrections do not settle.
mere_status mere_fit_mixed(const mere_mixed_fit *fit, const mere_solution *solution, bool *solved);

#endif
