// Seeded random numbers: xoshiro256++ (Blackman and Vigna 2021), seeded by splitmix64.
#ifndef MERE_BASE_RANDOM_H
#define MERE_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t words[4];
} mere_random;

// Derives an independent seed for each index, which also makes it a counter-based generator.
static inline uint64_t mere_seed_at(uint64_t seed, uint64_t index) {
    uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

// Derives an independent seed for each named purpose.
uint64_t mere_seed_for(uint64_t seed, const char *purpose);

mere_random mere_random_from(uint64_t seed);

static inline uint64_t mere_rotate_left(uint64_t bits, int count) {
    return (bits << count) | (bits >> (64 - count));
}

static inline uint64_t mere_random_bits(mere_random *random) {
    uint64_t *s = random->words;
    const uint64_t bits = mere_rotate_left(s[0] + s[3], 23) + s[0];
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = mere_rotate_left(s[3], 45);
    return bits;
}

// Maps random bits onto [0, 1).
static inline double mere_unit_from(uint64_t bits) {
    return (double)(bits >> 11) * 0x1p-53;
}

static inline double mere_random_unit(mere_random *random) {
    return mere_unit_from(mere_random_bits(random));
}

static inline double mere_random_between(mere_random *random, double low, double high) {
    return low + (high - low) * mere_random_unit(random);
}

// A whole number from 0 to count - 1.
static inline size_t mere_random_below(mere_random *random, size_t count) {
    return (size_t)(mere_random_unit(random) * (double)count);
}

double mere_random_normal(mere_random *random);
void mere_random_normals(mere_random *random, size_t count, double *values);

// Writes `count` distinct numbers below `total`, in order.
void mere_draw_subset(mere_random *random, size_t total, size_t count, size_t *sample);

#endif
