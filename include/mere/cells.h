// Rate cells: recurrent layers of real-valued neurons. W[i][j] is the weight from j to i.
//
// In the formulas x is the state, u the input and f the activation. The drive v is
// W x + Win u + Wfb y + bias, where y is the model's previous output.
#ifndef MERE_CELLS_H
#define MERE_CELLS_H

#include "spec.h"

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
#define MERE_CELL_FIELDS                                                                           \
    const char *written;                                                                           \
    size_t neurons;                                                                                \
    size_t inputs;                                                                                 \
    mere_spec *weights, *input_weights, *feedback_weights, *bias, *initial_state;                  \
    mere_activation activation;                                                                    \
    mere_noise_when noise_when;                                                                    \
    double state_noise, input_noise, feedback_noise;                                               \
    mere_spec *const *modifiers

// The echo state network: x' = (1 - leak) x + leak f(v). Here and in the next two cells, a
// conceptor C makes the new state C x'.
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *leak, *conceptor;
} mere_esn_options;
#define mere_esn(...) MERE_SPEC(esn, #__VA_ARGS__, __VA_ARGS__)

// The edge-of-stability network: x' = (1 - proximity) O x + proximity f(v), with O orthogonal.
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *proximity, *orthogonal_weights, *conceptor;
} mere_es2n_options;
#define mere_es2n(...) MERE_SPEC(es2n, #__VA_ARGS__, __VA_ARGS__)

// The residual network: x' = alpha O x + beta f(v).
typedef struct {
    MERE_CELL_FIELDS;
    double alpha, beta;
    mere_spec *orthogonal_weights, *conceptor;
} mere_res_esn_options;
#define mere_res_esn(...) MERE_SPEC(res_esn, #__VA_ARGS__, __VA_ARGS__)

// The Euler state network: x' = x + step_size f(v), with W - W^T - diffusion I in place of W.
// If `leaky`, x is first multiplied by 1 - step_size.
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *step_size;
    double diffusion;
    bool leaky;
} mere_eusn_options;
#define mere_eusn(...) MERE_SPEC(eusn, #__VA_ARGS__, __VA_ARGS__)

// The excitatory-inhibitory networks: x' = E - I, where a branch is scale f(recurrence W x + Win u
// + bias). `bias` and `activation` are those of the excitatory branch.
#define MERE_BRANCH_FIELDS                                                                         \
    double excitatory_recurrence, inhibitory_recurrence, excitatory_scale, inhibitory_scale;       \
    mere_spec *inhibitory_bias;                                                                    \
    mere_activation inhibitory_activation

typedef struct {
    MERE_CELL_FIELDS;
    MERE_BRANCH_FIELDS;
} mere_eiesn_options;
#define mere_eiesn(...) MERE_SPEC(eiesn, #__VA_ARGS__, __VA_ARGS__)

// Here the input bypasses the branches: x' = E - I + g(Win u + input_bias).
typedef struct {
    MERE_CELL_FIELDS;
    MERE_BRANCH_FIELDS;
    mere_spec *input_bias;
    mere_activation input_activation;
} mere_additive_eiesn_options;
#define mere_additive_eiesn(...) MERE_SPEC(additive_eiesn, #__VA_ARGS__, __VA_ARGS__)

// x' = v, where W is a cycle of weight 0.9 and there is no bias, unless the options say otherwise.
// mere_extend(mere_linear_memory(m)) before any cell makes a reservoir memory network.
typedef struct {
    MERE_CELL_FIELDS;
} mere_linear_memory_options;
#define mere_linear_memory(...) MERE_SPEC(linear_memory, #__VA_ARGS__, __VA_ARGS__)

typedef enum { MERE_RK4, MERE_HEUN, MERE_EULER } mere_ode_method;

// dx/dt = leak (f(v) - x), integrated over a time dt for each row, with the input held.
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *leak;
    double dt;
    size_t substeps;
    mere_ode_method method;
} mere_continuous_esn_options;
#define mere_continuous_esn(...) MERE_SPEC(continuous_esn, #__VA_ARGS__, __VA_ARGS__)

// ---- Cells that learn from their input alone: in mere_adapt, and for `epochs` passes at the start
// of mere_fit. Each keeps a potential r beside its state, which is zero at rest.

// r' = (1 - leak) r + leak v and x' = f(gain r' + shift). Learning moves each neuron's output
// towards a normal distribution (tanh) or an exponential one (sigmoid) with mean `mu`.
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *leak, *gain, *shift;
    double mu, sigma, learning_rate;
    size_t epochs;
} mere_intrinsic_plasticity_options;
#define mere_intrinsic_plasticity(...) MERE_SPEC(intrinsic_plasticity, #__VA_ARGS__, __VA_ARGS__)

typedef enum {
    MERE_OJA,           // q (p - q w)
    MERE_ANTI_OJA,      // -q (p - q w)
    MERE_HEBBIAN,       // q p
    MERE_ANTI_HEBBIAN,  // -q p
    MERE_BCM,           // q (q - theta) p
} mere_local_rule;

// r' = (1 - leak) x + leak v and x' = f(r'). Learning adds learning_rate times the rule to each
// weight w = W[i][j] that is not zero, where p is r[j] and q is r'[i].
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *leak;
    mere_local_rule rule;
    bool normalise;
    double theta, learning_rate;
    size_t epochs;
} mere_local_plasticity_options;
#define mere_local_plasticity(...) MERE_SPEC(local_plasticity, #__VA_ARGS__, __VA_ARGS__)

// ---- Other reservoirs

// Local information flow: at each step, runs a layer from rest over the last `horizon` inputs.
typedef struct {
    const char *written;
    mere_spec *layer;
    size_t horizon;
} mere_local_flow_options;
#define mere_local_flow(...) MERE_SPEC(local_flow, #__VA_ARGS__, __VA_ARGS__)

// A cellular automaton on a ring of blocks x block_size cells. A step writes the input into each
// block, applies the rule `generations` times, and puts out all of those rings.
typedef struct {
    const char *written;
    size_t rule;
    size_t inputs;
    size_t blocks, block_size, generations;
    size_t colours, radius;
    double threshold;
    mere_spec *positions;
    mere_spec *const *modifiers;
} mere_automaton_options;
#define mere_automaton(...) MERE_SPEC(automaton, #__VA_ARGS__, __VA_ARGS__)

#endif
