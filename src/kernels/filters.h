// Banks of filters on a single stream. The filters lie side by side in the vector lanes, so short
// sequences and single steps fill the vectors as well as long runs do.
#ifndef MERE_KERNELS_FILTERS_H
#define MERE_KERNELS_FILTERS_H

#include "kernels/target.h"
#include "kernels/view.h"

enum {
    MERE_PANEL = 16,         // filters that are stored together, and read the same taps
    MERE_FILTER_STEPS = 64,  // the most in one call
};

// The past of one input. The ring is followed by a copy of its first MERE_FILTER_STEPS entries, so
// that the steps of a call can be read from anywhere without wrapping.
typedef struct {
    void *ring;
    size_t size, position;
    void *latest;  // the input, and then what was made of it
    bool difference, first;
    double leak;
} mere_line;

// Panel p has the entries from starts[p] up to starts[p + 1]. Each is the number of a tap, and
// MERE_PANEL weights.
typedef struct {
    size_t *starts;
    uint32_t *taps;
    void *weights;
} mere_panels;

typedef struct {
    // Adds some steps of one feature to its line.
    void (*record)(const mere_line *line, const mere_view *in, size_t feature);

    // Each tap points to its value at the first step, which those of the later steps follow.
    void (*convolve)(const mere_panels *panels, const void *const *taps, const mere_view *out);

    // Replaces each drive by the real part of its oscillator. `state` has the real parts and then
    // the imaginary ones. `factors` has those of the poles, and then those of the drives' gains.
    // Each of these six arrays is padded to a multiple of MERE_PANEL.
    void (*oscillate)(const void *factors, void *state, const mere_view *drives);
} mere_filters_kernels;

MERE_DECLARE_KERNELS(filters)

#endif
