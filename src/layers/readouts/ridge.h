// What fitting needs to know of a ridge readout.
#ifndef MERE_LAYERS_READOUTS_RIDGE_H
#define MERE_LAYERS_READOUTS_RIDGE_H

#include "layers/layer.h"

// The factor on one feature's penalty, from "penalty_scale" and "favoured" together.
double mere_ridge_penalty_scale(const mere_layer *ridge, size_t feature);

#endif
