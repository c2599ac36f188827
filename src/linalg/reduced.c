#include "linalg/reduced.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"

#include <string.h>

// Going all the way to three diagonals reads the matrix once for each row, which is slow once it
// has left the cache. A wider band is reached by products of matrices alone.
static size_t reach_for(size_t n) {
    return n < 640 ? 1 : n < 3200 ? 32 : 64;
}

// LAPACK's threads would meet for each row. That gains little, and on a busy machine each meeting
// can cost a time slice.
static mere_omp_settings limit_threads(void) {
    return mere_limit_threads(1);
}

static mere_status to_three_diagonals(const mere_reduced *reduced) {
    const size_t n = reduced->n;
    const size_t room = mere_lapack_workspace(n);
    double *work = mere_alloc_aligned(2 * n + room, sizeof *work);
    if (!work) {
        return MERE_ENOMEM;
    }
    const mere_omp_settings earlier = limit_threads();
    const lapack_int info =
        LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'L', (int)n, reduced->matrix, (int)n, work, work + n,
                            reduced->factors, work + 2 * n, (int)room);
    mere_restore_threads(&earlier);
    free(work);
    return mere_lapack_status(info, "a reduction to tridiagonal form");
}

// Clears `reach` columns below the band with H = I - V T V', and makes the rest H' A H. That is
// A - V W' - W V', for W = A V T - V (T' V' A V T) / 2 (Bischof, Lang and Sun 2000).
static lapack_int reduce_panel(const mere_reduced *reduced, size_t first, double *work) {
    const int n = (int)reduced->n;
    const int b = (int)reduced->reach;
    const int m = n - (int)first - b;
    const int k = m < b ? m : b;
    double *panel = reduced->matrix + first * (reduced->n + 1) + b;
    double *rest = panel + (size_t)b * reduced->n;
    double *t = work;
    double *s = t + reduced->reach * reduced->reach;
    double *v = s + reduced->reach * reduced->reach;
    double *w = v + reduced->reach * reduced->n;
    const lapack_int info = LAPACKE_dgeqrt_work(LAPACK_COL_MAJOR, m, b, k, panel, n, t, k, s);
    for (size_t j = 0; j < (size_t)k; j++) {
        reduced->factors[first + j] = t[j * (size_t)(k + 1)];
    }
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', m, k, panel, n, v, m);
    LAPACKE_dlaset_work(LAPACK_COL_MAJOR, 'U', m, k, 0, 1, v, m);
    cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, m, k, 1, rest, n, v, m, 0, w, m);
    cblas_dtrmm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, m, k, 1, t, k, w,
                m);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, k, k, m, 1, v, m, w, m, 0, s, k);
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, k, k, 1, t, k, s,
                k);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, k, k, -0.5, v, m, s, k, 1, w, m);
    cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, m, k, -1, v, m, w, m, 1, rest, n);
    return info;
}

static mere_status to_band(const mere_reduced *reduced) {
    const size_t reach = reduced->reach;
    double *work = mere_alloc_aligned(2 * reach * (reach + reduced->n), sizeof *work);
    if (!work) {
        return MERE_ENOMEM;
    }
    lapack_int info = 0;
    for (size_t first = 0; info == 0 && first + reach < reduced->n; first += reach) {
        info = reduce_panel(reduced, first, work);
    }
    free(work);
    return mere_lapack_status(info, "a reduction to a band");
}

mere_status mere_reduced_init(mere_reduced *reduced, size_t n, double *matrix) {
    *reduced = (mere_reduced){n, reach_for(n), matrix, mere_alloc(n, sizeof(double))};
    if (!reduced->factors) {
        return MERE_ENOMEM;
    }
    return reduced->reach == 1 ? to_three_diagonals(reduced) : to_band(reduced);
}

void mere_reduced_release(mere_reduced *reduced) {
    free(reduced->factors);
}

// Each thread takes some of the vectors, so that they meet only once. Only a band's reflectors are
// surely enough for LAPACK's blocked form, the one that does not write to them.
static size_t vectors_each(const mere_reduced *reduced, size_t count) {
    const size_t fewest = 32;
    const double work = (double)reduced->n * (double)reduced->n * (double)count;
    const size_t workers = reduced->reach > 1 ? (size_t)mere_workers_for(work) : 1;
    return mere_max(mere_divide_up(count, workers), fewest);
}

