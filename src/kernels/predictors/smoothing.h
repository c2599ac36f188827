// A bank of exponential smoothers (Holt-Winters) with fixed rates, averaged by their likelihood.
// One family has a drift, as in the theta method (Assimakopoulos and Nikolopoulos 2000), and the
// other a damped trend (Gardner and McKenzie 1985). One bank runs on the data, another on its
// logarithm.
//
// Whenever the series has grown by an eighth, its window is decomposed anew and the banks are
// replayed over it. So every step costs about the same on average, and uses only the past.
enum { SMOOTHING_SEASON, SMOOTHING_LONG_SEASON, SMOOTHING_WINDOW, SMOOTHING_MODELS };

// The constants are these rows, each with an entry for every model. Models come in blocks of one
// family.
enum { LEVEL_RATE, TREND_RATE, DAMPING, SEASON_RATE, DRIFTS, SMOOTHING_BLOCK = 8 };

// Each bank's memory has these rows, then one for each phase of the season, then the indices of the
// two seasons.
enum { BANK_LEVEL, BANK_TREND, BANK_ERROR, BANK_WEIGHT, BANK_ROWS };

#define SMOOTHING_FORGETTING REAL(0.005)

typedef struct {
    real active, logarithmic;
    real shift, centre, unit;  // it hears (log(x + shift) - centre) / unit, or (x - centre) / unit
    real slope, trust;         // the drift, and the share of it that a forecast keeps
    real log_unit;             // of its errors, in the data's units
    real terms;                // in each sum of errors, as they fade
    real shares[2];            // of the damped family and the drifting one, in the forecast
} smoothing_bank;

typedef struct {
    real rows, since_replay;   // in the window
    real position, phases[2];  // of the next row
    real persistence;          // the mean level rate
    real forecast;
    smoothing_bank banks[2];
    real arrays[];  // the window's values, whether each was heard, and the banks
} smoothing_memory;

typedef struct {
    size_t seasons[2], window, models;
    const real *rates;
    smoothing_memory *head;
    smoothing_bank *bank;
    real *rows, *indices[2];
} smoother;

static smoother smoother_of(const predictor_call *call, size_t which) {
    const uint32_t *shape = call->shape;
    smoother s;
    s.seasons[0] = shape[SMOOTHING_SEASON];
    s.seasons[1] = shape[SMOOTHING_LONG_SEASON];
    s.window = shape[SMOOTHING_WINDOW];
    s.models = shape[SMOOTHING_MODELS];
    s.rates = call->constants;
    s.head = (smoothing_memory *)call->memory;
    s.bank = &s.head->banks[which];
    const size_t rows = (BANK_ROWS + s.seasons[0]) * s.models;
    s.rows = s.head->arrays + 2 * s.window + which * (rows + s.seasons[0] + s.seasons[1]);
    s.indices[0] = s.rows + rows;
    s.indices[1] = s.indices[0] + s.seasons[0];
    return s;
}

static real smoothing_transform(const smoothing_bank *bank, real x) {
    const real plain = bank->logarithmic > 0 ? MATH(log, GREATER(x + bank->shift, TINY)) : x;
    return (plain - bank->centre) / bank->unit;
}

// The rows come apart, so that the compiler knows that they do not overlap.
static void smoothing_models(size_t n, const real *restrict rates, real value, real drift,
                             real news, real *restrict levels, real *restrict trends,
                             real *restrict errors, real *restrict season) {
    const real fading = 1 - SMOOTHING_FORGETTING * news;
    for (size_t j = 0; j < n; j++) {
        const real trend = rates[DAMPING * n + j] * trends[j];
        const real level = levels[j] + trend + rates[DRIFTS * n + j] * drift;
        const real error = news * (value - level - season[j]);
        levels[j] = level + rates[LEVEL_RATE * n + j] * error;
        trends[j] = trend + rates[TREND_RATE * n + j] * error;
        errors[j] = fading * errors[j] + MATH(fabs, error);
        season[j] += rates[SEASON_RATE * n + j] * error;
    }
}

