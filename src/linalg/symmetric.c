#include "linalg/symmetric.h"

#include "base/memory.h"
#include "base/threads.h"
#include "kernels/gram.h"
#include "linalg/lapack.h"

#include <math.h>
#include <string.h>

// Where a strip of columns begins if those before it hold this share of the trapezoid's entries.
static size_t strip_border(const mere_gram_update *u, double share) {
    const double leading = (double)u->leading;
    const double entries = share * leading * ((double)u->width - leading / 2);
    const double border =
        2 * entries < leading * leading ? sqrt(2 * entries) : entries / leading + leading / 2;
    const size_t steps = (size_t)round(border / MERE_GRAM_STEP);
    return share >= 1 ? u->width : mere_min(steps * MERE_GRAM_STEP, u->width);
}

static void update_by_strips(mere_gram_update u) {
    const mere_gram_kernels *kernels = mere_gram_for(mere_best_target(MERE_F64));
    const size_t thinnest = 32;
    const int useful = mere_workers_for((double)u.leading * (double)u.width * (double)u.count / 16);
    const int strips = (int)mere_min((size_t)useful, u.width / thinnest + 1);
#pragma omp parallel for num_threads(strips) schedule(static, 1) if (strips > 1)
    for (int s = 0; s < strips; s++) {
        kernels->add(&u, strip_border(&u, (double)s / strips),
                     strip_border(&u, (double)(s + 1) / strips));
    }
}

void mere_gram_add(size_t leading, size_t width, size_t count, const double *rows, double *gram) {
    update_by_strips((mere_gram_update){leading, width, count, 1, rows, gram});
}

void mere_gram_subtract(size_t leading, size_t width, size_t count, const double *rows,
                        double *gram) {
    update_by_strips((mere_gram_update){leading, width, count, -1, rows, gram});
}

void mere_triangle_multiply(size_t n, const double *matrix, size_t stride, size_t count,
                            double *vectors) {
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, (int)n, (int)count,
                1, matrix, (int)stride, vectors, (int)n);
}

// ---- Solving

// A pivot below this share of its diagonal entry is mostly rounding error.
static const double least_pivot = 1e-13;

// Copies the upper triangle to the lower one, which a factorisation leaves alone, or back.
static void mirror(size_t n, double *matrix, bool back) {
    enum { TILE = 16 };
#pragma omp parallel for num_threads(mere_workers_for((double)n *(double)n / 4)) schedule(dynamic)
    for (size_t tile = 0; tile < n; tile += TILE) {
        for (size_t j = tile; j < n; j++) {
            for (size_t i = tile; i < mere_min(tile + TILE, j); i++) {
                matrix[back ? i * n + j : j * n + i] = matrix[back ? j * n + i : i * n + j];
            }
        }
    }
}

static bool factorise(size_t n, double *matrix, const double *diagonal, double damping) {
    for (size_t i = 0; i < n; i++) {
        matrix[i * n + i] = diagonal[i] * (1 + damping);
    }
    bool sound = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)n, matrix, (int)n) == 0;
    for (size_t i = 0; sound && i < n; i++) {
        sound = matrix[i * n + i] * matrix[i * n + i] >= least_pivot * diagonal[i];
    }
    return sound;
}

mere_status mere_symmetric_solve(size_t n, double *matrix, double penalty, size_t count,
                                 double *vectors) {
    double *diagonal = mere_alloc(n, sizeof *diagonal);
    if (!diagonal) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < n; i++) {
        // a row of zeros stands apart, and any pivot serves it
        diagonal[i] = matrix[i * n + i] + penalty > 0 ? matrix[i * n + i] + penalty : 1;
    }
    mirror(n, matrix, false);
    bool sound = factorise(n, matrix, diagonal, 0);
    for (int retry = 0; !sound && retry < 5; retry++) {
        mirror(n, matrix, true);
        sound = factorise(n, matrix, diagonal, 10 * least_pivot * pow(100, retry));
    }
    free(diagonal);
    if (!sound) {
        return mere_fail(MERE_ENUMERIC, "the equations have no solution at penalty %g", penalty);
    }
    return mere_symmetric_solve_again(n, matrix, count, vectors);
}

mere_status mere_symmetric_solve_again(size_t n, const double *matrix, size_t count,
                                       double *vectors) {
    return mere_lapack_status(LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', (int)n, (int)count, matrix,
                                                  (int)n, vectors, (int)n),
                              "a Cholesky solution");
}
