// The routines in floating point: see shared.h. LIBM(name) is that function for the type `real`.

// A missing input keeps its last known value or, with `gaps`, becomes NaN. `scaling` has each
// one's mean in two parts, since a float cannot hold a mean that is large beside its deviation, and
// then a factor. `marks` has two numbers that also mean missing, or is NULL.
static void take_input(real *known, size_t count, const real *in, const real *scaling, size_t step,
                       const real *marks, int gaps) {
    for (size_t i = 0; i < count; i++, scaling += step) {
        const real value = (in[i] - GET(scaling[0]) - GET(scaling[1])) * GET(scaling[2]);
        if (isfinite(value) && !(marks && (in[i] == GET(marks[0]) || in[i] == GET(marks[1])))) {
            known[i] = value;
        } else if (gaps) {
            known[i] = (real)NAN;
        }
    }
}

static void give_output(real *out, size_t count, const real *in, const real *scaling, size_t step) {
    for (size_t i = 0; i < count; i++, scaling += step) {
        out[i] = in[i] * GET(scaling[2]) + GET(scaling[1]) + GET(scaling[0]);
    }
}

// Four running sums, so that no addition waits for the one before.
static void add_dense(real *out, size_t rows, const real *in, const weight_type *w, size_t cols) {
    const size_t whole = cols - cols % 4;
    for (size_t i = 0; i < rows; i++, w += cols) {
        real sums[4] = {0, 0, 0, 0};
        for (size_t j = 0; j < whole; j += 4) {
            for (size_t k = 0; k < 4; k++) {
                sums[k] += GET(w[j + k]) * in[j + k];
            }
        }
        real sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
        for (size_t j = whole; j < cols; j++) {
            sum += GET(w[j]) * in[j];
        }
        out[i] += sum;
    }
}

// A narrow matrix, column by column.
static void add_columns(real *out, size_t rows, const real *in, const weight_type *w, size_t cols) {
    for (size_t j = 0; j < cols; j++, w += rows) {
        const real x = in[j];
        for (size_t i = 0; i < rows; i++) {
            out[i] += GET(w[i]) * x;
        }
    }
}

// Each row has `each` entries, unless `lengths` gives them. With a `step` of 0, all have one value.
static void add_sparse(real *out, size_t rows, const real *in, const weight_type *w, size_t step,
                       const index_type *columns, const index_type *lengths, size_t each) {
    for (size_t i = 0; i < rows; i++) {
        real sum = out[i];
        for (size_t k = lengths ? GET(lengths[i]) : each; k > 0; k--, w += step, columns++) {
            sum += GET(*w) * in[GET(*columns)];
        }
        out[i] = sum;
    }
}

// The same for rows of `each` entries, of which four at a time are interleaved to fill vectors.
static void add_interleaved(real *out, size_t rows, const real *in, const weight_type *w,
                            const index_type *columns, size_t each) {
    for (; rows >= 4; rows -= 4, out += 4) {
        real a = out[0], b = out[1], c = out[2], d = out[3];
        for (size_t k = 0; k < each; k++, w += 4, columns += 4) {
            a += GET(w[0]) * in[GET(columns[0])];
            b += GET(w[1]) * in[GET(columns[1])];
            c += GET(w[2]) * in[GET(columns[2])];
            d += GET(w[3]) * in[GET(columns[3])];
        }
        out[0] = a;
        out[1] = b;
        out[2] = c;
        out[3] = d;
    }
    add_sparse(out, rows, in, w, 1, columns, NULL, each);
}

// A diagonal that starts at some column and wraps round, as a cycle's does.
static void add_band(real *out, size_t rows, const real *in, const weight_type *w, size_t step,
                     size_t column) {
    for (size_t i = 0; i < rows; i++, w += step) {
        out[i] += GET(*w) * in[column];
        column = column + 1 < rows ? column + 1 : 0;
    }
}

static void mix(real *out, size_t count, const real *a, const real *b, const real *factors,
                size_t step) {
    for (size_t i = 0; i < count; i++, factors += step) {
        out[i] = GET(factors[0]) * a[i] + GET(factors[1]) * b[i];
    }
}

