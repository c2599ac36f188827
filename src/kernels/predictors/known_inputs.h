// Regression on inputs that are known ahead, with the forecaster inside for its errors. The series
// and each input pass through the same Holt-Winters filter, and a Kalman filter regresses the one's
// innovations on the others' (Kohn and Ansley 1985). So a trend or a season that they share is not
// taken for an effect. An input's first move is all put down to its effect, and looks like no
// glitch.
enum { KNOWN_OTHERS, KNOWN_COUNT, KNOWN_SEASON };

// The constants are these rows, with an entry for each input. Effects are in units of the series'
// size, for a move of one scale.
enum { KNOWN_SCALE, KNOWN_EFFECT, KNOWN_VARIANCE };

// The memory has these rows, then the effects' covariance, then each filter's level and season. The
// last entry of each is that of a constant, which takes up a trend; its filter is the series'.
enum { KNOWN_NOW, KNOWN_CENTRE, KNOWN_LEARNED, KNOWN_ROWS };

typedef struct {
    real rows, heard, phase;
    real root, noise;  // the mean root of the first values, and the regression's absolute error
    real arrays[];
} known_memory;

static real known_effect(const predictor_call *call, const known_memory *k) {
    const size_t count = call->shape[KNOWN_COUNT];
    const size_t n = count + 1;
    real sum = 0;
    for (size_t i = 0; i < count; i++) {
        const real effect =
            call->constants[KNOWN_EFFECT * count + i] + k->arrays[KNOWN_LEARNED * n + i];
        sum += effect * (k->arrays[KNOWN_NOW * n + i] - k->arrays[KNOWN_CENTRE * n + i]);
    }
    return sum * k->root * k->root;
}

// Learns from one row of innovations, and returns the part of the series' that was too large to
// believe.
static real known_regress(const predictor_call *call, known_memory *k, real *innovations) {
    const size_t count = call->shape[KNOWN_COUNT];
    const size_t n = count + 1;
    const real unit = k->root * k->root;
    real *learned = k->arrays + KNOWN_LEARNED * n;
    real *covariance = k->arrays + KNOWN_ROWS * n;
    real *gains = innovations + n;
    const real own = innovations[count];
    innovations[count] = 1;
    real error = own / unit;
    real doubt = 0;
    real first_doubt = REAL(0.01);
    for (size_t i = 0; i < n; i++) {
        const real prior = i < count ? call->constants[KNOWN_EFFECT * count + i] : 0;
        error -= (prior + learned[i]) * innovations[i];
        gains[i] = 0;
        for (size_t j = 0; j < n; j++) {
            gains[i] += covariance[i * n + j] * innovations[j];
        }
        doubt += gains[i] * innovations[i];
        first_doubt += i < count ? call->constants[KNOWN_VARIANCE * count + i] * innovations[i] *
                                       innovations[i]
                                 : 0;
    }
    innovations[count] = own;
    doubt = GREATER(doubt, 0);
    // without noise, rounding in the covariance would otherwise outweigh the variance, and grow
    const real variance = doubt + REAL(1.6) * k->noise * k->noise + 256 * EPSILON * first_doubt;
    const real believed = WITHIN(error, 4 * MATH(sqrt, variance));
    for (size_t i = 0; i < n; i++) {
        learned[i] += gains[i] * believed / variance;
        for (size_t j = 0; j < n; j++) {
            covariance[i * n + j] -= gains[i] * gains[j] / variance;
        }
    }
    const real unexplained = MATH(fabs, believed) * MATH(sqrt, 1 - doubt / variance);
    k->noise += (unexplained - k->noise) * REAL(0.05);
    return (error - believed) * unit;
}

static void known_learn(const predictor_call *call, known_memory *k, real y) {
    const size_t count = call->shape[KNOWN_COUNT];
    const size_t n = count + 1;
    const size_t season = call->shape[KNOWN_SEASON];
    real *now = k->arrays + KNOWN_NOW * n;
    real *levels = k->arrays + (KNOWN_ROWS + n) * n;
    real *indices = levels + (1 + INDEX(k->phase, season)) * n;
    real *innovations = call->scratch;
    now[count] = y;
    for (size_t i = 0; i < n; i++) {
        levels[i] = k->heard < 1 ? now[i] : levels[i];
        innovations[i] = now[i] - levels[i] - indices[i];
    }
    k->heard += 1;
    const int opening = k->heard <= (real)season + 3 || k->root <= 0;
    if (opening) {
        k->root += (MATH(sqrt, MATH(fabs, y)) - k->root) / LESSER(k->heard, (real)season + 3);
        const real size = MATH(fabs, innovations[count]) / (k->root * k->root + TINY);
        k->noise = k->heard > (real)season ? GREATER(k->noise, LESSER(size, 10)) : 0;
        for (size_t i = 0; i < n; i++) {
            real *centre = k->arrays + KNOWN_CENTRE * n + i;
            *centre += (now[i] - *centre) / k->heard;
            k->arrays[(KNOWN_ROWS + i) * n + i] =
                i < count ? call->constants[KNOWN_VARIANCE * count + i] : REAL(0.01);
        }
    } else {
        innovations[count] -= known_regress(call, k, innovations);
    }
    // the first season sets the indices, which then settle as a mean does
    const real cycles = k->heard / (real)season;
    const real level_rate = cycles > 1 ? REAL(0.3) : 0;
    const real season_rate = season < 2   ? 0
                             : cycles > 1 ? REAL(0.7) * GREATER(1 / (cycles + 1), REAL(0.1))
                                          : 1;
    for (size_t i = 0; i < n; i++) {
        levels[i] += level_rate * innovations[i];
        indices[i] += season_rate * innovations[i];
    }
}

// The input is the series and others of this row, then the known inputs of the next.
static void known_inputs_prepare(predictor_call *call) {
    known_memory *k = (known_memory *)call->memory;
    const size_t passed = 1 + call->shape[KNOWN_OTHERS];
    const size_t count = call->shape[KNOWN_COUNT];
    memcpy(call->inner, call->in, passed * sizeof(real));
    // the first row's own inputs were never given
    if (!isnan(call->in[0]) && k->rows > 0) {
        known_learn(call, k, call->in[0]);
    }
    call->inner[0] -= known_effect(call, k);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(call->in[passed + i])) {
            k->arrays[KNOWN_NOW * (count + 1) + i] =
                call->in[passed + i] / call->constants[KNOWN_SCALE * count + i];
        }
    }
    k->phase = k->phase + 1 < (real)call->shape[KNOWN_SEASON] ? k->phase + 1 : 0;
    k->rows += 1;
}

static real known_inputs_finish(predictor_call *call) {
    return call->results[0] + known_effect(call, (const known_memory *)call->memory);
}
