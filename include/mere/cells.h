// Rate cells: recurrent layers of real-valued neurons. W[i][j] is the weight from j to i.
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

// The echo state network: x' = (1 - leak) x + leak f(W x + Win u + Wfb y + bias).
typedef struct {
    const char *written;
    size_t neurons;
    size_t inputs;
    mere_spec *weights, *input_weights, *feedback_weights, *bias, *leak, *initial_state;
    mere_activation activation;
    mere_spec *const *modifiers;
} mere_esn_options;
#define mere_esn(...) MERE_SPEC(esn, #__VA_ARGS__, __VA_ARGS__)

#endif
