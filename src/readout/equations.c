#include "readout/equations.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/symmetric.h"

#include <float.h>
#include <math.h>
#include <string.h>

double mere_spread(const mere_gram_sums *moments, size_t entry, bool centred) {
    const double squares = entry < moments->features
                               ? moments->gram[entry * moments->width + entry]
                               : moments->squares[entry - moments->features - 1];
    if (!centred || !isfinite(squares)) {
        return squares;
    }
    const double rows = mere_gram_sums_rows(moments);
    const double sum = mere_gram_sums_sum(moments, entry);
    const double spread = squares - sum / rows * sum;
    const double grain = 4 * DBL_EPSILON * moments->shift[entry];
    return spread > 64 * DBL_EPSILON * squares + rows * grain * grain ? spread : 0;
}

// `kept` is 1 for a feature that varies and 0 for one that does not.
static void fill(const mere_equations *equations, const mere_gram_sums *moments,
                 const mere_regression *regression, const double *kept) {
    const size_t n = moments->features;
    const double *mean = equations->mean;
#pragma omp parallel for num_threads(mere_workers_for((double)n *(double)n / 4))                   \
    schedule(static, 16)
    for (size_t i = 0; i < n; i++) {
        const double *sums = moments->gram + i * moments->width;
        const double sum = sums[n];
        for (size_t j = i; j < n; j++) {
            equations->gram[i * n + j] = kept[i] * kept[j] * (sums[j] - sum * mean[j]);
        }
        for (size_t m = 0; m < regression->count; m++) {
            const size_t j = n + 1 + regression->outputs[m];
            equations->cross[m * n + i] = kept[i] * (sums[j] - sum * mean[j]);
        }
    }
}

mere_status mere_equations_init(mere_equations *equations, const mere_gram_sums *moments,
                                const mere_regression *regression) {
    const size_t n = moments->features;
    *equations = (mere_equations){mere_alloc_aligned(n * n, sizeof(double)),
                                  mere_alloc(regression->count * n, sizeof(double)),
                                  mere_alloc(moments->width + n, sizeof(double))};
    if (!equations->gram || !equations->cross || !equations->mean) {
        return MERE_ENOMEM;
    }
    for (size_t j = 0; regression->intercept && j < moments->width; j++) {
        equations->mean[j] = mere_gram_sums_sum(moments, j) / mere_gram_sums_rows(moments);
    }
    double *kept = equations->mean + moments->width;
    double total = 0;
    for (size_t i = 0; i < n; i++) {
        const double spread = mere_spread(moments, i, regression->intercept);
        kept[i] = spread > 0;
        total += spread;
    }
    for (size_t m = 0; m < regression->count; m++) {
        total += moments->squares[regression->outputs[m]];
    }
    if (!isfinite(total)) {
        return mere_fail(MERE_ENUMERIC, "ridge: the features or the targets are too large to "
                                        "square; standardise the data");
    }
    fill(equations, moments, regression, kept);
    return MERE_OK;
}

void mere_equations_release(mere_equations *equations) {
    free(equations->gram);
    free(equations->cross);
    free(equations->mean);
}

static mere_status solve_alike(const mere_regression *regression, const mere_gram_sums *moments,
                               double penalty, double *weights) {
    const size_t n = moments->features;
    mere_equations equations;
    mere_status status = mere_equations_init(&equations, moments, regression);
    if (status == MERE_OK) {
        memcpy(weights, equations.cross, regression->count * n * sizeof *weights);
        status = mere_symmetric_solve(n, equations.gram, penalty, regression->count, weights);
    }
    mere_equations_release(&equations);
    return status;
}

static double least_above(const mere_regression *regression, const double *penalties, double last) {
    double least = NAN;
    for (size_t m = 0; m < regression->count; m++) {
        const double penalty = penalties[regression->outputs[m]];
        least = penalty > last ? fmin(least, penalty) : least;
    }
    return least;
}

mere_status mere_regression_solve(const mere_regression *regression, const mere_gram_sums *moments,
                                  const double *penalties, double *weights) {
    const size_t n = moments->features;
    size_t *outputs = mere_alloc(regression->count, sizeof *outputs);
    double *found = mere_alloc(regression->count * n, sizeof *found);
    mere_status status = outputs && found ? MERE_OK : MERE_ENOMEM;
    double penalty = least_above(regression, penalties, -1);
    while (status == MERE_OK && !isnan(penalty)) {
        mere_regression alike = {outputs, 0, regression->intercept, regression->standardised};
        for (size_t m = 0; m < regression->count; m++) {
            outputs[alike.count] = regression->outputs[m];
            alike.count += penalties[regression->outputs[m]] == penalty;
        }
        status = solve_alike(&alike, moments, penalty, found);
        for (size_t m = 0, k = 0; m < regression->count; m++) {
            if (penalties[regression->outputs[m]] == penalty) {
                memcpy(weights + m * n, found + k++ * n, n * sizeof *weights);
            }
        }
        penalty = least_above(regression, penalties, penalty);
    }
    free(found);
    free(outputs);
    return status;
}