mere_status mere_reduced_rotate(const mere_reduced *reduced, bool back, size_t count,
                                double *vectors) {
    const int n = (int)reduced->n;
    const int moved = n - (int)reduced->reach;
    const size_t each = vectors_each(reduced, count);
    const size_t shares = mere_divide_up(count, each);
    const size_t room = mere_lapack_workspace(each);
    double *work = mere_alloc_aligned(shares * room, sizeof *work);
    if (!work) {
        return MERE_ENOMEM;
    }
    const mere_omp_settings earlier = limit_threads();
    lapack_int info = 0;
#pragma omp parallel for num_threads((int)shares) reduction(min : info)
    for (size_t k = 0; k < shares; k++) {
        const int some = (int)mere_min(each, count - k * each);
        const lapack_int own = LAPACKE_dormqr_work(
            LAPACK_COL_MAJOR, 'L', back ? 'N' : 'T', moved, some, moved,
            reduced->matrix + reduced->reach, n, reduced->factors,
            vectors + k * each * reduced->n + reduced->reach, n, work + k * room, (int)room);
        info = own < info ? own : info;
    }
    mere_restore_threads(&earlier);
    free(work);
    return mere_lapack_status(info, "a rotation");
}

// Gives B + penalty I, followed by `spare` values. LAPACK takes three diagonals one after another,
// and a wider band column by column. Each column is followed by `reach` zeros.
static double *copy_band(const mere_reduced *reduced, double penalty, size_t spare) {
    const size_t n = reduced->n;
    const size_t reach = reduced->reach;
    const size_t height = 2 * reach + 1;
    double *band = mere_alloc(height * n + spare, sizeof *band);
    for (size_t i = 0; band && i < n; i++) {
        for (size_t d = 0; d <= reach && i + d < n; d++) {
            band[reach == 1 ? d * n + i : i * height + d] =
                reduced->matrix[i * (n + 1) + d] + (d == 0 ? penalty : 0);
        }
    }
    return band;
}

// Solves with a band's Cholesky factor, for all vectors at once, where LAPACK would take one after
// another. Thanks to the zeros, it reads as a plain matrix whose columns lie 2 reach apart.
static void substitute(const mere_reduced *reduced, const double *factor, int count, double *x) {
    const int n = (int)reduced->n;
    const int b = (int)reduced->reach;
    for (int at = 0; at < n; at += b) {
        const double *corner = factor + (size_t)at * (size_t)(2 * b + 1);
        const int size = n - at < b ? n - at : b;
        if (at > 0) {
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size, count, b, -1,
                        corner - (size_t)(2 * b * b), 2 * b, x + at - b, n, 1, x + at, n);
        }
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, size, count,
                    1, corner, 2 * b, x + at, n);
    }
    for (int at = (n - 1) / b * b; at >= 0; at -= b) {
        const double *corner = factor + (size_t)at * (size_t)(2 * b + 1);
        const int size = n - at < b ? n - at : b;
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, size, count, 1,
                    corner, 2 * b, x + at, n);
        if (at > 0) {
            cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, b, count, size, -1,
                        corner - (size_t)(2 * b * b), 2 * b, x + at, n, 1, x + at - b, n);
        }
    }
}

static lapack_int solve_band(const mere_reduced *reduced, double *band, size_t count,
                             double *vectors) {
    const int reach = (int)reduced->reach;
    const size_t each = vectors_each(reduced, count);
    const size_t shares = mere_divide_up(count, each);
    const mere_omp_settings earlier = limit_threads();
    const lapack_int info =
        LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', (int)reduced->n, reach, band, 2 * reach + 1);
#pragma omp parallel for num_threads((int)shares)
    for (size_t k = 0; k < (info == 0 ? shares : 0); k++) {
        const size_t first = k * each;
        substitute(reduced, band, (int)mere_min(each, count - first), vectors + first * reduced->n);
    }
    mere_restore_threads(&earlier);
    return info;
}

mere_status mere_reduced_solve(const mere_reduced *reduced, double penalty, size_t count,
                               double *vectors) {
    const int n = (int)reduced->n;
    double *band = copy_band(reduced, penalty, 0);
    if (!band) {
        return MERE_ENOMEM;
    }
    const lapack_int info =
        reduced->reach == 1
            ? LAPACKE_dptsv_work(LAPACK_COL_MAJOR, n, (int)count, band, band + n, vectors, n)
            : solve_band(reduced, band, count, vectors);
    free(band);
    return mere_lapack_status(info, "a banded solution");
}

mere_status mere_reduced_eigenvalues(const mere_reduced *reduced, double *values) {
    const size_t n = reduced->n;
    const int reach = (int)reduced->reach;
    double *band = copy_band(reduced, 0, 3 * n);
    if (!band) {
        return MERE_ENOMEM;
    }
    const lapack_int info =
        reach == 1
            ? LAPACKE_dsterf_work((int)n, memcpy(values, band, n * sizeof *band), band + n)
            : LAPACKE_dsbev_work(LAPACK_COL_MAJOR, 'N', 'L', (int)n, reach, band, 2 * reach + 1,
                                 values, NULL, 1, band + (2 * reduced->reach + 1) * n);
    free(band);
    return mere_lapack_status(info, "a search for eigenvalues");
}
