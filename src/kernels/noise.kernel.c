#include "kernels/noise.h"
#include "base/random.h"
#include "kernels/simd.h"

typedef uint32_t words __attribute__((vector_size(VECTOR * sizeof(uint32_t))));
typedef int32_t integers __attribute__((vector_size(VECTOR * sizeof(int32_t))));

// The halves of a step's key enter apart, so that no step repeats another's draws at an offset.
INLINE vec draw(words feature, words low, words high) {
    words h = (feature + low) * 0x9e3779b1U;
    h = ((h ^ (h >> 16)) + high) * 0x85ebca6bU;
    h = (h ^ (h >> 13)) * 0xc2b2ae35U;
    h ^= h >> 16;
    const words pairs = (h & 0xff00ffU) + ((h >> 8) & 0xff00ffU);
    const integers sum = (integers)((pairs & 0xffffU) + (pairs >> 16)) - MERE_NOISE_MEAN;
    return __builtin_convertvector(sum, vec);
}

static void add_to_one(real *values, size_t count, real scale, uint64_t key) {
    const words low = (words){0} + (uint32_t)key;
    const words high = (words){0} + (uint32_t)(key >> 32);
    words feature = {0};
    for (uint32_t i = 0; i < VECTOR; i++) {
        feature[i] = i;
    }
    size_t at = 0;
    for (; at + VECTOR <= count; at += VECTOR, feature += (uint32_t)VECTOR) {
        store(values + at, load(values + at) + scale * draw(feature, low, high));
    }
    const vec rest = load_some(values + at, count - at) + scale * draw(feature, low, high);
    store_some(values + at, rest, count - at);
}

static void add(const mere_view *row, double deviation, uint64_t seed, const uint64_t *clock,
                size_t later) {
    real *values = mere_view_step(row, 0);
    const real scale = (real)(deviation / MERE_NOISE_DEVIATION);
    if (row->lanes == 1) {
        add_to_one(values, row->width, scale, mere_seed_at(seed, clock[0] + later));
        return;
    }
    for (size_t first = 0; first < row->lanes; first += VECTOR) {
        words low = {0};
        words high = {0};
        for (size_t s = 0; s < VECTOR; s++) {
            const uint64_t key = mere_seed_at(seed, clock[first + s] + later);
            low[s] = (uint32_t)key;
            high[s] = (uint32_t)(key >> 32);
        }
        for (size_t i = 0; i < row->width; i++) {
            real *at = values + i * row->lanes + first;
            store(at, load(at) + scale * draw((words){0} + (uint32_t)i, low, high));
        }
    }
}

MERE_DEFINE_KERNELS(noise) = {.add = add};
