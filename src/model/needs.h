// The least that a description calls for, found without drawing anything. A job that cannot fit in
// memory is then refused at once, and not after minutes of building.
#ifndef MERE_MODEL_NEEDS_H
#define MERE_MODEL_NEEDS_H

#include "spec/spec.h"

typedef struct {
    double features;
    double bytes;              // of the weights that are still to be drawn and packed
    size_t lags;               // the steps that its delay lines reach back, added up
    const mere_spec *readout;  // or NULL
} mere_needs;

// The network has passed mere_spec_check.
mere_needs mere_least_needs(const mere_spec *network, size_t inputs);

#endif
