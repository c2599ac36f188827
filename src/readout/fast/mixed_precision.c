#include "readout/fast/mixed_precision.h"

#include "linalg/dense.h"
#include "linalg/mixed_gram.h"
#include "linalg/symmetric.h"

#include <string.h>

enum { LEAST_FEATURES = 1800, MOST_CORRECTIONS = 6, CHECKED_AT_ONCE = 128 };

// Rounding acts as a further penalty, which may be this share of the given one.
static const double most_error = 0.1;

// A bound on what the weights may still lack, as a share of their length; in fact they lack far
// less.
static const double tolerance = 1e-3;

bool mere_mixed_fit_pays(const mere_mixed_fit *fit) {
    const mere_model *model = fit->model;
    double steps = 0;
    for (size_t s = 0; s < fit->training->count; s++) {
        steps += (double)fit->training->series[s].rows;
    }
    // a model's multiply-add takes up to seven times as long as one of the sums
    const double n = (double)model->features;
    return n >= LEAST_FEATURES && fit->penalty > 0 && !model->in_order &&
           24 * mere_model_cost(model) * steps < n * n * (double)fit->rows;
}

// ---- The first pass

typedef struct {
    mere_gram_sums moments;
    mere_mixed_gram mixed;
} rounded_sums;

static mere_status add_rows(void *context, size_t count, double *rows) {
    rounded_sums *sums = context;
    mere_gram_sums_add_squares(&sums->moments, count, rows);
    return mere_mixed_gram_add(&sums->mixed, count, rows);
}

static void clear_sums(void *context) {
    rounded_sums *sums = context;
    mere_mixed_gram_release(&sums->mixed);
    mere_gram_sums_clear(&sums->moments);
}

// Also finds the error, as a share of the penalty.
static mere_status sum_rounded(const mere_mixed_fit *fit, mere_gram_sums *moments, double *error) {
    const size_t n = fit->model->features;
    MERE_TRY(mere_gram_sums_init(moments, n, fit->model->outputs));
    mere_gram_sums_clear(moments);  // a new page that is read before it is written is mapped twice
    rounded_sums sums = {
        *moments,
        {n, n + 1, moments->width, moments->gram, fit->rows, .allowed = most_error * fit->penalty}};
    const mere_row_taker taker = {add_rows,       clear_sums, &sums, (size_t)2 * MERE_GRAM_BATCH,
                                  moments->shift, false};
    const mere_status status = mere_gather_into(fit->model, fit->training, fit->sorter, taker);
    if (status == MERE_OK) {
        mere_mixed_gram_finish(&sums.mixed);
    }
    *error = sums.mixed.error / fit->penalty;
    mere_mixed_gram_release(&sums.mixed);
    return status;
}

// ---- The later passes

// Each probe is a combination of a row's entries: first its 1, and then each target's residual.
typedef struct {
    size_t count, width;
    double *probes;
    double *sums;  // for each probe, of its value times the row
    double *steps, *mean;
    double *values, *batch_sums;
} check;

static mere_status check_rows(void *context, size_t count, double *rows) {
    const check *c = context;
    for (size_t done = 0; done < count; done += CHECKED_AT_ONCE) {
        const size_t some = mere_min(CHECKED_AT_ONCE, count - done);
        const double *first = rows + done * c->width;
        mere_dense_product(MERE_A_BT, some, c->count, c->width, first, c->probes, c->values);
        mere_dense_product(MERE_AT_B, c->count, c->width, some, c->values, first, c->batch_sums);
        for (size_t k = 0; k < c->count * c->width; k++) {
            c->sums[k] += c->batch_sums[k];
        }
    }
    return MERE_OK;
}

static void clear_check(void *context) {
    const check *c = context;
    memset(c->sums, 0, c->count * c->width * sizeof *c->sums);
}

