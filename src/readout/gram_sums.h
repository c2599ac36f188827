// What Gram sums hold, in either of their forms.
#ifndef MERE_READOUT_GRAM_SUMS_H
#define MERE_READOUT_GRAM_SUMS_H

#include "base/error.h"

typedef struct {
    size_t features, outputs;
    size_t width;     // of a row
    double *shift;    // width, with 0 under the 1; the three arrays are one block that starts here
    double *squares;  // the sum of each target's squares
    double *gram;     // (features + 1) x width: row[i] row[j] for j >= i
    double *work;     // NULL unless they are factored, as readout/factor.h describes
} mere_gram_sums;

#endif
