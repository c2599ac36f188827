// The routines in single precision.
#include "export/routines.h"

#include <math.h>
#include <string.h>

typedef float real, weight_type, sum_type;
typedef uint32_t index_type, real_bits;
#define GET(x) (x)
#define ONE ((real)1)
#define LIBM(name) name##f

#include "export/routines/shared.h"

#include "export/routines/real.h"

#define ROUTINES(X)                                                                                \
    MERE_SHARED_ROUTINES(X)                                                                        \
    X(take_input, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_P(5), MERE_I(6))                \
    X(give_output, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4))                                     \
    X(add_dense, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4))                                       \
    X(add_columns, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4))                                     \
    X(add_sparse, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_P(5), MERE_P(6), MERE_N(7))     \
    X(add_interleaved, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4), MERE_N(5))                      \
    X(add_band, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_N(5))                             \
    X(mix, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4), MERE_N(5))                                  \
    X(multiply, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4))                                        \
    X(multiply_pairs, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4))                                  \
    X(log_amplitude, MERE_N(1), MERE_P(2), MERE_P(3))                                              \
    X(apply_tanh, MERE_N(1))                                                                       \
    X(apply_sigmoid, MERE_N(1))                                                                    \
    X(apply_softplus, MERE_N(1))                                                                   \
    X(apply_softmax, MERE_N(1))                                                                    \
    X(radial_basis, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4), MERE_P(5))                         \
    X(set_cells, MERE_P(1), MERE_N(2), MERE_P(3), MERE_N(4), MERE_P(5), MERE_N(6))                 \
    X(evolve, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_N(5))                               \
    X(add_recall, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4), MERE_P(5), MERE_N(6), MERE_P(7),     \
      MERE_N(8))                                                                                   \
    X(record, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4))                                          \
    X(discharge, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4), MERE_P(5), MERE_P(6))                 \
    X(add_noise, MERE_N(1), MERE_P(2), a[3].whole, MERE_P(4))                                      \
    X(draw_waits, MERE_N(1), MERE_P(2), MERE_P(3), a[4].whole, MERE_P(5))                          \
    X(draw_spikes, MERE_N(1), MERE_P(2), MERE_P(3), a[4].whole, MERE_P(5))

ROUTINES(MERE_RUNNER)

const mere_routine mere_f32_routines[] = {ROUTINES(MERE_LISTED){0}};
