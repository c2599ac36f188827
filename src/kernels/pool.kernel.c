#include "kernels/pool.h"
#include "kernels/simd.h"

INLINE vec pooled(bool greatest, vec before, vec in, vec gain) {
    if (!greatest) {
        return (1 - gain) * before + gain * in;
    }
    const vec_bits kept = (vec_bits)(gain == 0) | ((vec_bits)(gain < 1) & (vec_bits)(before > in));
    return pick(kept, before, in);
}

INLINE void pool(bool greatest, real *out, const real *before, const real *in, const real *gains,
                 size_t width, size_t lanes) {
    const size_t count = width * lanes;
    const vec even = lanes == 1 ? splat(*gains) : load(gains);
    const vec odd = lanes > VECTOR ? load(gains + VECTOR) : even;
    size_t k = 0;
    for (; k + 2 * VECTOR <= count; k += 2 * VECTOR) {
        const size_t next = k + VECTOR;
        store(out + k, pooled(greatest, load(before + k), load(in + k), even));
        store(out + next, pooled(greatest, load(before + next), load(in + next), odd));
    }
    // only one lane or one vector of them leaves a tail, and then all gains are the even ones
    if (k + VECTOR <= count) {
        store(out + k, pooled(greatest, load(before + k), load(in + k), even));
        k += VECTOR;
    }
    for (; k < count; k++) {
        out[k] = pooled(greatest, splat(before[k]), splat(in[k]), even)[0];
    }
}

static void mean(void *out, const void *before, const void *in, const void *gains, size_t width,
                 size_t lanes) {
    pool(false, out, before, in, gains, width, lanes);
}

static void maximum(void *out, const void *before, const void *in, const void *gains, size_t width,
                    size_t lanes) {
    pool(true, out, before, in, gains, width, lanes);
}

// Each vector stays in a register through the steps.
INLINE void pool_steps(bool greatest, real *state, mere_view in, uint64_t seen) {
    const size_t whole = in.width - in.width % VECTOR;
    for (size_t k = 0; k < whole; k += VECTOR) {
        vec value = load(state + k);
        for (size_t t = 0; t < in.steps; t++) {
            // a maximum only asks whether the gain is 1
            const vec gain = splat(greatest ? (seen + t ? (real)0.5 : 1)
                                            : (real)(1 / (double)(int64_t)(seen + t + 1)));
            value = pooled(greatest, value, load((const real *)mere_view_step(&in, t) + k), gain);
        }
        store(state + k, value);
    }
    for (size_t t = 0; whole < in.width && t < in.steps; t++) {
        const real gain = (real)(1 / (double)(int64_t)(seen + t + 1));
        pool(greatest, state + whole, state + whole, (const real *)mere_view_step(&in, t) + whole,
             &gain, in.width - whole, 1);
    }
}

static void run(bool greatest, void *state, const mere_view *in, uint64_t seen) {
    greatest ? pool_steps(true, state, *in, seen) : pool_steps(false, state, *in, seen);
}

MERE_DEFINE_KERNELS(pool) = {.mean = mean, .maximum = maximum, .run = run};