// One row of all models, on a value from which the seasonal indices have been taken.
static void smoothing_update(const smoother *s, size_t phase, real value, int heard) {
    const size_t n = s->models;
    const real news = heard ? 1 : 0;
    smoothing_models(n, s->rates, value, s->bank->slope * (heard ? 1 : s->bank->trust), news,
                     s->rows + BANK_LEVEL * n, s->rows + BANK_TREND * n, s->rows + BANK_ERROR * n,
                     s->rows + (BANK_ROWS + phase) * n);
    s->bank->terms += news * (1 - SMOOTHING_FORGETTING * s->bank->terms);
}

// Each family's weights, from the Laplace likelihood: (least error / error) ^ terms. Writes the
// least mean errors.
static void smoothing_weigh(const smoother *s, real *restrict ratios, real least[2]) {
    const size_t n = s->models;
    const real *errors = s->rows + BANK_ERROR * n;
    const real *drifts = s->rates + DRIFTS * n;
    real *restrict weights = s->rows + BANK_WEIGHT * n;
    const real floor = 16 * EPSILON * GREATER(s->bank->terms, 1);
    real sums[2] = {0, 0};
    least[0] = least[1] = 1 / TINY;
    for (size_t block = 0; block < n; block += SMOOTHING_BLOCK) {
        real lowest = errors[block];
        for (size_t j = block + 1; j < block + SMOOTHING_BLOCK; j++) {
            lowest = LESSER(lowest, errors[j]);
        }
        least[drifts[block] > 0] = LESSER(least[drifts[block] > 0], lowest + floor);
    }
    for (size_t j = 0; j < n; j++) {
        ratios[j] = (drifts[j] > 0 ? least[1] : least[0]) / (errors[j] + floor);
        weights[j] = 1;
    }
    for (size_t power = INDEX(s->bank->terms, 1000); power > 0; power /= 2) {
        for (size_t j = 0; j < n; j++) {
            // weights that cannot matter would be slow as subnormal numbers
            weights[j] *= power % 2 ? ratios[j] : 1;
            ratios[j] = ratios[j] > REAL(1e-5) ? ratios[j] * ratios[j] : 0;
        }
    }
    for (size_t block = 0; block < n; block += SMOOTHING_BLOCK) {
        real sum = 0;
        for (size_t j = block; j < block + SMOOTHING_BLOCK; j++) {
            sum += weights[j];
        }
        sums[drifts[block] > 0] += sum;
    }
    const real factors[2] = {1 / sums[0], 1 / sums[1]};
    for (size_t j = 0; j < n; j++) {
        weights[j] *= drifts[j] > 0 ? factors[1] : factors[0];
    }
    least[0] /= GREATER(s->bank->terms, 1);
    least[1] /= GREATER(s->bank->terms, 1);
}

// Chooses the bank's transform for the window, and writes the values as it hears them.
static void smoothing_scale(const smoother *s, size_t which, size_t count, real *values) {
    const size_t first = INDEX(s->head->position, s->window) + s->window - count;
    smoothing_bank *bank = s->bank;
    real least = 1 / TINY;
    real mean = 0;
    real zeros = 0;
    for (size_t t = 0; t < count; t++) {
        values[t] = s->head->arrays[first + t < s->window ? first + t : first + t - s->window];
        least = LESSER(least, values[t]);
        mean += values[t] / (real)count;
        zeros += values[t] <= 0 ? 1 : 0;
    }
    bank->logarithmic = (real)which;
    bank->active = which == 0 || (least >= 0 && mean > 0) ? 1 : 0;
    bank->shift = mean * (REAL(0.01) + 4 * zeros / (real)count);
    bank->centre = bank->log_unit = 0;
    for (size_t t = 0; which && bank->active > 0 && t < count; t++) {
        values[t] = MATH(log, values[t] + bank->shift);
        bank->log_unit += values[t] / (real)count;
    }
    bank->centre = which ? bank->log_unit : mean;
    bank->unit = TINY + 16 * EPSILON * MATH(fabs, bank->centre);
    for (size_t t = 0; t < count; t++) {
        bank->unit += MATH(fabs, values[t] - bank->centre) / (real)count;
    }
    for (size_t t = 0; t < count; t++) {
        values[t] = (values[t] - bank->centre) / bank->unit;
    }
    bank->log_unit += MATH(log, bank->unit);
}

