#include "linalg/recursive.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"

#include <math.h>
#include <string.h>

void mere_add_product(size_t m, size_t n, double factor, const double *w, const double *x,
                      double *y) {
    for (size_t i = 0; i < m; i++) {
        y[i] += factor * cblas_ddot((int)n, w + i * n, 1, x, 1);
    }
}

void mere_add_outer(size_t m, size_t n, double factor, const double *e, const double *x,
                    double *w) {
    for (size_t i = 0; i < m; i++) {
        cblas_daxpy((int)n, factor * e[i], x, 1, w + i * n, 1);
    }
}

mere_status mere_recursive_init(mere_recursive *rls, size_t most_rows) {
    // sharing products of a few microseconds gains nothing, and crawls while other programs hold
    // the cores
    const size_t least_for_threads = 512;
    rls->workers = rls->n < least_for_threads ? 1 : mere_workers_for((double)(rls->n * rls->n) / 8);
    rls->sweep = mere_sweep_for(mere_best_target(MERE_F64));
    const size_t each = 2 * rls->n + MERE_RECURSIVE_BLOCK + rls->outputs;
    rls->seen = mere_alloc(most_rows * each + (size_t)rls->workers * rls->n, sizeof(double));
    if (!rls->seen) {
        return MERE_ENOMEM;
    }
    rls->gains = rls->seen + most_rows * rls->n;
    rls->factor = rls->gains + most_rows * rls->n;
    rls->innovations = rls->factor + most_rows * MERE_RECURSIVE_BLOCK;
    rls->shares = rls->innovations + most_rows * rls->outputs;
    return MERE_OK;
}

void mere_recursive_release(mere_recursive *rls) {
    free(rls->seen);
}

// The Cholesky factor of seen seen' + diag(decay^(i + 1)), up to the first row that would lose more
// than six digits to cancellation.
static size_t factorise(const mere_recursive *rls, size_t count) {
    double noise = 1;
    for (size_t i = 0; i < count; i++) {
        double *row = rls->factor + i * MERE_RECURSIVE_BLOCK;
        memset(row, 0, (i + 1) * sizeof *row);
        mere_add_product(i + 1, rls->n, 1, rls->seen, rls->seen + i * rls->n, row);
        noise *= rls->decay;
        const double whole = row[i] += noise;
        for (size_t j = 0; j < i; j++) {
            const double *earlier = rls->factor + j * MERE_RECURSIVE_BLOCK;
            for (size_t k = 0; k < j; k++) {
                row[j] -= row[k] * earlier[k];
            }
            row[j] /= earlier[j];
            row[i] -= row[j] * row[j];
        }
        if (i > 0 && !(row[i] > 1e-6 * whole && noise > 1e-2)) {
            return i;
        }
        row[i] = sqrt(row[i]);
    }
    return count;
}

// Replaces `width` columns by the factor's inverse times them.
static void divide(const mere_recursive *rls, size_t width, double *rows) {
    if (rls->rows == 1) {
        cblas_dscal((int)width, 1 / rls->factor[0], rows, 1);
        return;
    }
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)rls->rows,
                (int)width, 1, rls->factor, MERE_RECURSIVE_BLOCK, rows, (int)width);
}

// B becomes (B - seen' (factor + sqrt(noise))^-T gains) / sqrt(the last noise). This divides `seen`
// by the first of those, and returns one over the second.
static double prepare_commit(mere_recursive *rls) {
    double deviation = 1;
    for (size_t i = 0; i < rls->rows; i++) {
        deviation *= sqrt(rls->decay);
        rls->factor[i * (MERE_RECURSIVE_BLOCK + 1)] += deviation;
    }
    divide(rls, rls->n, rls->seen);
    rls->uncommitted = false;
    return 1 / deviation;
}

static void commit(mere_recursive *rls) {
    if (rls->uncommitted) {
        const int n = (int)rls->n;
        const double scale = prepare_commit(rls);
        if (rls->rows == 1 && scale == 1) {
            cblas_dger(CblasRowMajor, n, n, -1, rls->seen, 1, rls->gains, 1, rls->root, n);
        } else {
            cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, (int)rls->rows, -scale,
                        rls->seen, n, rls->gains, n, scale, rls->root, n);
        }
    }
}

