// What fitting needs to know of a ridge readout.
#ifndef MERE_LAYERS_READOUTS_RIDGE_H
#define MERE_LAYERS_READOUTS_RIDGE_H

#include "layers/layer.h"

extern const mere_layer_ops mere_ridge_ops;

// Whether a readout of any kind is a ridge with "bounded".
bool mere_ridge_is_bounded(const mere_layer *readout);

// What such a readout holds as "limits" once it is fitted, or else NULL: each output's least value,
// then each one's greatest, in the model's scaled units.
const double *mere_ridge_limits(const mere_layer *readout);

// The factor on one feature's penalty, from "penalty_scale" and "favoured" together.
double mere_ridge_penalty_scale(const mere_layer *ridge, size_t feature);

#endif
