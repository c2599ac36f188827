#include "linalg/bidiagonal.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <math.h>
#include <string.h>

// The block's vectors, each of `cols` values.
enum { DIAGONAL, ABOVE, LEFT_FACTORS, RIGHT_FACTORS, DAMPED, DAMPED_ABOVE, VECTORS };

static double *part(const mere_bidiagonal *reduced, size_t index) {
    return reduced->diagonal + index * reduced->cols;
}

mere_status mere_bidiagonal_init(mere_bidiagonal *reduced) {
    const int m = (int)reduced->rows;
    const int n = (int)reduced->cols;
    const size_t room = mere_lapack_workspace(reduced->rows + reduced->cols + reduced->sides);
    reduced->diagonal = mere_alloc(VECTORS * reduced->cols + room, sizeof(double));
    if (!reduced->diagonal) {
        return MERE_ENOMEM;
    }
    double *work = part(reduced, VECTORS);
    const mere_omp_settings earlier = mere_limit_threads(1);
    lapack_int info = LAPACKE_dgebrd_work(
        LAPACK_COL_MAJOR, m, n, reduced->matrix, m, part(reduced, DIAGONAL), part(reduced, ABOVE),
        part(reduced, LEFT_FACTORS), part(reduced, RIGHT_FACTORS), work, (int)room);
    info |=
        LAPACKE_dormbr_work(LAPACK_COL_MAJOR, 'Q', 'L', 'T', m, (int)reduced->sides, n,
                            reduced->matrix, m, part(reduced, LEFT_FACTORS),
                            reduced->matrix + reduced->rows * reduced->cols, m, work, (int)room);
    mere_restore_threads(&earlier);
    return mere_lapack_status(info, "a reduction to bidiagonal form");
}

void mere_bidiagonal_release(mere_bidiagonal *reduced) {
    free(reduced->diagonal);
}

// Two plane rotations for each row fold the rows of root(penalty) I into B, which stays bidiagonal.
static void solve_one(const mere_bidiagonal *reduced, double root, const double *side, double *x) {
    const size_t n = reduced->cols;
    const double *diagonal = part(reduced, DIAGONAL);
    const double *above = part(reduced, ABOVE);
    double *damped = part(reduced, DAMPED);
    double *damped_above = part(reduced, DAMPED_ABOVE);
    double extra = root;  // the one entry left in the penalty's row, and that row's right-hand side
    double carried = 0;
    for (size_t i = 0; i < n; i++) {
        damped[i] = sqrt(diagonal[i] * diagonal[i] + extra * extra);
        const double cosine = diagonal[i] / damped[i];
        const double sine = extra / damped[i];
        const double spilled = -sine * above[i];
        damped_above[i] = cosine * above[i];
        x[i] = cosine * side[i] + sine * carried;
        extra = sqrt(root * root + spilled * spilled);
        carried = spilled / extra * (cosine * carried - sine * side[i]);
    }
    for (size_t i = n; i-- > 0;) {
        x[i] = (x[i] - (i + 1 < n ? damped_above[i] * x[i + 1] : 0)) / damped[i];
    }
}

mere_status mere_bidiagonal_solve(const mere_bidiagonal *reduced, size_t count,
                                  const double *penalties, double *solutions, size_t stride) {
    const size_t total = count * reduced->sides;
    const size_t room = mere_lapack_workspace(total);
    double *work = mere_alloc_aligned(room, sizeof *work);
    if (!work) {
        return MERE_ENOMEM;
    }
    for (size_t v = 0; v < total; v++) {
        const double *side = reduced->matrix + (reduced->cols + v % reduced->sides) * reduced->rows;
        solve_one(reduced, sqrt(penalties[v / reduced->sides]), side, solutions + v * stride);
    }
    const mere_omp_settings earlier = mere_limit_threads(1);
    const lapack_int info =
        LAPACKE_dormbr_work(LAPACK_COL_MAJOR, 'P', 'L', 'N', (int)reduced->cols, (int)total,
                            (int)reduced->rows, reduced->matrix, (int)reduced->rows,
                            part(reduced, RIGHT_FACTORS), solutions, (int)stride, work, (int)room);
    mere_restore_threads(&earlier);
    free(work);
    return mere_lapack_status(info, "a rotation");
}

mere_status mere_bidiagonal_eigenvalues(const mere_bidiagonal *reduced, double *values) {
    const size_t n = reduced->cols;
    memcpy(values, part(reduced, DIAGONAL), n * sizeof *values);
    double *above = memcpy(part(reduced, DAMPED_ABOVE), part(reduced, ABOVE), n * sizeof *above);
    const lapack_int info =
        LAPACKE_dbdsqr_work(LAPACK_COL_MAJOR, 'U', (int)n, 0, 0, 0, values, above, NULL, 1, NULL, 1,
                            NULL, 1, part(reduced, VECTORS));
    for (size_t i = 0; i < n; i++) {
        values[i] *= values[i];
    }
    return mere_lapack_status(info, "a search for singular values");
}
