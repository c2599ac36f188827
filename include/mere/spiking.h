// Spiking populations. W[i][j] is the weight from j to i. Times are in steps, one to an input row.
#ifndef MERE_SPIKING_H
#define MERE_SPIKING_H

#include "model.h"

// With I the sum of the input, the bias and the synaptic current, and D a fractional derivative:
typedef enum {
    MERE_LIF_DISCRETE,     // V' = (1 - leak) V + I
    MERE_LIF_BIOPHYSICAL,  // tau dV/dt = rest - V + resistance I
    MERE_LIF_GRUNWALD,     // D V = (rest - V) / tau + I, by Grunwald-Letnikov sums
    MERE_LIF_CAPUTO,       // capacitance D V = conductance (rest - V) + I, by the L1 scheme
    MERE_LIF_RANDOM_WAIT,  // biophysical, with a random wait between spikes
    MERE_LIF_FIRE_FIRST,   // discrete, but it leaks and fires before it takes in I
} mere_neuron;

// How spikes s become the x of the synaptic current W x:
typedef enum {
    MERE_SYNAPSE_SIMPLE,             // x = s
    MERE_SYNAPSE_EXPONENTIAL,        // x' = d x + (1 - d) s, with d = exp(-dt / synapse_tau)
    MERE_SYNAPSE_HETEROGENEOUS,      // the same, with a random time constant for each connection
    MERE_SYNAPSE_FRACTIONAL,         // synapse_tau D x = s - x
    MERE_SYNAPSE_MULTI_EXPONENTIAL,  // a weighted sum of exponential synapses
    MERE_SYNAPSE_JUMP,               // x' = d x + s
} mere_synapse;

typedef enum { MERE_AS_CURRENT, MERE_AS_POISSON } mere_encoding;
typedef enum { MERE_FILTERED_SPIKES, MERE_VOLTAGES, MERE_SPIKE_COUNTS } mere_spiking_features;

// An option that the chosen neuron, synapse, encoding or features would not read is refused.
typedef struct {
    const char *written;
    size_t neurons;
    size_t inputs;
    mere_spec *weights, *input_weights, *bias, *initial_state;
    double input_strength;
    size_t micro_steps;

    mere_neuron neuron;
    double threshold, reset, rest, refractory;
    mere_spec *leak;
    double tau, resistance, capacitance, conductance, order, memory, longest_wait;

    mere_synapse synapse;
    double synapse_tau, synapse_tau_min, synapse_tau_max, synapse_order, synapse_memory;
    size_t synapse_filters;

    mere_encoding encoding;
    double input_rate;
    mere_spiking_features features;
    double feature_tau;

    bool stdp;  // the weights learn during mere_fit and mere_adapt
    size_t stdp_epochs;
    double stdp_rate, stdp_asymmetry, stdp_tau_plus, stdp_tau_minus, stdp_mu_plus, stdp_mu_minus;
    double stdp_inhibitory_rate, stdp_inhibitory_tau, stdp_target_rate, stdp_max_weight;

    mere_spec *const *modifiers;
} mere_spiking_options;
#define mere_spiking(...) MERE_SPEC(spiking, #__VA_ARGS__, __VA_ARGS__)

// These copy out one value for each neuron of a spiking layer: 1 if it fired in the last micro
// step and else 0; or how often it fired in the whole of the last step.
MERE_API mere_status mere_state_spikes(const mere_model *model, const mere_state *state,
                                       size_t layer, double *flags);
MERE_API mere_status mere_state_spike_counts(const mere_model *model, const mere_state *state,
                                             size_t layer, double *counts);

// Runs rows x inputs from rest, and gives the share of a spiking layer's neurons that fire in a
// micro step, on average. The model need not be fitted.
MERE_API mere_status mere_firing_rate(const mere_model *model, size_t layer, size_t rows,
                                      const double *inputs, double *rate);

#endif
