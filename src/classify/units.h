// The parts of a model of sequences that can be taken out one by one, each with the features that
// only it makes. In a bank of filters that a pool follows, a unit is a filter or a group of rivals.
// Any other branch beside such banks is one unit.
#ifndef MERE_CLASSIFY_UNITS_H
#define MERE_CLASSIFY_UNITS_H

#include "model/model.h"

typedef struct {
    double neurons, features, multiply_adds;
} mere_extent;

typedef struct {
    size_t count, features;
    size_t *unit_of;  // each feature
    mere_extent *extents;
} mere_units;

// Whether the model's features come from such a bank, alone or beside other branches.
bool mere_has_pooled_filters(const mere_model *model);

// Release them even after a failure.
mere_status mere_units_init(mere_units *units, const mere_model *model);
void mere_units_release(mere_units *units);

// Leaves a model with only the kept features, which are those of some units, and with a ridge
// readout that has no weights. After a failure it is only fit to be freed.
mere_status mere_keep_features(mere_model *model, const bool *kept);

#endif
