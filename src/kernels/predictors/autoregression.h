// A readout of the series' own: ridge regression of its next change on some lags less the last
// value, and a constant. It is learned as the series goes by, with Huber's weights, and with more
// weight on later rows. Rows are in units of the recent error, so one penalty suits every series.
enum { OWN_SEASON, OWN_WINDOW, OWN_LAGS, OWN_FIRST_LAG };
enum { OWN_PENALTY };

// As a share of the lags. A closer fit to clean data has weights that magnify any flaw in it.
#define OWN_LEAST_ERROR REAL(1e-3)

typedef struct {
    real rows, learned, since_solved, lead;
    real error, change;  // mean absolute ones
    real low, high, forecast;
    real arrays[];  // the window, the features, the weights, and the Gram matrix with its targets
} own_memory;

// Solves (gram + penalty I) weights = targets by Cholesky's method. The matrix is n x (n + 1).
static void own_solve(size_t n, const real *gram, real penalty, real *restrict factor,
                      real *restrict weights) {
    const size_t width = n + 1;
    memcpy(factor, gram, n * width * sizeof *factor);
    // on smooth data the lags are all but dependent, and rounding must not outweigh the penalty
    for (size_t i = 0; i < n; i++) {
        penalty = GREATER(penalty, 16 * (real)n * EPSILON * gram[i * width + i]);
    }
    for (size_t i = 0; i < n; i++) {
        factor[i * width + i] += penalty;
    }
    for (size_t i = 0; i < n; i++) {
        real *row = factor + i * width;
        row[i] = GREATER(row[i], penalty);
        for (size_t k = i + 1; k < n; k++) {
            real *restrict later = factor + k * width;
            const real multiple = row[k] / row[i];
            for (size_t j = k; j < width; j++) {
                later[j] -= multiple * row[j];
            }
        }
    }
    for (size_t i = n; i-- > 0;) {
        const real *row = factor + i * width;
        real sum = row[n];
        for (size_t j = i + 1; j < n; j++) {
            sum -= row[j] * weights[j];
        }
        weights[i] = isfinite(sum / row[i]) ? WITHIN(sum / row[i], 1000) : 0;
    }
}

static void own_learn(const predictor_call *call, own_memory *own, real x) {
    const size_t n = call->shape[OWN_LAGS] + 1;
    const real *features = own->arrays + call->shape[OWN_WINDOW];
    real *weights = own->arrays + call->shape[OWN_WINDOW] + n;
    real *gram = weights + n;
    real *restrict row = call->scratch;
    const real error = MATH(fabs, x - own->forecast);
    own->learned += 1;
    own->error += (error - own->error) * GREATER(2 / (own->learned + 1), REAL(0.02));
    row[n] = x - own->arrays[0];
    real unit = GREATER(own->error, MATH(fabs, row[n]) * OWN_LEAST_ERROR) + TINY;
    for (size_t i = 0; i < n; i++) {
        unit = GREATER(unit, MATH(fabs, features[i]) * OWN_LEAST_ERROR);
    }
    const real root = MATH(sqrt, unit / GREATER(error, unit));
    for (size_t i = 0; i <= n; i++) {
        row[i] = (i < n ? features[i] : row[n]) / unit * root;
    }
    const real fading = 1 - 2 / (own->learned + 100);
    for (size_t i = 0; i < n; i++) {
        real *restrict sums = gram + i * (n + 1);
        // only the upper triangle is read; whole vectors are quicker than its exact edge
        for (size_t j = i - i % 8; j <= n; j++) {
            sums[j] = fading * sums[j] + row[i] * row[j];
        }
    }
    own->since_solved += 1;
    if (64 * own->since_solved >= LESSER(own->learned + 4 * (real)n, 64 * (real)n)) {
        own_solve(n, gram, call->constants[OWN_PENALTY], call->scratch, weights);
        own->since_solved = 0;
    }
}

static real autoregression_finish(predictor_call *call) {
    own_memory *own = (own_memory *)call->memory;
    const size_t season = call->shape[OWN_SEASON];
    const size_t lags = call->shape[OWN_LAGS];
    real *window = own->arrays;
    real *features = window + call->shape[OWN_WINDOW];
    const real *weights = features + lags + 1;
    const int heard = !isnan(call->in[0]);
    if (!heard && own->rows < 1) {
        return 0;
    }
    const real x = heard ? call->in[0] : own->forecast;
    if (heard) {
        if (own->rows > (real)season && own->lead < 1) {
            own_learn(call, own, x);
        }
        const real change = own->rows > 0 ? MATH(fabs, x - window[0]) : 0;
        own->change += (change - own->change) / GREATER(LESSER(own->rows, 1000), 1);
        own->low = own->rows > 0 ? LESSER(own->low, x) : x;
        own->high = own->rows > 0 ? GREATER(own->high, x) : x;
    }
    own->lead = heard ? 0 : own->lead + 1;
    window_push(window, call->shape[OWN_WINDOW], season, own->rows, x);
    own->rows += 1;
    features[lags] = own->change;
    real change = weights[lags] * features[lags];
    for (size_t i = 0; i < lags; i++) {
        features[i] = window[call->shape[OWN_FIRST_LAG + i]] - x;
        change += weights[i] * features[i];
    }
    // an explosive recursion is held to a pace that the series has shown
    const real reach = (own->high - own->low) * (1 + 2 * (own->lead + 1) / (own->rows - own->lead));
    const real middle = own->low / 2 + own->high / 2;
    own->forecast = middle + WITHIN(x + change - middle, reach);
    return own->forecast;
}
