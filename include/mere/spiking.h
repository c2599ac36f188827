// Spiking populations. W[i][j] is the weight from j to i. Times are in steps, one to an input row.
#ifndef MERE_SPIKING_H
#define MERE_SPIKING_H

#include "model.h"

// clang-format off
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
#define MERE_FIELDS_spiking(X)                                                                     \
    X(size_t, neurons) X(size_t, inputs) X(mere_spec *, weights) X(mere_spec *, input_weights)     \
    X(mere_spec *, bias) X(mere_spec *, initial_state) X(double, input_strength)                   \
    X(size_t, micro_steps) X(mere_neuron, neuron) X(double, threshold) X(double, reset)            \
    X(double, rest) X(double, refractory) X(mere_spec *, leak) X(double, tau)                      \
    X(double, resistance) X(double, capacitance) X(double, conductance) X(double, order)           \
    X(double, memory) X(double, longest_wait) X(mere_synapse, synapse) X(double, synapse_tau)      \
    X(double, synapse_tau_min) X(double, synapse_tau_max) X(double, synapse_order)                 \
    X(double, synapse_memory) X(size_t, synapse_filters) X(mere_encoding, encoding)                \
    X(double, input_rate) X(mere_spiking_features, features) X(double, feature_tau) X(bool, stdp)  \
    X(size_t, stdp_epochs) X(double, stdp_rate) X(double, stdp_asymmetry) X(double, stdp_tau_plus) \
    X(double, stdp_tau_minus) X(double, stdp_mu_plus) X(double, stdp_mu_minus)                     \
    X(double, stdp_inhibitory_rate) X(double, stdp_inhibitory_tau) X(double, stdp_target_rate)     \
    X(double, stdp_max_weight) X(mere_spec *const *, modifiers)
typedef MERE_STRUCT(spiking) mere_spiking_options;
#define mere_spiking(...) MERE_SPEC(spiking, __VA_ARGS__)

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
