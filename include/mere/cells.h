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

// The echo state network: x' = (1 - leak) x + leak f(v).
typedef struct {
    MERE_CELL_FIELDS;
    mere_spec *leak;
} mere_esn_options;
#define mere_esn(...) MERE_SPEC(esn, #__VA_ARGS__, __VA_ARGS__)

#endif
