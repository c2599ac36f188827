// What analysis and shrinking need of a spiking layer. Each `memory` has one lane, as a state's
// has.
#ifndef MERE_LAYERS_SPIKING_SPIKING_H
#define MERE_LAYERS_SPIKING_SPIKING_H

#include "layers/layer.h"

extern const mere_layer_ops mere_spiking_ops;

// If so, the layer's options are a mere_spiking_options.
static inline bool mere_is_spiking(const mere_layer *layer) {
    return layer->ops == &mere_spiking_ops;
}

// One real for each neuron (see mere_real_get): whether it fired in the last micro step, and how
// often it fired in the last step.
const void *mere_spiking_flags(const mere_layer *layer, const mere_memory *memory);
const void *mere_spiking_counts(const mere_layer *layer, const mere_memory *memory);

// The spikes of all neurons in the last step.
double mere_spiking_total(const mere_layer *layer, const mere_memory *memory);

// Makes a neuron send one more spike, which its targets take in at the next micro step. Its own
// voltage and count stay as they are. Returns false, and changes nothing, if it has just fired.
// A "fire_first" neuron is instead raised above its threshold, so its spike is counted.
bool mere_spiking_add_spike(const mere_layer *layer, const mere_memory *memory, size_t neuron);

// In steps: the time constants of the membrane and the synapse. Without a leak the first is huge.
typedef struct {
    double membrane, synapse;
} mere_time_scales;
mere_time_scales mere_spiking_time_scales(const mere_layer *layer);

// Gives each neuron of `to` the mean state of its group: groups[i] is where neuron i of `from`
// goes, or SIZE_MAX if nowhere. The layers must have the same options, but for their weights and
// size, and `to` may have lost "stdp". The caller also copies the clock. Unless every neuron keeps
// its place, the charges of heterogeneous synapses are shared out evenly.
mere_status mere_spiking_carry_state(const mere_layer *to, const mere_memory *to_memory,
                                     const mere_layer *from, const mere_memory *from_memory,
                                     const size_t *groups);

#endif
