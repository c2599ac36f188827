// What all readouts of the form y = W z + bias share. They hold "weights" and "bias" once trained,
// and have options of those names through which a user may give them.
#ifndef MERE_LAYERS_READOUTS_LINEAR_H
#define MERE_LAYERS_READOUTS_LINEAR_H

#include "layers/layer.h"

#define MERE_LINEAR_OPTIONS(kind)                                                                  \
    {MERE_OPTION(kind, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,    \
     .help = "the number of features, which is only checked"},                                     \
        {MERE_OPTION(kind, outputs, MERE_COUNT), .optional = true, .min = 1,                       \
         .max = MERE_MOST_WIDTH, .help = "the number of outputs; the model's if absent"},          \
        {MERE_OPTION(kind, weights, MERE_WEIGHTS), .optional = true,                               \
         .help = "weights to use until it is trained, outputs x features"},                        \
    {                                                                                              \
        MERE_OPTION(kind, bias, MERE_WEIGHTS), .optional = true,                                   \
                                               .help = "the bias that goes with given weights"     \
    }

mere_status mere_linear_build(mere_layer *layer, mere_builder *builder);

// Leaves *packed NULL while there are no weights.
mere_status mere_linear_pack(const mere_layer *layer, void **packed, size_t *multiply_adds);
void mere_linear_release(void *packed);
void mere_linear_forward(const mere_layer *layer, const mere_block *block);
void mere_linear_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                       mere_slice out);

#define MERE_LINEAR_SLOTS                                                                          \
    .readout = true, .pack = mere_linear_pack, .release = mere_linear_release,                     \
    .forward = mere_linear_forward, .lower = mere_linear_lower

#endif