static void multiply(real *out, size_t count, const real *a, const real *b, size_t every) {
    for (size_t i = 0; i < count; i += every) {
        out[i] = a[i] * b[i];
    }
}

// `pairs` has a place in `a` and one in `b` for each product.
static void multiply_pairs(real *out, size_t count, const real *a, const real *b,
                           const index_type *pairs) {
    for (size_t i = 0; i < count; i++) {
        out[i] = a[GET(pairs[2 * i])] * b[GET(pairs[2 * i + 1])];
    }
}

// tanh to a few roundings, with one division. With |x| = k ln(2) / 2 + r, exp(2 |x|) is
// 2^k (even + odd) / (even - odd), the halves of a Pade approximant in r.
static inline real fast_tanh(real x) {
    const int fine = sizeof(real) > 4;
    const real most = fine ? 20 : 10;
    const real size = LIBM(fabs)(LIBM(fabs)(x) < most ? x : LIBM(copysign)(most, x));
    const int32_t k = (int32_t)(size * (real)2.8853900817779268 + (real)0.5);
    const real r = size - (real)k * (real)0.34657359027997264;
    const real square = r * r;
    const real even = fine ? ((square + 210) * square + 4725) * square + 10395 : square * 6 + 15;
    const real odd = (fine ? (square * 21 + 1260) * square + 10395 : square + 15) * r;
    const real_bits bits = (real_bits)(k + (fine ? 1023 : 127)) << (sizeof(real) > 4 ? 52 : 23);
    real power;
    memcpy(&power, &bits, sizeof power);
    const real below = power - 1, above = power + 1;
    return LIBM(copysign)((below * even + above * odd) / (above * even + below * odd), x);
}

