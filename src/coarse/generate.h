// Inputs for a model that has neither data nor an excerpt of it, from what its task remembers.
#ifndef MERE_COARSE_GENERATE_H
#define MERE_COARSE_GENERATE_H

#include "model/model.h"

// A forecaster gives its own forecasts, if they have the data's mean and deviation. Any other model
// gets noise of every colour with those, so that what holds on it holds on any inputs of that size.
// *excerpt is NULL if the model does not know its scaling and its error.
mere_status mere_generate_inputs(const mere_model *model, uint64_t seed, mere_excerpt **excerpt);

#endif
