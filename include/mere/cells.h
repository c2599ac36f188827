// Rate cells: recurrent layers of real-valued neurons. W[i][j] is the weight from j to i.
//
// In the formulas x is the state, u the input and f the activation. The drive v is
// W x + Win u + Wfb y + bias, where y is the model's previous output.
#ifndef MERE_CELLS_H
#define MERE_CELLS_H

#include "spec.h"

// clang-format off
typedef enum {
    MERE_TANH,
    MERE_IDENTITY,
    MERE_SIGMOID,
    MERE_RELU,
    MERE_SOFTPLUS,
    MERE_SOFTMAX,
} mere_activation;

typedef enum { MERE_WHEN_FITTING, MERE_ALWAYS } mere_noise_when;

// The options that every cell has. Each kind of noise is given as its standard deviation.
#define MERE_CELL_FIELDS(X)                                                                        \
    X(size_t, neurons) X(size_t, inputs) X(mere_spec *, weights) X(mere_spec *, input_weights)     \
    X(mere_spec *, feedback_weights) X(mere_spec *, bias) X(mere_spec *, initial_state)            \
    X(mere_activation, activation) X(mere_noise_when, noise_when) X(double, state_noise)           \
    X(double, input_noise) X(double, feedback_noise) X(mere_spec *const *, modifiers)

// The echo state network: x' = (1 - leak) x + leak f(v). Here and in the next two cells, a
// conceptor C makes the new state C x'.
#define MERE_FIELDS_esn(X) MERE_CELL_FIELDS(X) X(mere_spec *, leak) X(mere_spec *, conceptor)
typedef MERE_STRUCT(esn) mere_esn_options;
#define mere_esn(...) MERE_SPEC(esn, __VA_ARGS__)

// The edge-of-stability network: x' = (1 - proximity) O x + proximity f(v), with O orthogonal.
#define MERE_FIELDS_es2n(X)                                                                        \
    MERE_CELL_FIELDS(X) X(mere_spec *, proximity) X(mere_spec *, orthogonal_weights)               \
    X(mere_spec *, conceptor)
typedef MERE_STRUCT(es2n) mere_es2n_options;
#define mere_es2n(...) MERE_SPEC(es2n, __VA_ARGS__)

// The residual network: x' = alpha O x + beta f(v).
#define MERE_FIELDS_res_esn(X)                                                                     \
    MERE_CELL_FIELDS(X) X(double, alpha) X(double, beta) X(mere_spec *, orthogonal_weights)        \
    X(mere_spec *, conceptor)
typedef MERE_STRUCT(res_esn) mere_res_esn_options;
#define mere_res_esn(...) MERE_SPEC(res_esn, __VA_ARGS__)

// The Euler state network: x' = x + step_size f(v), with W - W^T - diffusion I in place of W.
// If `leaky`, x is first multiplied by 1 - step_size.
#define MERE_FIELDS_eusn(X)                                                                        \
    MERE_CELL_FIELDS(X) X(mere_spec *, step_size) X(double, diffusion) X(bool, leaky)
typedef MERE_STRUCT(eusn) mere_eusn_options;
#define mere_eusn(...) MERE_SPEC(eusn, __VA_ARGS__)

// The excitatory-inhibitory networks: x' = E - I, where a branch is scale f(recurrence W x + Win u
// + bias). `bias` and `activation` are those of the excitatory branch.
#define MERE_BRANCH_FIELDS(X)                                                                      \
    X(double, excitatory_recurrence) X(double, inhibitory_recurrence) X(double, excitatory_scale)  \
    X(double, inhibitory_scale) X(mere_spec *, inhibitory_bias)                                    \
    X(mere_activation, inhibitory_activation)

#define MERE_FIELDS_eiesn(X) MERE_CELL_FIELDS(X) MERE_BRANCH_FIELDS(X)
typedef MERE_STRUCT(eiesn) mere_eiesn_options;
#define mere_eiesn(...) MERE_SPEC(eiesn, __VA_ARGS__)

// Here the input bypasses the branches: x' = E - I + g(Win u + input_bias).
#define MERE_FIELDS_additive_eiesn(X)                                                              \
    MERE_CELL_FIELDS(X) MERE_BRANCH_FIELDS(X) X(mere_spec *, input_bias)                           \
    X(mere_activation, input_activation)
