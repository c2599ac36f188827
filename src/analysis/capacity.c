#include "analysis/refit.h"
#include "base/random.h"

typedef struct {
    size_t lags, rows, test_rows;
    double *signal;
    double *targets;   // for each row from `lags` on
    double *recalled;  // for the test rows
    double *sums;      // 5 for each lag
} trial;

static mere_status plan(const mere_model *model, const mere_capacity_options *options, trial *t) {
    if (model->inputs != 1 || model->feedback) {
        return mere_fail(MERE_EINVAL, "memory capacity needs a model with 1 input and no feedback");
    }
    if (options->lags == 0 || options->lags > MERE_MOST_WIDTH) {
        return mere_fail(MERE_EINVAL, "memory capacity: \"lags\" must be from 1 to %d, not %zu",
                         MERE_MOST_WIDTH, options->lags);
    }
    if (options->signal && options->rows == 0) {
        return mere_fail(MERE_EINVAL, "memory capacity: a given signal needs its \"rows\"");
    }
    t->lags = options->lags;
    t->rows = options->rows ? options->rows : 10 * t->lags;
    t->test_rows = options->test_rows ? options->test_rows : (t->rows + 2) / 5;
    if (t->test_rows < 2 || t->test_rows >= t->rows || t->rows - t->test_rows <= 2 * t->lags) {
        return mere_fail(MERE_EINVAL,
                         "memory capacity: %zu rows, of which %zu are for testing, are too few: "
                         "%zu lags need more than %zu to fit, and 2 to test",
                         t->rows, t->test_rows, t->lags, 2 * t->lags);
    }
    return mere_require_memory(2.0 * (double)t->rows * (double)t->lags * sizeof(double),
                               "the targets of memory capacity");
}

static mere_status make_data(const mere_capacity_options *options, trial *t) {
    t->signal = mere_alloc(t->rows, sizeof(double));
    t->targets = mere_alloc_aligned(t->rows - t->lags, t->lags * sizeof(double));
    t->recalled = mere_alloc_aligned(t->test_rows, t->lags * sizeof(double));
    t->sums = mere_alloc(5 * t->lags, sizeof(double));
    if (!t->signal || !t->targets || !t->recalled || !t->sums) {
        return MERE_ENOMEM;
    }
    mere_random random = mere_random_from(mere_seed_for(options->seed, "memory capacity"));
    for (size_t r = 0; r < t->rows; r++) {
        t->signal[r] =
            options->signal ? options->signal[r] : mere_random_between(&random, -0.8, 0.8);
        if (!isfinite(t->signal[r])) {
            return mere_fail(MERE_EINVAL, "memory capacity: row %zu of the signal is %g", r,
                             t->signal[r]);
        }
    }
    for (size_t r = t->lags; r < t->rows; r++) {
        for (size_t k = 0; k < t->lags; k++) {
            t->targets[(r - t->lags) * t->lags + k] = t->signal[r - 1 - k];
        }
    }
    return MERE_OK;
}

static mere_status recall(const mere_model *model, const trial *t, const mere_progress *progress) {
    const mere_series fitted = {t->rows - t->lags - t->test_rows, t->signal + t->lags, t->targets};
    const mere_fit_options options = {.warmup = t->lags, .progress = progress};
    mere_model *copy = NULL;
    mere_state *state = NULL;
    mere_status status =
        mere_model_new(mere_with_readout(model, mere_fresh_readout(model), t->lags), &copy);
    status = status == MERE_OK ? mere_state_new(copy, &state) : status;
    status = status == MERE_OK ? mere_fit(copy, state, &fitted, 1, &options) : status;
    if (status == MERE_OK) {
        status =
            mere_run(copy, state, t->test_rows, fitted.inputs + fitted.rows, t->recalled, progress);
    }
    mere_state_free(state);
    mere_model_free(copy);
    return status;
}

// Values are measured from the first test row, so that an offset cancels no digits.
static double score(const trial *t, double *capacities) {
    const double *truth = t->targets + (t->rows - t->lags - t->test_rows) * t->lags;
    for (size_t r = 0; r < t->test_rows; r++) {
        for (size_t k = 0; k < t->lags; k++) {
            const double x = truth[r * t->lags + k] - truth[k];
            const double y = t->recalled[r * t->lags + k] - t->recalled[k];
            const double terms[] = {x, y, x * x, y * y, x * y};
            for (size_t i = 0; i < MERE_LENGTH(terms); i++) {
                t->sums[5 * k + i] += terms[i];
            }
        }
    }
    const double rows = (double)t->test_rows;
    double total = 0;
    for (size_t k = 0; k < t->lags; k++) {
        const double *s = t->sums + 5 * k;
        const double xx = s[2] - s[0] * s[0] / rows;
        const double yy = s[3] - s[1] * s[1] / rows;
        const double xy = s[4] - s[0] * s[1] / rows;
        const double capacity = xx > 0 && yy > 0 ? fmin(xy / xx * (xy / yy), 1) : 0;
        if (capacities) {
            capacities[k] = capacity;
        }
        total += capacity;
    }
    return total;
}

mere_status mere_memory_capacity(const mere_model *model, const mere_capacity_options *options,
                                 double *capacities, double *total) {
    if (!model || !options || !total) {
        return mere_fail(MERE_EINVAL, "the model, the options or the total is NULL");
    }
    trial t = {0};
    MERE_TRY(plan(model, options, &t));
    mere_status status = make_data(options, &t);
    status = status == MERE_OK ? recall(model, &t, options->progress) : status;
    if (status == MERE_OK) {
        *total = score(&t, capacities);
    }
    free(t.signal);
    free(t.targets);
    free(t.recalled);
    free(t.sums);
    return status;
}
