// Spike-timing-dependent plasticity of a population's recurrent weights.
#ifndef MERE_LAYERS_SPIKING_STDP_H
#define MERE_LAYERS_SPIKING_STDP_H

#include "layers/spiking/population.h"

// Each neuron's traces of its own spikes, in the order of their planes.
enum { MERE_TRACE_PLUS, MERE_TRACE_MINUS, MERE_TRACE_INHIBITORY, MERE_STDP_TRACES };

// What one micro step needs to know of a neuron, gathered so that the loops need not branch.
typedef struct {
    double sign;       // of the weights from it
    double excites;    // 1 or 0
    double growth;     // of the weights from it to a neuron that fires
    double limit;      // on their size after that; none if it has fired too, as they change again
    double change[2];  // of the inhibitory and the excitatory weights to it from one that fires
} mere_stdp_neuron;

struct mere_stdp {
    mere_stdp_neuron *neurons;
    mere_filters traces;
    uint32_t *slots;    // in the fanout, of each entry of the held weights
    uint32_t *entries;  // of each slot; UINT32_MAX for padding
    bool bounded;       // no weight is above the limit
};

// Packs the weights so that they can change in place. They must obey Dale's law.
mere_status mere_stdp_pack(const mere_layer *layer, mere_population *population, size_t part_rows);
void mere_stdp_free(mere_stdp *stdp);

// Applies the spikes that the state's flags show, before they have joined the traces, to the packed
// weights and to `weights`, which the spec holds.
void mere_stdp_learn(const mere_layer *layer, mere_matrix *weights, void *state);

#endif
