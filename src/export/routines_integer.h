// The routines in fixed point, for a file that defines DROPPED and the LIST's name.
#include <string.h>

typedef int16_t real, weight_type;
typedef int32_t sum_type;
typedef uint32_t index_type;
#define GET(x) (x)
#define ONE ((real)MERE_ONE_IN_INTEGERS)

#include "export/routines/shared.h"

#include "export/routines/integer.h"

#define ROUTINES(X)                                                                                \
    MERE_SHARED_ROUTINES(X)                                                                        \
    X(take_input, MERE_N(1), MERE_P(2))                                                            \
    X(add_dense, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_I(5))                            \
    X(add_sparse, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_P(5), MERE_P(6), MERE_N(7),     \
      MERE_I(8))                                                                                   \
    X(add_band, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_N(5), MERE_I(6))                  \
    X(mix, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4), MERE_N(5), MERE_I(6))                       \
    X(multiply, MERE_N(1), MERE_P(2), MERE_P(3), MERE_N(4), MERE_I(5))                             \
    X(multiply_pairs, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4), MERE_I(5))                       \
    X(log_amplitude, MERE_N(1), MERE_P(2), MERE_P(3), MERE_I(4))                                   \
    X(apply_squash, MERE_N(1), MERE_P(2))                                                          \
    X(apply_softplus, MERE_N(1), MERE_P(2))                                                        \
    X(apply_softmax, MERE_N(1), MERE_P(2))

ROUTINES(MERE_RUNNER)

const mere_routine LIST[] = {ROUTINES(MERE_LISTED){0}};
