// The long memory of a fractional derivative, at a cost that hardly grows with its length.
#ifndef MERE_LAYERS_SPIKING_FRACTIONAL_H
#define MERE_LAYERS_SPIKING_FRACTIONAL_H

#include "kernels/spikes.h"

enum { MERE_MOST_LAGS = 20000 };
#define MERE_LEAST_ORDER 0.001

// The weights c[k] of lags k = 1, 2, ... in a derivative of some order.
typedef struct {
    enum {
        MERE_GRUNWALD_WEIGHTS,  // (-1)^k binomial(order, k)
        MERE_L1_WEIGHTS,        // (k + 1)^(1 - order) - k^(1 - order)
    } scheme;
    double order;
    size_t lags;
} mere_lag_weights;

// 1 + the sum of (-1)^k c[k], which decides how long a step may be and still be stable.
double mere_alternating_sum(mere_lag_weights weights);

// Prepares to recall `scale` times the weighted sum, to rounding. The ring has room for a whole
// step's rows beyond those that are read.
mere_status mere_recall_init(mere_recall *recall, mere_lag_weights weights, double scale,
                             size_t micro_steps);

#endif
