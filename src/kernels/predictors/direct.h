// A readout that all series share, with a row of weights for each lead: the direct strategy. It
// sees a window of the series less its last value, other inputs' recent past, and a reservoir that
// hears how the series departs from its season. All is in units of the series' own seasonal change.
//
// Without news it keeps its features, and takes the next lead's row. Past the last lead, it starts
// again from its own forecasts.
enum {
    DIRECT_SEASON,
    DIRECT_LAGS,
    DIRECT_OTHERS,
    DIRECT_OTHER_LAGS,
    DIRECT_NEURONS,
    DIRECT_LEADS,
    DIRECT_FEATURES,
    DIRECT_WINDOW,
};
enum { DIRECT_DRIVES = 3, DIRECT_SUMMARIES = 3 };

typedef struct {
    real rows, heard, lead;
    real first, mean, scale;
    real base, unit;  // of the features
    real forecast;
    real arrays[];  // the features, the window, and each other input's mean, spread and window
} direct_memory;

static real direct_unit(const direct_memory *d, real value) {
    return d->scale + 1024 * EPSILON * MATH(fabs, value) + TINY;
}

// Other inputs are standardised by their running mean and mean absolute deviation.
static void direct_hear_others(const predictor_call *call, real *other) {
    const size_t lags = call->shape[DIRECT_OTHER_LAGS];
    for (size_t k = 0; k < call->shape[DIRECT_OTHERS]; k++, other += 3 + lags) {
        const real x = call->in[1 + k];
        if (!isnan(x)) {
            other[2] += 1;
            other[0] += (x - other[0]) / other[2];
            other[1] += (MATH(fabs, x - other[0]) - other[1]) / other[2];
        }
        window_push(other + 3, lags, 1, other[2] > 1 ? 2 : 0, isnan(x) ? other[3] : x);
    }
}

static void direct_prepare(predictor_call *call) {
    direct_memory *d = (direct_memory *)call->memory;
    const size_t season = call->shape[DIRECT_SEASON];
    real *window = d->arrays + call->shape[DIRECT_FEATURES];
    const int heard = !isnan(call->in[0]);
    memset(call->inner, 0, DIRECT_DRIVES * sizeof(real));
    if (!heard && d->rows < 1) {
        return;
    }
    const real x = heard ? call->in[0] : d->forecast;
    window_push(window, call->shape[DIRECT_WINDOW], season, d->rows, x);
    direct_hear_others(call, window + call->shape[DIRECT_WINDOW]);
    d->first = d->rows < 1 ? x : d->first;
    if (heard) {
        const real change = x - window[d->rows < (real)season ? 1 : season];
        d->scale += (MATH(fabs, change) - d->scale) / GREATER(d->heard, 1);
        d->heard += 1;
        d->mean += (x - d->mean) / d->heard;
    }
    d->rows += 1;
    real level = 0;
    for (size_t i = 0; i < season; i++) {
        level += (x - window[i]) / (real)season;
    }
    const real yearly = x - window[season];
    const real drives[DIRECT_DRIVES] = {yearly, yearly - (window[1] - window[season + 1]), level};
    for (size_t i = 0; i < DIRECT_DRIVES; i++) {
        const real drive = drives[i] / direct_unit(d, x);
        call->inner[i] = drive / MATH(sqrt, 1 + MATH(fabs, drive) / 2);
    }
}

static void direct_features(const predictor_call *call, direct_memory *d) {
    const uint32_t *shape = call->shape;
    const real limit = 1000;
    real *restrict features = d->arrays;
    const real *window = d->arrays + shape[DIRECT_FEATURES];
    d->base = window[0];
    d->unit = direct_unit(d, d->base);
    const real factor = 1 / d->unit;
    for (size_t i = 0; i < shape[DIRECT_LAGS]; i++) {
        const real lag = (window[1 + i] - window[0]) * factor;
        features[i] = WITHIN(lag, limit);
    }
    features += shape[DIRECT_LAGS];
    const real to_mean = REAL(0.3) * (d->mean - d->base) * factor;
    *features++ = WITHIN(to_mean, limit);
    *features++ = (d->base - d->first) * factor * (real)shape[DIRECT_SEASON] / d->rows;
    *features++ = 10;  // a constant that the penalty hardly touches
    const real *other = window + shape[DIRECT_WINDOW];
    for (size_t k = 0; k < shape[DIRECT_OTHERS]; k++, other += 3 + shape[DIRECT_OTHER_LAGS]) {
        for (size_t i = 0; i < shape[DIRECT_OTHER_LAGS]; i++) {
            const real value = other[1] > 0 ? (other[3 + i] - other[0]) / other[1] : 0;
            *features++ = WITHIN(value, 10);
        }
    }
    for (size_t i = 0; i < shape[DIRECT_NEURONS]; i++) {
        features[i] = 3 * call->results[i];
    }
}

static real direct_finish(predictor_call *call) {
    direct_memory *d = (direct_memory *)call->memory;
    const size_t n = call->shape[DIRECT_FEATURES];
    if (d->rows < 1) {
        return 0;
    }
    const size_t lead = isnan(call->in[0]) ? INDEX(d->lead + 1, call->shape[DIRECT_LEADS]) : 0;
    d->lead = (real)lead;
    if (lead == 0) {
        direct_features(call, d);
    }
    const real *weights = call->constants + lead * n;
    real sums[8] = {0};
    size_t i = 0;
    for (; i + 8 <= n; i += 8) {
        for (size_t k = 0; k < 8; k++) {
            sums[k] += weights[i + k] * d->arrays[i + k];
        }
    }
    real sum = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
    for (; i < n; i++) {
        sum += weights[i] * d->arrays[i];
    }
    d->forecast = d->base + d->unit * sum;
    return d->forecast;
}
