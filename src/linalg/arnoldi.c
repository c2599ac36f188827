// The spectral radius of a large matrix, by ARPACK's restarted Arnoldi iteration.
//
// A random matrix's eigenvalues crowd the edge of a disc, where ARPACK often settles on one that is
// not the largest. A high power of the matrix spreads their moduli apart.
#include "linalg/radius_methods.h"

#include "base/memory.h"
#include "base/random.h"
#include "kernels/affine.h"

#include <arpack.h>
#include <cblas.h>
#include <math.h>
#include <pthread.h>

enum {
    WANTED = 4,  // eigenvalues
    BASIS = 24,  // vectors
    WORK = 3 * BASIS * BASIS + 6 * BASIS,
    MOST_RESTARTS = 60,
    WARMING_STEPS = 64,
};

// of the power's eigenvalues; taking the root divides the error by the exponent
static const double tolerance = 1e-7;

// ARPACK keeps the progress of an iteration in static variables
static pthread_mutex_t arpack_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_arpack(void) {
    pthread_mutex_lock(&arpack_lock);
}

static void unlock_arpack(void) {
    pthread_mutex_unlock(&arpack_lock);
}

__attribute__((constructor)) static void unlock_in_forks(void) {
    pthread_atfork(lock_arpack, unlock_arpack, unlock_arpack);
}

// (factor x matrix) to the power of an even exponent
typedef struct {
    mere_affine *matrix;
    double factor;
    int exponent;
    int workers;
    double *spare;
} power;

// One instruction set serves every processor, so that a seed gives the same weights on all. A
// sparse product is bound by its loads, and loses little by that.
static const mere_target target = {MERE_BASELINE, MERE_F64};

static void multiply_window(const power *op, const double *x, double *y, size_t first) {
    const size_t end = mere_min(first + MERE_WINDOW, op->matrix->rows);
    mere_affine_for(target)->apply(op->matrix, &(const void *){x}, y, 1, first, end);
    for (size_t i = first; i < end; i++) {
        y[i] *= op->factor;
    }
}

// Each row is summed by one thread, so their number changes nothing.
static void multiply(const power *op, const double *x, double *y) {
    if (op->workers == 1) {
        for (size_t first = 0; first < op->matrix->rows; first += MERE_WINDOW) {
            multiply_window(op, x, y, first);
        }
        return;
    }
#pragma omp parallel for num_threads(op->workers) schedule(static)
    for (size_t first = 0; first < op->matrix->rows; first += MERE_WINDOW) {
        multiply_window(op, x, y, first);
    }
}

static void apply(const power *op, const double *x, double *y) {
    for (int done = 0; done < op->exponent; done += 2) {
        multiply(op, done ? y : x, op->spare);
        multiply(op, op->spare, y);
    }
}

// Runs the power method from a fixed random x, which leaves x a good start and `factor` near one
// over the radius. Returns the radius where that is already plain, and otherwise NaN.
static double warm_up(power *op, double *x) {
    const int n = (int)op->matrix->rows;
    mere_random random = mere_random_from(0);
    for (int i = 0; i < n; i++) {
        x[i] = mere_random_between(&random, -1, 1);
    }
    cblas_dscal(n, 1 / cblas_dnrm2(n, x, 1), x, 1);
    double first = 0;
    double late_logs = 0;
    bool steady = true;
    for (int step = 0; step < WARMING_STEPS; step++) {
        multiply(op, x, op->spare);
        const double growth = sqrt(cblas_ddot(n, op->spare, 1, op->spare, 1));
        const double alignment = cblas_ddot(n, op->spare, 1, x, 1);
        first = step ? first : growth;
        steady = steady && fabs(growth - first) <= 1e-13 * first;
        late_logs += 2 * step >= WARMING_STEPS ? log(growth) : 0;
        double residual = 0;
        for (int i = 0; i < n; i++) {
            const double off = op->spare[i] - alignment * x[i];
            residual += off * off;
            x[i] = op->spare[i] / growth;
        }
        // a lone real eigenvalue dominates, or the matrix is a multiple of an orthogonal one
        if (sqrt(residual) <= 1e-13 * growth || (steady && step == 8)) {
            return growth;
        }
    }
    op->factor = exp(-2 * late_logs / WARMING_STEPS);
    return NAN;
}

// The largest modulus among the power's eigenvalues, or NaN. `start` is overwritten.
static double iterate(const power *op, double *start, double *basis, double *vectors) {
    const int n = (int)op->matrix->rows;
    double work[WORK] = {0};
    a_int settings[11] = {[0] = 1, [2] = MOST_RESTARTS, [3] = 1, [6] = 1};
    a_int at[14] = {0};  // positions from 1 within `vectors` and `work`
    a_int request = 0;
    a_int info = 1;  // the start is given
    for (;;) {
        dnaupd_c(&request, "I", n, "LM", WANTED, tolerance, start, BASIS, basis, n, settings, at,
                 vectors, work, WORK, &info);
        if (request != 1 && request != -1) {
            break;
        }
        double *product = vectors + at[1] - 1;
        apply(op, vectors + at[0] - 1, product);
        if (!isfinite(cblas_ddot(n, product, 1, product, 1))) {
            return NAN;
        }
    }
    if (info != 0) {
        return NAN;
    }
    double largest = 0;
    for (int i = 0; i < settings[4]; i++) {
        largest = fmax(largest, hypot(work[at[5] - 1 + i], work[at[6] - 1 + i]));
    }
    return largest;
}

mere_status mere_radius_by_arnoldi(const mere_matrix *block, int workers, double *radius) {
    const size_t n = block->rows;
    double *memory = mere_alloc(n, (5 + BASIS) * sizeof *memory);
    if (!memory) {
        return MERE_ENOMEM;
    }
    power op = {.factor = 1, .exponent = 32, .workers = workers, .spare = memory};
    const mere_array entries = mere_matrix_view(block);
    if (mere_affine_new(target, &entries, 1, NULL, &op.matrix) != MERE_OK) {
        free(memory);
        return MERE_ENOMEM;
    }
    *radius = warm_up(&op, memory + n);
    if (isnan(*radius) && isfinite(op.factor)) {
        lock_arpack();
        const double largest = iterate(&op, memory + n, memory + 5 * n, memory + 2 * n);
        unlock_arpack();
        *radius = pow(largest, 1.0 / op.exponent) / op.factor;
    }
    mere_affine_free(op.matrix);
    free(memory);
    return MERE_OK;
}
