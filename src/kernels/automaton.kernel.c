#include "kernels/automaton.h"
#include "kernels/simd.h"

typedef int32_t integers __attribute__((vector_size(VECTOR * sizeof(int32_t))));

INLINE void evolve_some(const mere_rule *rule, const real *in, real *out, size_t lanes,
                        size_t count) {
    vec number = {0};
    for (size_t k = 0; k < rule->span; k++) {
        number = number * (real)rule->colours + load_some(in + k * lanes, count);
    }
    const integers index = __builtin_convertvector(number, integers);
    integers next = {0};
    UNROLL for (size_t i = 0; i < VECTOR; i++) {
        next[i] = rule->table[index[i]];
    }
    store_some(out, __builtin_convertvector(next, vec), count);
}

static void evolve(const mere_rule *rule, const void *in, void *out, size_t cells, size_t lanes) {
    const mere_rule local = *rule;
    const size_t count = cells * lanes;
    size_t at = 0;
    for (; at + VECTOR <= count; at += VECTOR) {
        evolve_some(&local, (const real *)in + at, (real *)out + at, lanes, VECTOR);
    }
    if (at < count) {
        evolve_some(&local, (const real *)in + at, (real *)out + at, lanes, count - at);
    }
}

MERE_DEFINE_KERNELS(automaton) = {.evolve = evolve};
