// The core that all spiking layers share. Only this folder includes it.
#ifndef MERE_LAYERS_SPIKING_POPULATION_H
#define MERE_LAYERS_SPIKING_POPULATION_H

#include "kernels/affine.h"
#include "layers/layer.h"
#include "layers/spiking/fractional.h"

// What the options mean for one micro step.
typedef struct {
    mere_membrane membrane;
    double keep;              // of the voltage, unless each neuron has its own leak
    double start;             // the voltage at rest
    mere_lag_weights memory;  // of the neurons; no lags if they have none
    double longest_wait;      // in micro steps, where waits are random; else 0
    double membrane_time;     // in steps

    mere_filters filters;             // of the synapses; may be empty
    mere_lag_weights synapse_memory;  // with an order of 0 unless they are fractional
    double synapse_gain;              // of a fractional synapse
    double synapse_time;              // in steps
} mere_dynamics;

typedef struct {
    const char *const *reads;  // the options that only some rows of its table read
    mere_status (*derive)(const mere_spec *spec, mere_dynamics *dynamics);
} mere_spiking_part;

#define MERE_READS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Both are indexed by the option's value, and end with an empty row.
extern const mere_spiking_part mere_neuron_table[], mere_synapse_table[];
extern const char *const mere_neuron_names[], *const mere_synapse_names[];

// Refuses settings that are unstable or past a limit.
mere_status mere_derive_dynamics(const mere_spec *spec, mere_dynamics *dynamics);

// The whole micro steps in a "memory" or "synapse_memory" option, of which `least` are needed.
mere_status mere_memory_length(const mere_spec *spec, const char *name, double steps, size_t least,
                               size_t *length);

// Refuses an explicit step that takes away `limit` times the value or more.
mere_status mere_check_stable(const char *name, double loss, double limit);

// Where a filter keeps its planes in the state, and its ring in the history.
typedef struct {
    size_t plane, ring;
} mere_filter_place;

enum { MERE_VOLTAGE_PLANE, MERE_FLAG_PLANE, MERE_COUNT_PLANE };

// The state is `planes` planes, then the charges of heterogeneous synapses. The history is
// `ring_rows` planes. A plane of 0 below means that there is none.
typedef struct {
    size_t stride, planes, ring_rows;
    size_t waits, trace, stdp_traces;
    size_t shown;  // the plane that is the output, which may be 0
    mere_filter_place neuron_memory;

    // A shared filter commutes with W, so it comes after it, and W sees only spikes. But weights
    // that learn must act on what was filtered before they changed.
    mere_filter_place before_weights, after_weights;
} mere_planes;

typedef struct mere_stdp mere_stdp;

typedef struct {
    mere_dynamics dynamics;
    mere_planes at;
    mere_recall neuron_recall, synapse_recall;
    mere_filters trace;
    mere_fanout fanout;
    double shared_work;  // in a micro step, as mere_contention_workers counts it
    mere_affine *input;  // with the bias, unless the input is spikes
    void *bias;          // a plane, where the input is spikes

    // heterogeneous synapses: a charge for each connection, laid out as `discharge` needs
    uint32_t *first_places;
    void *charge_keep;

    uint64_t wait_seed, input_seed;
    mere_stdp *stdp;
} mere_population;

// The layer's slots.
mere_status mere_population_build(mere_layer *layer, mere_builder *builder);
mere_status mere_population_pack(const mere_layer *layer, void **packed, size_t *multiply_adds);
void mere_population_release(void *packed);
void mere_population_rest(const mere_layer *layer, void *state);
void mere_population_forward(const mere_layer *layer, const mere_block *block);
void mere_population_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                           mere_slice out);
mere_status mere_population_adapt(mere_layer *layer, const mere_block *block);

// Such neurons have a leak of their own, and must pass the threshold rather than reach it.
static inline bool mere_is_discrete(const mere_spiking_options *given) {
    return given->neuron == MERE_LIF_DISCRETE || given->neuron == MERE_LIF_FIRE_FIRST;
}

double mere_start_voltage(const mere_layer *layer, size_t neuron);

// The scratch memory that running needs.
size_t mere_population_scratch(const mere_layer *layer, size_t stride);

// Heterogeneous synapses. The first gives the number of charges; `first_places` may be NULL.
size_t mere_lay_out_charges(const mere_matrix *weights, uint32_t *first_places);
mere_status mere_pack_charges(const mere_layer *layer, mere_population *population,
                              size_t part_rows);

// For each entry of the held weights: the share of its charge that a micro step keeps, and the
// charge that a spike brings.
void mere_draw_decays(const mere_layer *layer, double *keep, double *gain);

// Random numbers that depend only on the seed, the micro step and the neuron or input.
double mere_random_wait(const mere_layer *layer, uint64_t tick, size_t neuron);
double mere_poisson_count(const mere_layer *layer, uint64_t tick, size_t input, double value);

static inline void *mere_plane(const mere_layer *layer, void *planes, size_t index) {
    const mere_population *population = layer->packed;
    return (char *)planes + index * population->at.stride * mere_real_size(layer->target);
}

#endif
