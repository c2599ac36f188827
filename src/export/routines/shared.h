// The routines for every precision. These files are plain C99 that is also C++: the library
// compiles them for its check, and export copies them, so both compute the same numbers.
//
// Export copies each paragraph whose name the code mentions, so a paragraph defines one name, on a
// line that begins with "static", before any other uses it. Constants are read through GET.

static void copy(real *out, size_t count, const real *in) {
    memmove(out, in, count * sizeof *out);
}

static void load(real *out, size_t count, const real *values, size_t step) {
    for (size_t i = 0; i < count; i++, values += step) {
        out[i] = GET(*values);
    }
}

static void restore(real *out, size_t count, const real *values, size_t step) {
    load(out, count, values, step);
}

static void clear(real *out, size_t count) {
    memset(out, 0, count * sizeof *out);
}

static void clear_wide(sum_type *out, size_t count) {
    memset(out, 0, count * sizeof *out);
}

static void clear_places(index_type *out, size_t count) {
    memset(out, 0, count * sizeof *out);
}

static void clear_counters(uint32_t *out, size_t count) {
    memset(out, 0, count * sizeof *out);
}

static void gather(real *out, size_t count, const real *in, const index_type *places) {
    for (size_t i = 0; i < count; i++) {
        out[i] = in[GET(places[i])];
    }
}

// Follows `width` present values by the older ones. The steps take turns at `stride` lines of them.
static void fill_taps(real *taps, size_t width, size_t older, real *past, uint32_t *phase,
                      size_t stride) {
    if (stride > 1) {
        past += (size_t)*phase * older;
        *phase = *phase + 1 < stride ? *phase + 1 : 0;
    }
    copy(taps + width, older, past);
    copy(past, older, taps);
}

static void apply_relu(real *v, size_t count) {
    for (size_t i = 0; i < count; i++) {
        v[i] = v[i] < 0 ? (real)0 : v[i];
    }
}

// `limits` has a lowest and a highest value for each.
static void clamp(real *v, size_t count, const real *limits) {
    for (size_t i = 0; i < count; i++) {
        const real low = GET(limits[2 * i]), high = GET(limits[2 * i + 1]);
        v[i] = v[i] < low ? low : v[i] > high ? high : v[i];
    }
}

// Counts a step of a pool. `clock` has the steps so far of the present segment, its number, and
// whether the first `skip` steps are past.
static void tick(uint32_t *clock, uint32_t segments, uint32_t steps, uint32_t skip) {
    if (skip > 0 && !clock[2]) {
        clock[2] = clock[0] == skip;
        clock[0] = clock[2] ? 0 : clock[0];
    } else if (clock[1] + 1 < segments && clock[0] == steps) {
        clock[0] = 0;
        clock[1]++;
    }
    clock[0] += clock[0] < UINT32_MAX;
}

// Segments that are still to come repeat the present one.
static void repeat_segment(real *pooled, size_t count, size_t width, const uint32_t *clock) {
    for (size_t i = ((size_t)clock[1] + 1) * width; i < count; i++) {
        pooled[i] = pooled[i - width];
    }
}

static void pool_max(real *pooled, size_t count, const real *in, size_t width,
                     const uint32_t *clock) {
    real *const most = pooled + (size_t)clock[1] * width;
    for (size_t i = 0; i < width; i++) {
        most[i] = clock[0] > 1 && most[i] > in[i] ? most[i] : in[i];
    }
    repeat_segment(pooled, count, width, clock);
}

// Flags the inputs that are above their thresholds, of which there may be several rows.
static void flag_above(real *out, size_t count, const real *in, size_t width,
                       const real *thresholds) {
    for (size_t k = 0; k < count; k += width) {
        for (size_t i = 0; i < width; i++) {
            out[k + i] = in[i] > GET(thresholds[k + i]) ? ONE : (real)0;
        }
    }
}

// Flags the greatest input of each group if it is past a margin, and after those flags the least.
static void flag_extremes(real *out, size_t width, const real *in, size_t groups,
                          const real *margin) {
    for (size_t i = 0; i < groups; i++) {
        real high = GET(*margin), low = (real)-high;
        for (size_t k = i; k < width; k += groups) {
            high = in[k] > high ? in[k] : high;
            low = in[k] < low ? in[k] : low;
        }
        for (size_t k = i; k < width; k += groups) {
            out[k] = in[k] >= high ? ONE : (real)0;
            out[width + k] = in[k] <= low ? ONE : (real)0;
        }
    }
}

// Neurons that reach the threshold, or with `strict` pass it, spike and are reset, unless they are
// waiting. `levels` has the threshold and the reset voltage. `waits` may be NULL.
static void fire(real *voltages, size_t count, real *spikes, const real *levels, int strict,
                 index_type *waits, index_type wait, int clamped) {
    const real threshold = GET(levels[0]), reset = GET(levels[1]);
    for (size_t i = 0; i < count; i++) {
        int fired = strict ? voltages[i] > threshold : voltages[i] >= threshold;
        if (waits && waits[i] > 0) {
            waits[i]--;
            fired = 0;
            voltages[i] = clamped ? reset : voltages[i];
        } else if (waits && fired) {
            waits[i] = wait;
        }
        voltages[i] = fired ? reset : voltages[i];
        spikes[i] = fired ? ONE : (real)0;
    }
}
