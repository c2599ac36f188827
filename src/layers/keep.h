// Cutting a layer down to some of its neurons.
#ifndef MERE_LAYERS_KEEP_H
#define MERE_LAYERS_KEEP_H

#include "layers/layer.h"

// The `keep` slot of a layer that has the option "neurons". "weights" keeps rows and columns, and
// vectors, "input_weights" and "feedback_weights" keep rows. Any other matrix is drawn anew.
mere_status mere_keep_neurons(const mere_layer *layer, const size_t *kept, size_t count);

#endif
