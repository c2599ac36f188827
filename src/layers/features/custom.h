// What the layers that call back into the user's program share.
#ifndef MERE_LAYERS_FEATURES_CUSTOM_H
#define MERE_LAYERS_FEATURES_CUSTOM_H

#include "layers/layer.h"

void mere_count_callback_owner(void *pointer, int change);

// Takes one row of one lane through the layer, and gives NULL or a message. The row lies at the
// start of the layer's scratch, as doubles: the input, the state and then the output.
typedef const char *mere_row_step(const mere_layer *layer, const mere_custom_row *row);

void mere_forward_by_rows(const mere_layer *layer, const mere_block *block, mere_row_step *step);

#endif
