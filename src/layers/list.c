// Every layer that a description can name.
#include "layers/layer.h"

// clang-format off
#define EACH_LAYER(layer)                                                                          \
    layer(esn)                                                                                     \
    layer(es2n)                                                                                    \
    layer(res_esn)                                                                                 \
    layer(eusn)                                                                                    \
    layer(eiesn)                                                                                   \
    layer(additive_eiesn)                                                                          \
    layer(linear_memory)                                                                           \
    layer(continuous_esn)                                                                          \
    layer(intrinsic_plasticity)                                                                    \
    layer(local_plasticity)                                                                        \
    layer(local_flow)                                                                              \
    layer(automaton)                                                                               \
    layer(spiking)                                                                                 \
    layer(convolution)                                                                             \
    layer(oscillators)                                                                             \
    layer(chain)                                                                                   \
    layer(parallel)                                                                                \
    layer(identity)                                                                                \
    layer(delay)                                                                                   \
    layer(pool)                                                                                    \
    layer(bands)                                                                                   \
    layer(extend)                                                                                  \
    layer(extended_square)                                                                         \
    layer(nlat1)                                                                                   \
    layer(nlat2)                                                                                   \
    layer(nlat3)                                                                                   \
    layer(pad)                                                                                     \
    layer(partial_square)                                                                          \
    layer(polynomial)                                                                              \
    layer(chebyshev)                                                                               \
    layer(custom)                                                                                  \
    layer(ode)                                                                                     \
    layer(each_target)                                                                             \
    layer(closed_loop)                                                                             \
    layer(known_inputs)                                                                            \
    layer(robust)                                                                                  \
    layer(combination)                                                                             \
    layer(smoothing)                                                                               \
    layer(autoregression)                                                                          \
    layer(direct)                                                                                  \
    layer(rls)                                                                                     \
    layer(lms)                                                                                     \
    layer(svr)                                                                                     \
    layer(field)                                                                                   \
    layer(ensemble)                                                                                \
    layer(ridge)
// clang-format on

#define DECLARE(name) extern const mere_layer_ops mere_##name##_ops;
#define ADDRESS(name) &mere_##name##_ops,

EACH_LAYER(DECLARE)
const mere_layer_ops *const mere_all_layers[] = {EACH_LAYER(ADDRESS) NULL};
