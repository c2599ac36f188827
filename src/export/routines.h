// The routines of routines/, as the library compiles them and as text.
#ifndef MERE_EXPORT_ROUTINES_H
#define MERE_EXPORT_ROUTINES_H

#include "base/text.h"
#include "layers/code/program.h"

enum { MERE_ONE_IN_INTEGERS = 16384, MERE_DROPPED_IN_I16 = 8 };

typedef struct {
    const char *name;
    void (*run)(const mere_argument *a);
} mere_routine;

// Each list ends with a NULL name. In the library a place is a uint32_t, and a weight is a `real`.
extern const mere_routine mere_f32_routines[], mere_i16_routines[], mere_i8_routines[];

// Adds the definitions of the routines that some code mentions, and of those that they need.
void mere_add_routines(mere_text *to, const char *code, bool integers);

// ---- For the files that compile them

#define MERE_P(k) a[k].pointer
#define MERE_N(k) ((size_t)a[k].whole)
#define MERE_I(k) ((int)a[k].whole)
#define MERE_U(k) ((uint32_t)a[k].whole)

// Most routines begin with what they write, and its length.
#define MERE_RUNNER(name, ...)                                                                     \
    static void run_##name(const mere_argument *a) {                                               \
        name(MERE_P(0), __VA_ARGS__);                                                              \
    }
#define MERE_LISTED(name, ...) {#name, run_##name},

#define MERE_SHARED_ROUTINES(X)                                                                    \
    X(copy, MERE_N(1), MERE_P(2))                                                                  \
    X(load, MERE_N(1), MERE_P(2), MERE_N(3))                                                       \
    X(restore, MERE_N(1), MERE_P(2), MERE_N(3))                                                    \
    X(clear, MERE_N(1))                                                                            \
    X(clear_wide, MERE_N(1))                                                                       \
    X(clear_places, MERE_N(1))                                                                     \
    X(clear_counters, MERE_N(1))                                                                   \
    X(gather, MERE_N(1), MERE_P(2), MERE_P(3))                                                     \
    X(fill_taps, MERE_N(1), MERE_N(2), MERE_P(3), MERE_P(4), MERE_N(5))                            \
    X(apply_relu, MERE_N(1))                                                                       \
    X(clamp, MERE_N(1), MERE_P(2))                                                                 \
    X(tick, MERE_U(1), MERE_U(2), MERE_U(3))                                                       \
    X(pool_max, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4))                                        \
    X(pool_mean, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4), MERE_P(5))                            \
    X(flag_above, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4))                                      \
    X(flag_extremes, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4))                                   \
    X(fire, MERE_N(1), MERE_P(2), MERE_P(3), MERE_I(4), MERE_P(5), MERE_U(6), MERE_I(7))           \
    X(difference, MERE_N(1), MERE_P(2), MERE_P(3))                                                 \
    X(oscillate, MERE_N(1), MERE_P(2), MERE_P(3), MERE_P(4))                                       \
    X(band_energies, MERE_N(1), MERE_P(2), MERE_N(3), MERE_P(4), MERE_P(5))                        \
    X(likeliest, MERE_N(1), MERE_P(2), MERE_P(3))

#endif