// Sets `steps` to what the exact equations still lack at these weights, and `mean` to the mean row.
static mere_status find_shortfall(const mere_mixed_fit *fit, const mere_gram_sums *moments,
                                  check *c, const double *weights) {
    const size_t n = moments->features;
    const mere_regression *regression = fit->regression;
    c->probes[n] = 1;
    for (size_t m = 0; m < regression->count; m++) {
        double *probe =
            memcpy(c->probes + (m + 1) * c->width, weights + m * n, n * sizeof *weights);
        probe[n + 1 + regression->outputs[m]] = -1;
    }
    clear_check(c);
    const mere_row_taker taker = {check_rows,      clear_check,    c,
                                  CHECKED_AT_ONCE, moments->shift, true};
    MERE_TRY(mere_gather_into(fit->model, fit->training, fit->sorter, taker));
    for (size_t m = 0; m < regression->count; m++) {
        const double *sums = c->sums + (m + 1) * c->width;
        const double offset = regression->intercept ? sums[n] / c->sums[n] : 0;
        for (size_t i = 0; i < n; i++) {
            const bool varies = mere_spread(moments, i, regression->intercept) > 0;
            c->steps[m * n + i] =
                varies ? offset * c->sums[i] - sums[i] - fit->penalty * weights[m * n + i] : 0;
        }
    }
    for (size_t j = 0; j < c->width; j++) {
        c->mean[j] = moments->shift[j] + c->sums[j] / c->sums[n];
    }
    return MERE_OK;
}

// Returns whether all have settled. The share of a step that is still left after it is at most
// about the root of `error`, unless the step's own size belies that.
static bool take_steps(size_t count, size_t n, const double *steps, double error, double *weights) {
    bool settled = true;
    for (size_t m = 0; m < count; m++, steps += n, weights += n) {
        double moved = 0;
        double length = 0;
        for (size_t i = 0; i < n; i++) {
            weights[i] += steps[i];
            moved += steps[i] * steps[i];
            length += weights[i] * weights[i];
        }
        settled &= fmax(error, moved / length) * moved <= tolerance * tolerance * length;
    }
    return settled;
}

static mere_status refine(const mere_mixed_fit *fit, const mere_gram_sums *moments, double error,
                          check *c, const mere_solution *solution, bool *solved) {
    const size_t n = moments->features;
    const size_t count = fit->regression->count;
    mere_equations equations;
    mere_status status = mere_equations_init(&equations, moments, fit->regression);
    double *weights = equations.cross;
    status = status == MERE_OK
                 ? mere_symmetric_solve(n, equations.gram, fit->penalty, count, weights)
                 : status;
    for (int pass = 0; status == MERE_OK && !*solved && pass < MOST_CORRECTIONS; pass++) {
        status = find_shortfall(fit, moments, c, weights);
        status = status == MERE_OK ? mere_symmetric_solve_again(n, equations.gram, count, c->steps)
                                   : status;
        *solved = status == MERE_OK && take_steps(count, n, c->steps, error, weights);
    }
    if (*solved) {
        mere_solution_set(solution, fit->model, fit->regression, weights, c->mean);
    }
    mere_equations_release(&equations);
    return status;
}

static mere_status solve_and_refine(const mere_mixed_fit *fit, const mere_gram_sums *moments,
                                    double error, const mere_solution *solution, bool *solved) {
    check c = {.count = fit->regression->count + 1, .width = moments->width};
    const size_t size = c.count * c.width;
    c.probes = mere_alloc(4 * size + c.count * CHECKED_AT_ONCE, sizeof(double));
    if (!c.probes) {
        return MERE_ENOMEM;
    }
    c.sums = c.probes + size;
    c.batch_sums = c.sums + size;
    c.mean = c.batch_sums + size;
    c.steps = c.mean + c.width;
    c.values = c.mean + size;
    const mere_status status = refine(fit, moments, error, &c, solution, solved);
    free(c.probes);
    return status;
}

mere_status mere_fit_mixed(const mere_mixed_fit *fit, const mere_solution *solution, bool *solved) {
    mere_gram_sums moments;
    double error = 0;
    *solved = false;
    mere_status status = sum_rounded(fit, &moments, &error);
    if (status == MERE_OK && error > 0) {
        status = solve_and_refine(fit, &moments, error, solution, solved);
    } else if (status == MERE_OK) {
        status = mere_solution_solve(solution, fit->model, fit->regression, &moments);
        *solved = status == MERE_OK;
    }
    mere_gram_sums_release(&moments);
    return status;
}
