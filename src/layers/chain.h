// The chain, which also joins a cell to its modifiers and makes up a model's body.
#ifndef MERE_LAYERS_CHAIN_H
#define MERE_LAYERS_CHAIN_H

#include "layers/layer.h"

extern const mere_layer_ops mere_chain_ops;

// Builds the first `count` specs, or those before a NULL, as children, and measures the chain.
mere_status mere_chain_link(mere_layer *chain, mere_spec *const *specs, size_t count,
                            mere_builder *builder);

// Works out the chain's width and buffer from its children.
void mere_chain_measure(mere_layer *chain);

// The width after a list of layers that ends with NULL.
double mere_chain_width(mere_spec *const *specs, double inputs, mere_totals *totals);

#endif
