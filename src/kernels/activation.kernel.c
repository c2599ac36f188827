// GCC interleaves the long chains of several vector tanhs only when asked
#if !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "kernels/activation.h"
#include "kernels/elementary.h"

static void softmax(real *v, size_t count, size_t lanes) {
    for (size_t s = 0; s < lanes; s++) {
        real largest = v[s];
        for (size_t i = s; i < count; i += lanes) {
            largest = v[i] > largest ? v[i] : largest;
        }
        for (size_t i = s; i < count; i += lanes) {
            v[i] -= largest;
        }
    }
    size_t at = 0;
    for (; at + VECTOR <= count; at += VECTOR) {
        store(v + at, vector_exp(load(v + at)));
    }
    store_some(v + at, vector_exp(load_some(v + at, count - at)), count - at);
    for (size_t s = 0; s < lanes; s++) {
        real sum = 0;
        for (size_t i = s; i < count; i += lanes) {
            sum += v[i];
        }
        for (size_t i = s; i < count; i += lanes) {
            v[i] /= sum;
        }
    }
}

// A neuron's factor for each lane of the vector that starts at real number `at`.
INLINE vec factors(const real *per_neuron, size_t at, size_t lanes) {
    return lanes == 1 ? load(per_neuron + at) : splat(per_neuron[at / lanes]);
}

// The new values of the vector that starts at real number `at`.
INLINE vec renewed(mere_activation function, mere_blend blend, const real *v, const real *before,
                   size_t at, size_t lanes) {
    const vec value = vector_activation(function, load(v + at));
    const size_t own = blend.alike ? 0 : at;
    return blend.keep ? factors(blend.keep, own, lanes) * load(before + at) +
                            factors(blend.gain, own, lanes) * value
                      : value;
}

// For a single stream of fewer neurons than fill a vector.
static void activate_few(const mere_blend *blend, real *v, const real *before, size_t first,
                         size_t end) {
    const real *keep = blend->keep;
    const real *gain = blend->gain;
    const vec value = vector_activation(blend->function, load_some(v + first, end - first));
    for (size_t i = first; i < end; i++) {
        v[i] = keep ? keep[i] * before[i] + gain[i] * value[i - first] : value[i - first];
    }
}

INLINE void activate_whole(mere_activation function, mere_blend blend, real *restrict v,
                           const real *before, size_t lanes, size_t first, size_t end) {
    // the last vector may overlap the one before, so it is read first and written last
    const size_t stop = end * lanes - VECTOR;
    const vec last = renewed(function, blend, v, before, stop, lanes);
    size_t at = first * lanes;
    // several vectors at once, since each is one long chain of dependent operations
    enum { TOGETHER = 4 };
    for (; at + (TOGETHER - 1) * VECTOR < stop; at += TOGETHER * VECTOR) {
        vec values[TOGETHER];
        UNROLL for (size_t k = 0; k < TOGETHER; k++) {
            values[k] = renewed(function, blend, v, before, at + k * VECTOR, lanes);
        }
        UNROLL for (size_t k = 0; k < TOGETHER; k++) {
            store(v + at + k * VECTOR, values[k]);
        }
    }
    for (; at < stop; at += VECTOR) {
        store(v + at, renewed(function, blend, v, before, at, lanes));
    }
    store(v + stop, last);
}

INLINE void activate_all(mere_activation function, const mere_blend *blend, real *v,
                         const real *before, size_t lanes, size_t first, size_t end) {
    if (blend->keep && blend->alike && lanes == 1) {
        activate_whole(function, (mere_blend){function, blend->keep, blend->gain, true}, v, before,
                       lanes, first, end);
    } else if (blend->keep) {
        activate_whole(function, (mere_blend){function, blend->keep, blend->gain, false}, v, before,
                       lanes, first, end);
    } else {
        activate_whole(function, (mere_blend){0}, v, before, lanes, first, end);
    }
}

INLINE void activate_lanes(mere_activation function, const mere_blend *blend, real *v,
                           const real *before, size_t lanes, size_t first, size_t end) {
    if (lanes == 1) {
        activate_all(function, blend, v, before, 1, first, end);
    } else if (lanes == VECTOR) {
        activate_all(function, blend, v, before, VECTOR, first, end);
    } else {
        activate_all(function, blend, v, before, 2 * VECTOR, first, end);
    }
}

static void activate(const mere_blend *blend, void *v, const void *before, size_t lanes,
                     size_t first, size_t end) {
    if (blend->function == MERE_SOFTMAX) {
        softmax((real *)v + first * lanes, (end - first) * lanes, lanes);
    }
    if ((end - first) * lanes < VECTOR) {
        activate_few(blend, v, before, first, end);
    } else if (blend->function == MERE_TANH) {
        // tanh alone is common enough to deserve a loop with no choice inside it
        activate_lanes(MERE_TANH, blend, v, before, lanes, first, end);
    } else {
        activate_lanes(blend->function, blend, v, before, lanes, first, end);
    }
}

MERE_DEFINE_KERNELS(activation) = {.activate = activate};
