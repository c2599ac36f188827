// The routines in fixed point: see shared.h. Values saturate at +-32767, and export chooses the
// constants and shifts so that no sum can overflow on any input. Every product is widened first,
// since an int may have 16 bits. A product with a weight drops its DROPPED lowest bits.

static real saturate(int32_t x) {
    return (real)(x > 32767 ? 32767 : x < -32767 ? -32767 : x);
}

// x / 2^shift to the nearest, for a shift from 1 to 31.
static int32_t rounded(int32_t x, int shift) {
    return ((x >> (shift - 1)) + 1) >> 1;
}

// 2^power / divisor, for a quotient below 2^16. Small processors have no division.
static int32_t reciprocal(uint32_t divisor, int power) {
    uint32_t rest = 1, quotient = 0;
    for (; power >= 0; power--, rest *= 2) {
        quotient = 2 * quotient + (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    return (int32_t)quotient;
}

// A missing input keeps its last known value.
static void take_input(real *known, size_t count, const real *in) {
    for (size_t i = 0; i < count; i++) {
        known[i] = in[i] == INT16_MIN ? known[i] : in[i];
    }
}

static void add_dense(real *out, size_t rows, const real *in, const weight_type *w, size_t cols,
                      int shift) {
    for (size_t i = 0; i < rows; i++, w += cols) {
        int32_t sum = 0;
        for (size_t j = cols; j-- > 0;) {
            sum += (int32_t)GET(w[j]) * in[j] >> DROPPED;
        }
        out[i] = saturate(out[i] + rounded(sum, shift));
    }
}

// Each row has `each` entries, unless `lengths` gives them. With a `step` of 0, all have one value.
static void add_sparse(real *out, size_t rows, const real *in, const weight_type *w, size_t step,
                       const index_type *columns, const index_type *lengths, size_t each,
                       int shift) {
    for (size_t i = 0; i < rows; i++) {
        int32_t sum = 0;
        for (size_t k = lengths ? GET(lengths[i]) : each; k > 0; k--, w += step, columns++) {
            sum += (int32_t)GET(*w) * in[GET(*columns)] >> DROPPED;
        }
        out[i] = saturate(out[i] + rounded(sum, shift));
    }
}

// A diagonal that starts at some column and wraps round, as a cycle's does.
static void add_band(real *out, size_t rows, const real *in, const weight_type *w, size_t step,
                     size_t column, int shift) {
    for (size_t i = 0; i < rows; i++, w += step) {
        out[i] = saturate(out[i] + rounded((int32_t)GET(*w) * in[column] >> DROPPED, shift));
        column = column + 1 < rows ? column + 1 : 0;
    }
}

static void mix(real *out, size_t count, const real *a, const real *b, const real *factors,
                size_t step, int shift) {
    for (size_t i = 0; i < count; i++, factors += step) {
        const int32_t sum = (int32_t)GET(factors[0]) * a[i] + (int32_t)GET(factors[1]) * b[i];
        out[i] = saturate(rounded(sum, shift));
    }
}

static void multiply(real *out, size_t count, const real *a, const real *b, size_t every,
                     int shift) {
    for (size_t i = 0; i < count; i += every) {
        out[i] = saturate(rounded((int32_t)a[i] * b[i], shift));
    }
}

// `pairs` has a place in `a` and one in `b` for each product.
static void multiply_pairs(real *out, size_t count, const real *a, const real *b,
                           const index_type *pairs, int shift) {
    for (size_t i = 0; i < count; i++) {
        out[i] = saturate(rounded((int32_t)a[GET(pairs[2 * i])] * b[GET(pairs[2 * i + 1])], shift));
    }
}

// Interpolates a function of x from 0 to 65535. The table has a shift, the number of intervals, and
// then the function's values 2^shift apart.
static int32_t look_up(const real *table, int32_t x) {
    const int shift = GET(table[0]);
    const int32_t last = GET(table[1]), at = x >> shift;
    if (at >= last) {
        return GET(table[2 + last]);
    }
    const int32_t low = GET(table[2 + at]);
    return low + ((GET(table[3 + at]) - low) * (x - (at << shift)) >> shift);
}

// tanh or the logistic function, which are symmetric about their value at 0.
static void apply_squash(real *v, size_t count, const real *table) {
    const int32_t twice = 2 * (int32_t)GET(table[2]);
    for (size_t i = 0; i < count; i++) {
        const int32_t x = v[i], y = look_up(table, x < 0 ? -x : x);
        v[i] = (real)(x < 0 ? twice - y : y);
    }
}

static void apply_softplus(real *v, size_t count, const real *table) {
    for (size_t i = 0; i < count; i++) {
        const int32_t x = v[i];
        v[i] = saturate(x < 0 ? look_up(table, -x) : x + look_up(table, x));
    }
}

// Finds the greatest score's place, and returns ONE^2 over the sum of the table's falling
// exponential of each one's distance below it.
static int32_t top_share(const real *scores, size_t count, const real *table, size_t *best) {
    uint32_t sum = 0;
    *best = 0;
    for (size_t i = 1; i < count; i++) {
        *best = scores[i] > scores[*best] ? i : *best;
    }
    for (size_t i = 0; i < count && sum < UINT32_C(1) << 30; i++) {
        sum += (uint32_t)look_up(table, (int32_t)scores[*best] - scores[i]);
    }
    return reciprocal(sum, 28);
}

static void apply_softmax(real *v, size_t count, const real *table) {
    size_t best;
    const int32_t share = top_share(v, count, table, &best), largest = v[best];
    for (size_t i = 0; i < count; i++) {
        v[i] = (real)rounded(look_up(table, largest - v[i]) * share, 14);
    }
}

// The greatest score's place, and in *percent its probability.
static int likeliest(const real *scores, size_t count, const real *table, int *percent) {
    size_t best;
    *percent = (int)rounded(100 * top_share(scores, count, table, &best), 14);
    return (int)best;
}

// Beyond 32768 steps, which is all that the sums can hold, the oldest fade.
static void pool_mean(real *pooled, size_t count, const real *in, size_t width,
                      const uint32_t *clock, sum_type *sums) {
    real *const means = pooled + (size_t)clock[1] * width;
    const int fades = clock[0] > 32768;
    const uint32_t steps = fades ? 32768 : clock[0];
    int bits = 0;
    while (steps >> bits > 1) {
        bits++;
    }
    const int32_t gain = reciprocal(steps, bits + 14);
    for (size_t i = 0; i < width; i++) {
        sums[i] = (steps > 1 ? sums[i] : 0) - (fades ? sums[i] >> 15 : 0) + in[i];
        means[i] = saturate(rounded((sums[i] >> bits) * gain, 14));
    }
    repeat_segment(pooled, count, width, clock);
}

// Replaces each value by its change since the step before, which is 0 at first.
static void difference(real *v, size_t count, real *before, uint32_t *started) {
    for (size_t i = 0; i < count; i++) {
        const real now = v[i];
        v[i] = saturate(*started ? (int32_t)now - before[i] : 0);
        before[i] = now;
    }
    *started = 1;
}

// `factors` has each oscillator's pole and then its drive's gain, as real and imaginary parts with
// 14 bits of fraction.
static void oscillate(real *re, size_t count, real *im, const real *drives, const real *factors) {
    for (size_t i = 0; i < count; i++, factors += 4) {
        const int32_t x = re[i], y = im[i], drive = drives[i];
        const int32_t pole_re = GET(factors[0]), pole_im = GET(factors[1]);
        re[i] = saturate(rounded(GET(factors[2]) * drive - pole_im * y + pole_re * x, 14));
        im[i] = saturate(rounded(GET(factors[3]) * drive + pole_im * x + pole_re * y, 14));
    }
}

// first a + second b, for coefficients with 14 bits of fraction and values below 2^28.
static inline int32_t resonate(int32_t first, int32_t a, int32_t second, int32_t b) {
    return (a >> 14) * first + (b >> 14) * second +
           (((a & 16383) * first + (b & 16383) * second + 8192) >> 14);
}

// The base-2 logarithm of x + 1, with 9 bits of fraction. Each squaring gives one bit.
static int32_t binary_log(uint64_t x) {
    int32_t result = 15;
    for (x++; x >= 65536; x >>= 1) {
        result++;
    }
    uint32_t mantissa = (uint32_t)x;
    for (; mantissa < 32768; mantissa *= 2) {
        result--;
    }
    for (int bit = 0; bit < 9; bit++) {
        mantissa = mantissa * mantissa >> 15;
        result = 2 * result + (mantissa >= 65536);
        mantissa >>= mantissa >= 65536;
    }
    return result;
}

// The base-2 logarithm of 1 + |in| gain / 2^shift, for a shift of up to 30.
static void log_amplitude(real *out, size_t count, const real *in, const real *gain, int shift) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t size = (uint32_t)((in[i] < 0 ? -(int32_t)in[i] : in[i]) * GET(*gain));
        out[i] = (real)(binary_log((UINT32_C(1) << shift) - 1 + size) - 512 * (int32_t)shift);
    }
}

