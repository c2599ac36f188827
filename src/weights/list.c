// Every initialiser. A new one is its ops, and its name here.
#include "weights/weights.h"

// clang-format off
#define EACH_INITIALISER(X) \
    X(constant) X(uniform) X(normal) X(log_uniform) X(signs) X(scaled) \
    X(sparse) X(erdos_renyi) X(small_world) X(scale_free) X(clustered) \
    X(delay_line) X(delay_line_backward) X(self_loop_delay_line_backward) X(self_loop_forward) \
    X(simple_cycle) X(cycle_jumps) X(double_cycle) X(true_double_cycle) \
    X(self_loop_cycle) X(self_loop_backward_cycle) \
    X(diagonal) X(block_diagonal) X(permutation) X(band) X(orthogonal) \
    X(wigner) X(pseudo_svd) X(hyperbolic) X(weighted) X(informed) \
    X(chebyshev_mapping) X(logistic_mapping) X(block_logistic_mapping)
// clang-format on

#define DECLARE(name) extern const mere_weights_ops mere_##name##_ops;
EACH_INITIALISER(DECLARE)

#define LIST(name) &mere_##name##_ops,
const mere_weights_ops *const mere_all_weights[] = {EACH_INITIALISER(LIST) NULL};
