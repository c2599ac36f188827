#include "linalg/leave_out.h"

#include "linalg/lapack.h"

#include <string.h>

void mere_kernel_of(size_t n, size_t width, size_t stride, const double *rows, double *kernel) {
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (int)n, (int)width, 1, rows, (int)stride, 0,
                kernel, (int)n);
}

// With G the inverse of kernel + penalty I, a residual is (G y)[i] / (G[i][i] - 1 / (n penalty)).
bool mere_leave_one_out(size_t n, double *kernel, double penalty, size_t count,
                        const double *targets, double *residuals) {
    const int order = (int)n;
    for (size_t i = 0; i < n; i++) {
        kernel[i * n + i] += penalty;
    }
    memcpy(residuals, targets, count * n * sizeof *targets);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, kernel, order) != 0 ||
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', order, (int)count, kernel, order, residuals,
                            order) != 0 ||
        LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', order, kernel, order) != 0) {
        return false;
    }
    for (size_t i = 0; i < n; i++) {
        const double *inverse = kernel + i * n + i;
        const double unexplained =
            cblas_ddot((int)(n - i), inverse, 1, inverse, 1) - 1 / ((double)n * penalty);
        if (!(unexplained > 0)) {
            return false;
        }
        for (size_t m = 0; m < count; m++) {
            residuals[m * n + i] /= unexplained;
        }
    }
    return true;
}
