// The matrix is split into strongly connected blocks, which removes the zero eigenvalues of delay
// lines that no numerical method resolves. Each block then takes the cheapest method that is sure.
#include "linalg/spectral.h"

#include "base/memory.h"
#include "linalg/band.h"
#include "linalg/graph.h"
#include "linalg/lapack.h"
#include "linalg/radius_methods.h"

#include <math.h>

enum { MOST_FOR_LAPACK = 2500 };  // rows; it takes some seconds

static mere_status radius_by_lapack(const mere_matrix *block, const mere_radius_job *job,
                                    double *radius) {
    (void)job;
    const int n = (int)block->rows;
    mere_matrix *dense = mere_matrix_copy_dense(mere_matrix_view(block));
    double *parts = mere_alloc(block->rows, 2 * sizeof *parts);
    mere_status status = dense && parts ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        const int info = LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', n, dense->values, n, parts,
                                       parts + n, NULL, 1, NULL, 1);
        *radius = info == 0 ? 0 : NAN;
        for (int i = 0; info == 0 && i < n; i++) {
            *radius = fmax(*radius, hypot(parts[i], parts[n + i]));
        }
        if (info == LAPACK_WORK_MEMORY_ERROR) {
            status = mere_fail(MERE_ENOMEM, "out of memory for the eigenvalues of %d rows", n);
        }
    }
    free(parts);
    mere_matrix_free(dense);
    return status;
}

// The geometric mean of the weights, taken about the first so that equal weights give it exactly.
static double radius_of_cycle(const mere_matrix *cycle) {
    const double first = fabs(cycle->values[0]);
    double logs = 0;
    for (size_t k = 0; k < cycle->rows; k++) {
        logs += log(fabs(cycle->values[k])) - log(first);
    }
    return first * exp(logs / (double)cycle->rows);
}

// Rounding can move an eigenvalue by an amount that grows exponentially with the length of the
// graph's paths. Where they are long, the transpose, which rounds differently, must agree.
static mere_status confirmed(mere_radius_method method, const mere_matrix *block,
                             const mere_radius_job *job, double *radius) {
    size_t depth = 0;
    MERE_TRY(method(block, job, radius));
    MERE_TRY(mere_graph_depth(block, &depth));
    const double degree = (double)mere_matrix_entries(block) / (double)block->rows;
    const double depth_if_random = log((double)block->rows) / log(degree);
    if (isnan(*radius) || (double)depth <= 2 + 1.5 * depth_if_random) {
        return MERE_OK;
    }
    double second = NAN;
    mere_matrix *turned = mere_matrix_transpose(block);
    const mere_status status = turned ? method(turned, job, &second) : MERE_ENOMEM;
    mere_matrix_free(turned);
    *radius = fabs(second - *radius) <= 1e-7 * *radius ? *radius : NAN;
    return status;
}

// Rounding errors only enlarge a band's radius, so its tilt is moved in the direction that shrinks
// the estimate, until one is confirmed. A step changes the sensitivity some ten millionfold.
static mere_status radius_by_tilting(mere_matrix *band, double *radius) {
    const double rows = (double)band->rows;
    const int most_steps = (int)fmin(16, 4e9 / (rows * rows * rows));
    double step = 16 / rows;
    double previous = INFINITY;
    for (int taken = 0; isnan(*radius) && taken < most_steps; taken++) {
        double estimate = NAN;
        MERE_TRY(radius_by_lapack(band, NULL, &estimate));
        step = estimate > previous ? -step : step;
        previous = estimate;
        mere_band_tilt(band, step);
        MERE_TRY(confirmed(radius_by_lapack, band, NULL, radius));
    }
    return MERE_OK;
}

// Divides by a power of two, which is exact, so that no later product overflows.
static int normalise(mere_matrix *block) {
    const size_t entries = mere_matrix_entries(block);
    double largest = 0;
    for (size_t k = 0; k < entries; k++) {
        largest = fabs(block->values[k]) > largest ? fabs(block->values[k]) : largest;
    }
    const int exponent = (int)fmax(ilogb(largest), -1000);
    const double factor = ldexp(1, -exponent);
    for (size_t k = 0; k < entries; k++) {
        block->values[k] *= factor;
    }
    return exponent;
}

typedef struct {
    double radius;
    mere_radius_job job;
} survey;

static mere_status include_block(mere_matrix *block, void *context) {
    survey *so_far = context;
    const size_t n = block->rows;
    const size_t entries = mere_matrix_entries(block);
    if (entries <= n) {
        so_far->radius = fmax(so_far->radius, entries ? radius_of_cycle(block) : 0);
        return MERE_OK;
    }
    const size_t reach = mere_band_reach(block);
    MERE_TRY(reach ? mere_band_level(block, reach) : MERE_OK);
    const int exponent = normalise(block);
    const mere_radius_job *job = &so_far->job;
    double radius = NAN;
    MERE_TRY(mere_radius_by_bisection(block, &radius));
    if (isnan(radius) && n >= MERE_LEAST_FOR_ARNOLDI) {
        MERE_TRY(confirmed(mere_radius_by_arnoldi, block, job, &radius));
    }
    if (isnan(radius) && n <= MOST_FOR_LAPACK) {
        MERE_TRY(confirmed(radius_by_lapack, block, job, &radius));
    }
    MERE_TRY(reach ? radius_by_tilting(block, &radius) : MERE_OK);
    if (isnan(radius)) {
        return mere_fail(MERE_ENUMERIC,
                         "the spectral radius cannot be found to six digits: the eigenvalues of "
                         "%zu connected neurons are too crowded or too sensitive to rounding",
                         n);
    }
    so_far->radius = fmax(so_far->radius, ldexp(radius, exponent));
    return MERE_OK;
}

mere_status mere_matrix_radius(const mere_matrix *matrix, const mere_progress *progress,
                               double *radius) {
    if (matrix->rows != matrix->cols) {
        return mere_fail(MERE_EINVAL, "only a square matrix has a spectral radius, not %zu x %zu",
                         matrix->rows, matrix->cols);
    }
    MERE_TRY(mere_secure_buffers());
    survey found = {.job = {mere_workers_for((double)mere_matrix_entries(matrix)), progress}};
    // BLAS's sums depend on how many threads share them
    const mere_status status =
        MERE_ON_THREADS(1, mere_each_component(matrix, include_block, &found));
    *radius = found.radius;
    return status;
}
