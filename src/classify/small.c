#include "classify/small.h"

enum { TAPS = 3, DILATIONS = 3, FILTERS_IN_A_BRANCH = 256 };

// A branch costs code and a history of its own, so the dilations are few and far apart. An
// amplitude needs no threshold, and says more than a share of steps above one.
mere_spec *mere_short_filters(size_t steps) {
    mere_spec *branches[2 * DILATIONS + 1] = {NULL};
    for (size_t k = 0, dilation = 1; k < DILATIONS; k++, dilation *= TAPS) {
        const bool fits = k == 0 || steps == 0 || TAPS * dilation <= steps;
        for (size_t centred = 0; fits && centred < 2; centred++) {
            branches[2 * k + centred] =
                mere_chain(mere_convolution(FILTERS_IN_A_BRANCH, .channels = 2, .taps = TAPS,
                                            .dilation = dilation, .centred = centred,
                                            .smoothing = fmax(1, (double)dilation / 2)),
                           mere_pool(.statistic = MERE_AMPLITUDE));
        }
    }
    return mere_network(mere_list(MERE_SPEC(parallel, branches), mere_ridge()),
                        .precision = MERE_F32);
}

mere_spec *mere_compact_reservoir(size_t neurons, size_t channels) {
    mere_spec *cell =
        mere_esn(neurons, .weights = mere_sparse(.radius = 0.9, .degree = mere_min(neurons, 3)),
                 .input_weights = mere_uniform(1.2 / sqrt(fmin((double)channels, 24))),
                 .leak = mere_log_uniform(.low = 0.05, .high = 1));
    return mere_network(mere_list(cell, mere_pool(), mere_ridge()));
}
