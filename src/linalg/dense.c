#include "linalg/dense.h"

#include "base/memory.h"
#include "linalg/lapack.h"

void mere_dense_product(mere_product_form form, size_t rows, size_t cols, size_t inner,
                        const double *a, const double *b, double *out) {
    const bool turn_a = form == MERE_AT_B;
    const bool turn_b = form == MERE_A_BT;
    cblas_dgemm(CblasRowMajor, turn_a ? CblasTrans : CblasNoTrans,
                turn_b ? CblasTrans : CblasNoTrans, (int)rows, (int)cols, (int)inner, 1, a,
                (int)(turn_a ? rows : inner), b, (int)(turn_b ? inner : cols), 0, out, (int)cols);
}

mere_status mere_symmetric_eigen(size_t n, double *matrix, double *values) {
    const size_t reals = 1 + 6 * n + 2 * n * n;
    const size_t integers = 3 + 5 * n;
    if (reals > INT32_MAX) {
        return mere_fail(MERE_EINVAL, "%zu rows are too many for a dense eigenproblem", n);
    }
    double *work = mere_alloc_aligned(reals, sizeof *work);
    lapack_int *indices = mere_alloc(integers, sizeof *indices);
    mere_status status = MERE_ENOMEM;
    if (work && indices) {
        status = mere_lapack_status(
            LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', (lapack_int)n, matrix, (lapack_int)n,
                                values, work, (lapack_int)reals, indices, (lapack_int)integers),
            "the eigenvalue solver");
    }
    free(indices);
    free(work);
    return status;
}
