// Pooling by counting steps, on a single stream. Counts are reals, as all state is.
#ifndef MERE_KERNELS_COUNTS_H
#define MERE_KERNELS_COUNTS_H

#include "kernels/target.h"
#include "kernels/view.h"

enum { MERE_COUNTED_STEPS = 64 };  // the most in one call

// A value must pass another by this much to count, so that rounding decides nothing where the
// input is flat.
#define MERE_COUNT_MARGIN 1e-5

// All kinds of count turn to NaN if the last step is not finite, so that divergence is seen.
typedef struct {
    // Adds the steps at which an input is above a threshold. Both arrays are levels x width.
    void (*above)(void *counts, const void *thresholds, size_t levels, const mere_view *in);

    // Adds the steps at which an input is positive and the greatest of its rivals, and after those
    // counts, the steps at which it is negative and the least. Rivals are width / rivals apart.
    void (*wins)(void *counts, size_t rivals, const mere_view *in);

    // Adds log(1 + gain |input|) for each step.
    void (*amplitudes)(void *sums, double gain, const mere_view *in);

    void (*divide)(void *shares, const void *counts, size_t count, double steps);
} mere_counts_kernels;

MERE_DECLARE_KERNELS(counts)

#endif