// The log energy of a block of sound in each band: two resonators after a first difference. A band
// has six values of `state`, after the last sample, and seven of `design`: two coefficients, the
// input's gain, the shift between the resonators, the floor and its shift, and an offset.
static void band_energies(real *out, size_t count, const real *in, size_t samples, sum_type *state,
                          const real *design) {
    sum_type *kept = state + 1;
    for (size_t i = 0; i < count; i++, kept += 6, design += 7) {
        const int32_t first = GET(design[0]), second = GET(design[1]), gain = GET(design[2]);
        const int shift = GET(design[3]);
        int32_t a = kept[0], a2 = kept[1], b = kept[2], b2 = kept[3], before = state[0];
        uint64_t sum = 0;
        for (size_t n = 0; n < samples; n++) {
            const int32_t x = (in[n] - before) * gain + resonate(first, a, second, a2);
            const int32_t y = (x >> shift) + resonate(first, b, second, b2);
            const uint32_t size = (uint32_t)(y < 0 ? -y : y) >> 5;
            before = in[n];
            a2 = a;
            a = x;
            b2 = b;
            b = y;
            sum += size < 65536 ? size * size : (uint64_t)((size >> 8) * (size >> 8)) << 16;
        }
        uint64_t earlier, least = (uint64_t)GET(design[4]);
        for (int k = GET(design[5]); k > 0; k--) {
            least += least;
        }
        memcpy(&earlier, kept + 4, sizeof earlier);
        memcpy(kept + 4, &sum, sizeof sum);
        out[i] = saturate(binary_log(least + earlier + sum) - GET(design[6]));
        kept[0] = a;
        kept[1] = a2;
        kept[2] = b;
        kept[3] = b2;
    }
    state[0] = in[samples - 1];
}