typedef MERE_STRUCT(additive_eiesn) mere_additive_eiesn_options;
#define mere_additive_eiesn(...) MERE_SPEC(additive_eiesn, __VA_ARGS__)

// x' = v, where W is a cycle of weight 0.9 and there is no bias, unless the options say otherwise.
// mere_extend(mere_linear_memory(m)) before any cell makes a reservoir memory network.
#define MERE_FIELDS_linear_memory(X) MERE_CELL_FIELDS(X)
typedef MERE_STRUCT(linear_memory) mere_linear_memory_options;
#define mere_linear_memory(...) MERE_SPEC(linear_memory, __VA_ARGS__)

typedef enum { MERE_RK4, MERE_HEUN, MERE_EULER } mere_ode_method;

// dx/dt = leak (f(v) - x), integrated over a time dt for each row, with the input held.
#define MERE_FIELDS_continuous_esn(X)                                                              \
    MERE_CELL_FIELDS(X) X(mere_spec *, leak) X(double, dt) X(size_t, substeps)                     \
    X(mere_ode_method, method)
typedef MERE_STRUCT(continuous_esn) mere_continuous_esn_options;
#define mere_continuous_esn(...) MERE_SPEC(continuous_esn, __VA_ARGS__)

// ---- Cells that learn from their input alone: in mere_adapt, and for `epochs` passes at the start
// of mere_fit. Each keeps a potential r beside its state, which is zero at rest.

// r' = (1 - leak) r + leak v and x' = f(gain r' + shift). Learning moves each neuron's output
// towards a normal distribution (tanh) or an exponential one (sigmoid) with mean `mu`.
#define MERE_FIELDS_intrinsic_plasticity(X)                                                        \
    MERE_CELL_FIELDS(X) X(mere_spec *, leak) X(mere_spec *, gain) X(mere_spec *, shift)            \
    X(double, mu) X(double, sigma) X(double, learning_rate) X(size_t, epochs)
typedef MERE_STRUCT(intrinsic_plasticity) mere_intrinsic_plasticity_options;
#define mere_intrinsic_plasticity(...) MERE_SPEC(intrinsic_plasticity, __VA_ARGS__)

typedef enum {
    MERE_OJA,           // q (p - q w)
    MERE_ANTI_OJA,      // -q (p - q w)
    MERE_HEBBIAN,       // q p
    MERE_ANTI_HEBBIAN,  // -q p
    MERE_BCM,           // q (q - theta) p
} mere_local_rule;

// r' = (1 - leak) x + leak v and x' = f(r'). Learning adds learning_rate times the rule to each
// weight w = W[i][j] that is not zero, where p is r[j] and q is r'[i].
#define MERE_FIELDS_local_plasticity(X)                                                            \
    MERE_CELL_FIELDS(X) X(mere_spec *, leak) X(mere_local_rule, rule) X(bool, normalise)           \
    X(double, theta) X(double, learning_rate) X(size_t, epochs)
typedef MERE_STRUCT(local_plasticity) mere_local_plasticity_options;
#define mere_local_plasticity(...) MERE_SPEC(local_plasticity, __VA_ARGS__)

// ---- Other reservoirs

// Local information flow: at each step, runs a layer from rest over the last `horizon` inputs.
#define MERE_FIELDS_local_flow(X) X(mere_spec *, layer) X(size_t, horizon)
typedef MERE_STRUCT(local_flow) mere_local_flow_options;
#define mere_local_flow(...) MERE_SPEC(local_flow, __VA_ARGS__)

// A cellular automaton on a ring of blocks x block_size cells. A step writes the input into each
// block, applies the rule `generations` times, and puts out all of those rings.
#define MERE_FIELDS_automaton(X)                                                                   \
    X(size_t, rule) X(size_t, inputs) X(size_t, blocks) X(size_t, block_size)                      \
    X(size_t, generations) X(size_t, colours) X(size_t, radius) X(double, threshold)               \
    X(mere_spec *, positions) X(mere_spec *const *, modifiers)
typedef MERE_STRUCT(automaton) mere_automaton_options;
#define mere_automaton(...) MERE_SPEC(automaton, __VA_ARGS__)

#endif