// Starts each level from the first rows, smoothed backwards.
static void smoothing_start(const smoother *s, size_t count, const real *values) {
    const size_t n = s->models;
    const size_t used = LESSER(count, 30);
    real *restrict levels = s->rows + BANK_LEVEL * n;
    memset(s->rows, 0, (BANK_ROWS + s->seasons[0]) * n * sizeof(real));
    for (size_t t = used; t-- > 0;) {
        const real mean_rate = 1 / (real)(used - t);
        const real back = t > 0 ? s->bank->slope : 0;
        for (size_t j = 0; j < n; j++) {
            const real rate = GREATER(s->rates[LEVEL_RATE * n + j], mean_rate);
            levels[j] += rate * (values[t] - levels[j]) - back;
        }
    }
    s->bank->terms = 0;
}

static void smoothing_replay(const smoother *s, size_t which, real *scratch) {
    const size_t count = INDEX(s->head->rows, s->window + 1);
    real *values = scratch;
    smoothing_scale(s, which, count, values);
    if (s->bank->active <= 0) {
        return;
    }
    size_t phases[2];
    for (size_t k = 0; k < 2; k++) {
        const size_t season = s->seasons[k];
        phases[k] = (INDEX(s->head->phases[k], season) + season - count % season) % season;
        remove_season(values, count, season, phases[k], s->indices[k], scratch + s->window);
    }
    const real middle = (real)(count - 1) / 2;
    real product = 0;
    for (size_t t = 0; t < count; t++) {
        product += ((real)t - middle) * values[t];
    }
    const real n = (real)count;
    s->bank->slope = count > 2 ? 12 * product / (n * (n * n - 1)) : 0;
    s->bank->trust = 1;
    smoothing_start(s, count, values);
    size_t at = (INDEX(s->head->position, s->window) + s->window - count) % s->window;
    for (size_t t = 1; t < count; t++) {
        at = at + 1 < s->window ? at + 1 : 0;
        phases[0] = phases[0] + 1 < s->seasons[0] ? phases[0] + 1 : 0;
        smoothing_update(s, phases[0], values[t], s->head->arrays[s->window + at] > 0);
    }
}

// The squared t statistic of the drift, if the level wanders as the drifting models believe.
static real smoothing_evidence(const smoother *s, real error) {
    const size_t n = s->models;
    const real rows = GREATER(s->head->rows, 1);
    real rate = 0;
    for (size_t j = 0; j < n; j++) {
        rate +=
            s->rates[DRIFTS * n + j] * s->rows[BANK_WEIGHT * n + j] * s->rates[LEVEL_RATE * n + j];
    }
    s->head->persistence = rate;
    const real ratio = s->bank->slope / (REAL(1.25) * error);
    return ratio * ratio / (rate * rate / rows + 12 / (rows * rows * rows));
}

// The families count about equally, since the best on the past is seldom the best ahead. Only under
// a trend beyond doubt does the likelihood choose among them.
static void smoothing_combine(const predictor_call *call) {
    smoothing_memory *head = (smoothing_memory *)call->memory;
    real losses[2][2] = {{0, 0}, {0, 0}};
    real best = 1 / TINY;
    real sharpness = REAL(0.02);
    for (size_t which = 2; which-- > 0;) {
        const smoother s = smoother_of(call, which);
        if (s.bank->active > 0) {
            real least[2];
            smoothing_weigh(&s, call->scratch, least);
            const real evidence = smoothing_evidence(&s, least[1]);
            s.bank->trust = 1 - 50 / (evidence + 100);
            sharpness = GREATER(sharpness, 1 - 20000 / (evidence + 20000));
            for (size_t k = 0; k < 2; k++) {
                losses[which][k] = MATH(log, least[k]) + s.bank->log_unit;
                best = LESSER(best, losses[which][k]);
            }
        }
    }
    real sum = 0;
    for (size_t k = 0; k < 4; k++) {
        smoothing_bank *bank = &head->banks[k / 2];
        const real behind = sharpness * head->banks[0].terms * (losses[k / 2][k % 2] - best);
        bank->shares[k % 2] = bank->active > 0 ? MATH(exp, -LESSER(behind, 60)) : 0;
        sum += bank->shares[k % 2];
    }
    for (size_t k = 0; k < 4; k++) {
        head->banks[k / 2].shares[k % 2] /= sum;
    }
}

