// Descriptions of classifiers that make the most of a few hundred bytes.
#ifndef MERE_CLASSIFY_SMALL_H
#define MERE_CLASSIFY_SMALL_H

#include "model/model.h"

// Many short filters of few channels, with one threshold each, from which shrinking picks a few.
// `steps` is the sequences' length, or 0 if they differ.
mere_spec *mere_short_filters(size_t steps);

// A sparse reservoir with slow and fast neurons, whose mean state is read out. It needs
// fine-tuning.
mere_spec *mere_compact_reservoir(size_t neurons, size_t channels);

#endif
