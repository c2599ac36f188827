// Sound. A step of a model of sound is a block of consecutive samples from -1 to 1, so only its
// first layer works at the sample rate, and all others once for each block. Fitting
// sequences that have a `sample_rate` puts `bands` before the classifier.
#ifndef MERE_SOUND_H
#define MERE_SOUND_H

#include "model.h"

// The energy in each of `count` bands, spaced evenly on the mel scale from `low` to `high` hertz:
// (log(floor + mean square over this step and the one before) - mean) / deviation.
// clang-format off
#define MERE_FIELDS_bands(X)                                                                       \
    X(double, sample_rate) X(size_t, count) X(double, low) X(double, high) X(double, floor)        \
    X(mere_spec *, mean) X(mere_spec *, deviation)
// clang-format on
typedef MERE_STRUCT(bands) mere_bands_options;
#define mere_bands(...) MERE_SPEC(bands, __VA_ARGS__)

// The samples in a step that the command and Python use: those of 10 ms.
static inline size_t mere_sound_step(double sample_rate) {
    return sample_rate < 200 ? 1 : (size_t)(sample_rate / 100);
}

// That of a model whose first layer is `bands`; 0 for any other.
MERE_API double mere_sample_rate(const mere_model *model);

#endif
