// The filters lie side by side in the lanes, so one stream runs as fast as many.
#include "kernels/bands.h"
#include "kernels/simd.h"

// Vectors that are filtered at once, since each sample must wait for the one before.
enum { CHAINS = 2 };
_Static_assert(MERE_BAND_GROUP % (CHAINS * VECTOR) == 0, "the padding covers whole groups");

INLINE vec gather(const real *from, size_t first, size_t count, size_t stride) {
    vec value = {0};
    for (size_t k = 0; k < VECTOR && first + k < count; k++) {
        value[k] = from[(first + k) * stride];
    }
    return value;
}

INLINE void scatter(real *to, vec value, size_t first, size_t count, size_t stride) {
    for (size_t k = 0; k < VECTOR && first + k < count; k++) {
        to[(first + k) * stride] = value[k];
    }
}

// In silence the filters would ring down into subnormal numbers, which are slow.
INLINE vec hushed(vec value) {
    const real faint = (real)1e-12;
    return pick((vec_bits)(value < faint) & (vec_bits)(value > -faint), (vec){0}, value);
}

static void energies(const mere_band_bank *bank, const void *in, size_t samples, void *last,
                     void *state, void *out, size_t stride) {
    const real *sound = in;
    const size_t count = bank->count;
    for (size_t group = 0; group < count; group += CHAINS * VECTOR) {
        const real *first = (const real *)bank->first + group;
        const real *second = (const real *)bank->second + group;
        vec y[CHAINS][MERE_BAND_STATE];
        vec sums[CHAINS] = {0};
        UNROLL for (size_t c = 0; c < CHAINS; c++) {
            UNROLL for (size_t k = 0; k < MERE_BAND_STATE; k++) {
                y[c][k] =
                    gather((real *)state + k * count * stride, group + c * VECTOR, count, stride);
            }
        }
        real before = *(real *)last;
        for (size_t n = 0; n < samples; n++) {
            const vec change = splat(sound[n * stride] - before);
            before = sound[n * stride];
            UNROLL for (size_t c = 0; c < CHAINS; c++) {
                vec x = change;
                UNROLL for (size_t k = 0; k < MERE_BAND_STATE; k += 2) {
                    x = (x + load(second + c * VECTOR) * y[c][k + 1]) +
                        load(first + c * VECTOR) * y[c][k];
                    y[c][k + 1] = y[c][k];
                    y[c][k] = x;
                }
                sums[c] += x * x;
            }
        }
        UNROLL for (size_t c = 0; c < CHAINS; c++) {
            UNROLL for (size_t k = 0; k < MERE_BAND_STATE; k++) {
                scatter((real *)state + k * count * stride, hushed(y[c][k]), group + c * VECTOR,
                        count, stride);
            }
            scatter(out, sums[c], group + c * VECTOR, count, stride);
        }
    }
    *(real *)last = sound[(samples - 1) * stride];
}

MERE_DEFINE_KERNELS(bands) = {.energies = energies};