// At -O2, gcc vectorises only a loop that leaves nothing over.
static void apply_tanh(real *v, size_t count) {
    for (; count >= 4; count -= 4, v += 4) {
        for (size_t i = 0; i < 4; i++) {
            v[i] = fast_tanh(v[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        v[i] = fast_tanh(v[i]);
    }
}

static void apply_sigmoid(real *v, size_t count) {
    for (size_t i = 0; i < count; i++) {
        v[i] = 1 / (1 + LIBM(exp)(-v[i]));
    }
}

static void apply_softplus(real *v, size_t count) {
    for (size_t i = 0; i < count; i++) {
        v[i] = (v[i] < 0 ? 0 : v[i]) + LIBM(log)(1 + LIBM(exp)(-LIBM(fabs)(v[i])));
    }
}

static void apply_softmax(real *v, size_t count) {
    real largest = v[0], sum = 0;
    for (size_t i = 1; i < count; i++) {
        largest = v[i] > largest ? v[i] : largest;
    }
    for (size_t i = 0; i < count; i++) {
        v[i] = LIBM(exp)(v[i] - largest);
        sum += v[i];
    }
    for (size_t i = 0; i < count; i++) {
        v[i] /= sum;
    }
}

// The greatest score's place, and in *percent its probability under softmax(sharpness x scores).
static int likeliest(const real *scores, size_t count, const real *sharpness, int *percent) {
    size_t best = 0;
    real sum = 0;
    for (size_t i = 1; i < count; i++) {
        best = scores[i] > scores[best] ? i : best;
    }
    for (size_t i = 0; i < count; i++) {
        sum += LIBM(exp)(GET(*sharpness) * (scores[i] - scores[best]));
    }
    *percent = sum >= 1 ? (int)(100 / sum + (real)0.5) : 0;
    return (int)best;
}

static void pool_mean(real *pooled, size_t count, const real *in, size_t width,
                      const uint32_t *clock, sum_type *sums) {
    real *const means = pooled + (size_t)clock[1] * width;
    for (size_t i = 0; i < width; i++) {
        sums[i] = (clock[0] > 1 ? sums[i] : 0) + in[i];
        means[i] = sums[i] / (real)clock[0];
    }
    repeat_segment(pooled, count, width, clock);
}

static void log_amplitude(real *out, size_t count, const real *in, const real *gain) {
    for (size_t i = 0; i < count; i++) {
        out[i] = LIBM(log)(1 + GET(*gain) * LIBM(fabs)(in[i]));
    }
}

// Replaces each value by its change since the step before, which is 0 at first.
static void difference(real *v, size_t count, real *before, uint32_t *started) {
    for (size_t i = 0; i < count; i++) {
        const real now = v[i];
        v[i] = *started ? now - before[i] : 0;
        before[i] = now;
    }
    *started = 1;
}

// `factors` has each oscillator's pole and then its drive's gain, as real and imaginary parts.
static void oscillate(real *re, size_t count, real *im, const real *drives, const real *factors) {
    for (size_t i = 0; i < count; i++, factors += 4) {
        const real x = re[i], y = im[i], pole_re = GET(factors[0]), pole_im = GET(factors[1]);
        re[i] = GET(factors[2]) * drives[i] - pole_im * y + pole_re * x;
        im[i] = GET(factors[3]) * drives[i] + pole_im * x + pole_re * y;
    }
}

// The log energy of a block of sound in each band: two resonators after a first difference. A band
// has six values of `state`, after the last sample. `design` has the floor, and then for each band
// two coefficients, a gain, a mean and a scale.
static void band_energies(real *out, size_t count, const real *in, size_t samples, sum_type *state,
                          const real *design) {
    for (size_t i = 0; i < count; i++) {
        const real *const own = design + 1 + 5 * i;
        sum_type *const kept = state + 1 + 6 * i;
        const real first = GET(own[0]), second = GET(own[1]);
        real a = kept[0], a2 = kept[1], b = kept[2], b2 = kept[3], before = state[0], sum = 0;
        for (size_t n = 0; n < samples; n++) {
            const real x = ((in[n] - before) + second * a2) + first * a;
            const real y = (x + second * b2) + first * b;
            before = in[n];
            a2 = a;
            a = x;
            b2 = b;
            b = y;
            sum += y * y;
        }
        const real latest[4] = {a, a2, b, b2}, energy = GET(own[2]) * sum;
        for (size_t k = 0; k < 4; k++) {
            kept[k] = LIBM(fabs)(latest[k]) < (real)1e-12 ? 0 : latest[k];  // never subnormal
        }
        out[i] = (LIBM(log)(GET(design[0]) + energy + kept[4]) - GET(own[3])) * GET(own[4]);
        kept[4] = energy;
    }
    state[0] = in[samples - 1];
}

// The Gaussian kernel, from `count` vectors. `gamma` is the factor on each squared distance.
static void radial_basis(real *out, size_t count, const real *in, size_t width, const real *vectors,
                         const real *gamma) {
    for (size_t i = 0; i < count; i++, vectors += width) {
        real sum = 0;
        for (size_t j = 0; j < width; j++) {
            const real gap = in[j] - GET(vectors[j]);
            sum += gap * gap;
        }
        out[i] = LIBM(exp)(-GET(*gamma) * sum);
    }
}

// Writes inputs into cells of an automaton: by a threshold, or if that is NULL as rounded colours.
static void set_cells(real *ring, const index_type *cells, size_t count, const real *in,
                      size_t width, const real *threshold, size_t colours) {
    for (size_t i = 0; i < count; i++) {
        const real value = in[i % width];
        ring[GET(cells[i])] =
            threshold ? (real)(value > GET(*threshold))
                      : LIBM(fmin)(LIBM(fmax)(LIBM(round)(value), 0), (real)colours - 1);
    }
}

static void evolve(real *next, size_t cells, const real *ring, const index_type *rule,
                   size_t radius, size_t colours) {
    for (size_t i = 0; i < cells; i++) {
        size_t number = 0;
        for (size_t k = 0; k <= 2 * radius; k++) {
            number = number * colours + (size_t)ring[(i + k + cells - radius) % cells];
        }
        next[i] = (real)GET(rule[number]);
    }
}

// Adds a weighted sum of each neuron's past, which is a ring of lags + 1 rows with the present at
// *now. `table` has `direct` weights, and then the older lags as exponentials: for each of those
// modes a loss, a last value and a weight.
static void add_recall(real *out, size_t count, const real *past, size_t lags, const uint32_t *now,
                       const real *table, size_t direct, real *modes, size_t mode_count) {
    const size_t rows = lags + 1, at = (size_t)*now;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < direct; k++) {
            out[i] += GET(table[k]) * past[(at + lags - k) % rows * count + i];
        }
        for (size_t m = 0; m < mode_count; m++, modes++) {
            const real *const tail = table + direct + 3 * m;
            *modes += past[(at + lags - direct) % rows * count + i] -
                      GET(tail[1]) * past[at * count + i] - GET(tail[0]) * *modes;
            out[i] += GET(tail[2]) * *modes;
        }
    }
}

static void record(real *past, size_t count, const real *in, size_t lags, uint32_t *now) {
    copy(past + (size_t)*now * count, count, in);
    *now = *now < lags ? *now + 1 : 0;
}

// Synapses that each hold a charge. `factors` has the share that each keeps, and what a spike adds.
static void discharge(real *out, size_t count, const real *spikes, real *charges,
                      const real *factors, const index_type *sources, const index_type *lengths) {
    for (size_t i = 0; i < count; i++) {
        out[i] = 0;
        for (size_t k = GET(lengths[i]); k > 0; k--, charges++, factors += 2, sources++) {
            *charges = *charges * GET(factors[0]) + GET(factors[1]) * spikes[GET(*sources)];
            out[i] += *charges;
        }
    }
}

static uint64_t seed_at(uint64_t seed, uint64_t index) {
    uint64_t z = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

// The seed of this step, from a clock of two words, which then moves on.
static uint64_t next_seed(uint64_t seed, uint32_t *clock) {
    const uint64_t now = (uint64_t)clock[1] << 32 | clock[0];
    clock[1] += ++clock[0] == 0;
    return seed_at(seed, now);
}

// Adds noise that is the sum of the four bytes of a hash of seed, clock and position.
static void add_noise(real *v, size_t count, const real *scale, uint64_t seed, uint32_t *clock) {
    const uint64_t key = next_seed(seed, clock);
    for (size_t i = 0; i < count; i++) {
        uint32_t h = ((uint32_t)i + (uint32_t)key) * UINT32_C(0x9e3779b1);
        h = ((h ^ (h >> 16)) + (uint32_t)(key >> 32)) * UINT32_C(0x85ebca6b);
        h = (h ^ (h >> 13)) * UINT32_C(0xc2b2ae35);
        h ^= h >> 16;
        const uint32_t sum = (h & 255) + (h >> 8 & 255) + (h >> 16 & 255) + (h >> 24);
        v[i] += GET(*scale) * ((real)sum - 510);
    }
}

static double random_unit(uint64_t seed, uint64_t draw) {
    return (double)(seed_at(seed, draw) >> 11) / 9007199254740992.0;
}

// Gives each neuron that spiked a wait. `law` has the order, and the log of the longest wait.
static void draw_waits(index_type *waits, size_t count, const real *spikes, const double *law,
                       uint64_t seed, uint32_t *clock) {
    const uint64_t key = next_seed(seed, clock);
    const double power = 1 - 6 * law[0];
    for (size_t i = 0; i < count; i++) {
        if (spikes[i] > 0 && random_unit(seed_at(key, i), 0) >= law[0] * law[0]) {
            const double share = random_unit(seed_at(key, i), 1);
            const double logarithm =
                power == 0 ? share * law[1] : log1p(share * expm1(power * law[1])) / power;
            waits[i] = (index_type)(ceil(exp(logarithm)) - 1);
        }
    }
}

// Poisson counts, whose means are the inputs times rate[0] over rate[1].
static void draw_spikes(real *out, size_t count, const real *in, const double *rate, uint64_t seed,
                        uint32_t *clock) {
    const uint64_t key = next_seed(seed, clock);
    for (size_t i = 0; i < count; i++) {
        const double mean = (double)in[i] * rate[0] / rate[1];
        double left = random_unit(seed_at(key, i), 0), spikes = 0;
        if (mean >= 500) {
            const double turn = 6.283185307179586 * random_unit(seed_at(key, i), 1);
            const double z = sqrt(-2 * log1p(-left)) * cos(turn);
            spikes = floor(mean + z * sqrt(mean) + (z * z - 1) / 6 + 0.5);
        } else if (mean > 0) {
            for (double chance = exp(-mean); left >= chance && chance > 0;) {
                left -= chance;
                chance *= mean / ++spikes;
            }
        }
        out[i] = (real)spikes;
    }
}
