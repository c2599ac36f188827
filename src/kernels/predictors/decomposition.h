// Classical seasonal decomposition: an index is the mean distance of one phase from the centred
// moving average. Later cycles count more, and the indices are shrunk by the James-Stein rule, so
// a season that chance could explain all but vanishes.

// Averages each index with `reach` neighbours on either side.
static void smooth_indices(real *indices, size_t season, size_t reach, real *copy) {
    memcpy(copy, indices, season * sizeof *copy);
    real sum = 0;
    for (size_t p = 0; p <= 2 * reach; p++) {
        sum += copy[(p + season - reach) % season];
    }
    for (size_t p = 0; p < season; p++) {
        indices[p] = sum / (real)(2 * reach + 1);
        sum += copy[(p + reach + 1) % season] - copy[(p + season - reach) % season];
    }
}

// Leaves in `indices` the weighted mean of each phase, and returns the variance that noise alone
// would give them; a negative one if no phase was seen twice.
static real mean_by_phase(const real *values, size_t count, size_t season, size_t first_phase,
                          real *indices, real *scratch) {
    real *weights = scratch;
    real *squared_weights = scratch + season;
    memset(scratch, 0, 2 * season * sizeof *scratch);
    const size_t half = season / 2;
    real sum = 0;
    for (size_t t = 0; t < 2 * half; t++) {
        sum += values[t];
    }
    const real growth =
        MATH(exp, LESSER(REAL(0.18), 4 * (real)season / (real)count) / (real)season);
    real weight = 1;
    real residual = 0;
    for (size_t t = half, p = (first_phase + half) % season; t + half < count; t++) {
        sum += values[t + half];
        const real ends = season % 2 ? 0 : (values[t - half] + values[t + half]) / 2;
        const real apart = values[t] - (sum - ends) / (real)season - indices[p];
        weights[p] += weight;
        squared_weights[p] += weight * weight;
        indices[p] += apart * weight / weights[p];
        residual += weight * apart * apart * (1 - weight / weights[p]);
        sum -= values[t - half];
        weight *= growth;
        p = p + 1 < season ? p + 1 : 0;
    }
    real freedom = 0;
    real share = 0;
    for (size_t p = 0; p < season; p++) {
        if (weights[p] > 0) {
            freedom += weights[p] - squared_weights[p] / weights[p];
            share += squared_weights[p] / (weights[p] * weights[p]) / (real)season;
        }
    }
    return freedom > 1 ? residual / freedom * share : -1;
}

// Finds the indices, and takes them out of the values. The scratch holds two seasons.
static void remove_season(real *values, size_t count, size_t season, size_t first_phase,
                          real *indices, real *scratch) {
    memset(indices, 0, season * sizeof *indices);
    if (season < 2 || count < 2 * season + 2) {
        return;
    }
    real noise = mean_by_phase(values, count, season, first_phase, indices, scratch);
    real mean = 0;
    real roughness = 0;
    for (size_t p = 0; p < season; p++) {
        const real change = indices[p] - indices[p ? p - 1 : season - 1];
        mean += indices[p] / (real)season;
        roughness += change * change / (real)(2 * season);
    }
    // where neighbours differ by no more than noise, as the days of a year do, they are pooled
    const size_t reach = roughness < REAL(1.5) * noise ? season / 200 * 10 : 0;
    if (reach > 0) {
        smooth_indices(indices, season, reach, scratch);
        noise /= (real)reach / 2;
    }
    real variance = TINY;
    for (size_t p = 0; p < season; p++) {
        indices[p] -= mean;
        variance += indices[p] * indices[p] / (real)(season - 1);
    }
    const real kept = noise >= 0 ? GREATER(1 - REAL(1.25) * noise / variance, 0) : 0;
    for (size_t p = 0; p < season; p++) {
        indices[p] *= kept;
    }
    for (size_t t = 0, p = first_phase; t < count; t++, p = p + 1 < season ? p + 1 : 0) {
        values[t] -= indices[p];
    }
}