// Directions that the data never excites would otherwise grow without bound.
static double decay_at(const mere_recursive *rls, double trace) {
    return trace > rls->most_variance * (double)rls->n ? 1 : rls->forgetting;
}

static double sweep_share(const mere_recursive *rls, mere_sweep sweep, size_t worker) {
    const size_t n = rls->n;
    const size_t first = n * worker / (size_t)rls->workers;
    sweep.rows = n * (worker + 1) / (size_t)rls->workers - first;
    sweep.matrix = rls->root + first * n;
    sweep.seen = rls->seen + first;
    sweep.gains = rls->shares + worker * n;
    return rls->sweep->run(&sweep);
}

// A single row waits on memory, so the row before it is committed in the same pass.
static void see_row(mere_recursive *rls, const double *row) {
    const size_t n = rls->n;
    if (rls->rows > 1) {
        commit(rls);
    }
    mere_sweep all = {.width = n, .features = row};
    if (rls->uncommitted) {
        all.earlier_gains = rls->gains;
        all.scale = prepare_commit(rls);
    }
    const size_t workers = (size_t)rls->workers;
    double trace = 0;
    if (workers == 1) {
        trace = sweep_share(rls, all, 0);  // even a team of one costs a system call
    } else {
#pragma omp parallel for num_threads(rls->workers) schedule(static, 1) reduction(+ : trace)
        for (size_t w = 0; w < workers; w++) {
            trace += sweep_share(rls, all, w);
        }
    }
    memcpy(rls->gains, rls->shares, n * sizeof *rls->gains);
    for (size_t w = 1; w < workers; w++) {
        cblas_daxpy((int)n, 1, rls->shares + w * n, 1, rls->gains, 1);
    }
    rls->decay = decay_at(rls, trace);
    rls->rows = factorise(rls, 1);
}

static void see_block(mere_recursive *rls, size_t count, const double *rows) {
    const int n = (int)rls->n;
    commit(rls);
    double trace = 0;
    for (size_t i = 0; rls->forgetting < 1 && i < rls->n; i++) {
        mere_add_product(1, rls->n, 1, rls->root + i * rls->n, rls->root + i * rls->n, &trace);
    }
    rls->decay = decay_at(rls, trace);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, n, n, 1, rows, n, rls->root, n,
                0, rls->seen, n);
    rls->rows = factorise(rls, count);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rls->rows, n, n, 1, rls->seen, n,
                rls->root, n, 0, rls->gains, n);
}

static size_t learn(mere_recursive *rls, size_t count, const double *rows, double *errors) {
    const size_t n = rls->n;
    const size_t outputs = rls->outputs;
    // a block that was cut short wasted work, so the next is at most twice as long
    // with few features, factorising a long block would cost more than its products
    count = mere_min(count, 12 + n / 8);
    count = rls->rows ? mere_min(count, 2 * rls->rows) : count;
    if (count == 1) {
        see_row(rls, rows);
    } else {
        see_block(rls, count, rows);
    }
    rls->uncommitted = true;
    divide(rls, n, rls->gains);

    for (size_t i = 0; i < rls->rows; i++) {
        mere_add_product(outputs, n, -1, rls->weights, rows + i * n, errors + i * outputs);
    }
    memcpy(rls->innovations, errors, rls->rows * outputs * sizeof *errors);
    divide(rls, outputs, rls->innovations);
    for (size_t i = 0; i < rls->rows; i++) {
        const double *innovation = rls->innovations + i * outputs;
        mere_add_outer(outputs, n, 1, innovation, rls->gains + i * n, rls->weights);
        for (size_t m = 0; m < outputs; m++) {
            errors[i * outputs + m] = innovation[m] * rls->factor[i * (MERE_RECURSIVE_BLOCK + 1)];
        }
    }
    return rls->rows;
}

size_t mere_recursive_learn(mere_recursive *rls, size_t count, const double *rows, double *errors) {
    return MERE_ON_THREADS(rls->workers, learn(rls, count, rows, errors));
}

void mere_recursive_commit(mere_recursive *rls) {
    MERE_ON_THREADS(rls->workers, commit(rls));
}
