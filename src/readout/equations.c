#include "readout/equations.h"

#include "base/memory.h"
#include "base/threads.h"

#include <float.h>
#include <math.h>

double mere_spread(const mere_gram_sums *moments, size_t entry, bool centred) {
    const double squares = mere_gram_sums_squares(moments, entry);
    if (!centred || !isfinite(squares)) {
        return squares;
    }
    const double rows = mere_gram_sums_rows(moments);
    const double sum = mere_gram_sums_sum(moments, entry);
    const double spread = squares - sum / rows * sum;
    const double grain = 4 * DBL_EPSILON * moments->shift[entry];
    return spread > 64 * DBL_EPSILON * squares + rows * grain * grain ? spread : 0;
}

mere_status mere_checked_trace(const mere_gram_sums *moments, const mere_regression *regression,
                               double *trace) {
    *trace = 0;
    for (size_t i = 0; i < moments->features; i++) {
        *trace += mere_spread(moments, i, regression->intercept);
    }
    double total = *trace;
    for (size_t m = 0; m < regression->count; m++) {
        total += mere_gram_sums_squares(moments, moments->features + 1 + regression->outputs[m]);
    }
    return isfinite(total) ? MERE_OK
                           : mere_fail(MERE_ENUMERIC, "ridge: the features or the targets are too "
                                                      "large to square; standardise the data");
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
    for (size_t i = 0; i < n; i++) {
        kept[i] = mere_spread(moments, i, regression->intercept) > 0;
    }
    MERE_TRY(mere_checked_trace(moments, regression, &(double){0}));
    fill(equations, moments, regression, kept);
    return MERE_OK;
}

void mere_equations_release(mere_equations *equations) {
    free(equations->gram);
    free(equations->cross);
    free(equations->mean);
}