static real smoothing_index(const smoother *s) {
    return s->indices[0][INDEX(s->head->phases[0], s->seasons[0])] +
           s->indices[1][INDEX(s->head->phases[1], s->seasons[1])];
}

// The bank's share of the next forecast.
static real smoothing_forecast(const smoother *s) {
    const size_t n = s->models;
    const smoothing_bank *bank = s->bank;
    const real *rows = s->rows;
    const real *season = rows + (BANK_ROWS + INDEX(s->head->phases[0], s->seasons[0])) * n;
    real sums[2][SMOOTHING_BLOCK] = {{0}, {0}};
    for (size_t block = 0; block < n; block += SMOOTHING_BLOCK) {
        real *restrict sum = sums[s->rates[DRIFTS * n + block] > 0];
        for (size_t k = 0, j = block; k < SMOOTHING_BLOCK; k++, j++) {
            const real trend = s->rates[DAMPING * n + j] * rows[BANK_TREND * n + j];
            sum[k] += rows[BANK_WEIGHT * n + j] * (rows[BANK_LEVEL * n + j] + trend + season[j]);
        }
    }
    real forecast = 0;
    for (size_t family = 0; family < 2; family++) {
        real value = smoothing_index(s) + (family ? bank->slope * bank->trust : 0);
        for (size_t k = 0; k < SMOOTHING_BLOCK; k++) {
            value += sums[family][k];
        }
        value *= bank->unit;
        if (bank->logarithmic > 0) {
            value = MATH(exp, bank->centre + LESSER(value, 12)) - bank->shift;
        } else {
            value += bank->centre;
        }
        forecast += bank->shares[family] * value;
    }
    return forecast;
}

static real smoothing_finish(predictor_call *call) {
    const smoother both[2] = {smoother_of(call, 0), smoother_of(call, 1)};
    smoothing_memory *head = both[0].head;
    const size_t window = both[0].window;
    const int heard = !isnan(call->in[0]);
    if (!heard && head->rows < 1) {
        return 0;
    }
    const real x = heard ? call->in[0] : head->forecast;
    for (const smoother *s = both; s < both + 2; s++) {
        if (s->bank->active > 0) {
            const real value = heard ? smoothing_transform(s->bank, x) - smoothing_index(s) : 0;
            smoothing_update(s, INDEX(head->phases[0], s->seasons[0]), value, heard);
        }
    }
    const size_t at = INDEX(head->position, window);
    head->arrays[at] = x;
    head->arrays[window + at] = heard ? 1 : 0;
    head->position = (real)((at + 1) % window);
    head->rows = LESSER(head->rows + 1, (real)window);
    for (size_t k = 0; k < 2; k++) {
        head->phases[k] = head->phases[k] + 1 < (real)both[0].seasons[k] ? head->phases[k] + 1 : 0;
    }
    head->since_replay += 1;
    // a value far outside what the transforms were made for cannot wait
    const int strange = (x < 0 && head->banks[1].active > 0) ||
                        MATH(fabs, x - head->banks[0].centre) > 100 * head->banks[0].unit;
    if (heard && (8 * head->since_replay >= head->rows || strange)) {
        smoothing_replay(&both[0], 0, call->scratch);
        smoothing_replay(&both[1], 1, call->scratch);
        head->since_replay = 0;
    }
    if (heard) {
        smoothing_combine(call);
    }
    head->forecast = smoothing_forecast(&both[0]);
    head->forecast += head->banks[1].active > 0 ? smoothing_forecast(&both[1]) : 0;
    return head->forecast;
}
