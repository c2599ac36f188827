#include "linalg/leave_out.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"

#include <string.h>

// So many columns at once let their products run at full speed.
enum { BATCH = 768 };

static void gather(const mere_table_view *table, size_t first, size_t count, bool single,
                   void *out) {
    const size_t *columns = table->columns + first;
    double factors[BATCH];
    for (size_t j = 0; j < count; j++) {
        factors[j] = table->factors[columns[j]];
    }
#pragma omp parallel for num_threads(mere_workers_for(4.0 * (double)(table->rows * count)))
    for (size_t r = 0; r < table->rows; r++) {
        const double *row = table->values + r * table->stride;
        for (size_t j = 0; single && j < count; j++) {
            ((float *)out)[r * count + j] = (float)(row[columns[j]] * factors[j]);
        }
        for (size_t j = 0; !single && j < count; j++) {
            ((double *)out)[r * count + j] = row[columns[j]] * factors[j];
        }
    }
}

mere_status mere_kernel_of(const mere_table_view *table, mere_precision precision, double *kernel) {
    const size_t n = table->rows;
    const bool single = precision == MERE_F32;
    void *batch = mere_alloc_aligned(n * BATCH, single ? sizeof(float) : sizeof(double));
    float *sums = mere_alloc_aligned(single ? n * n : 0, sizeof *sums);
    for (size_t first = 0; batch && sums && first < table->width; first += BATCH) {
        const size_t count = mere_min(table->width - first, BATCH);
        gather(table, first, count, single, batch);
        if (single) {
            cblas_ssyrk(CblasColMajor, CblasLower, CblasTrans, (int)n, (int)count, 1, batch,
                        (int)count, first > 0, sums, (int)n);
        } else {
            cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (int)n, (int)count, 1, batch,
                        (int)count, first > 0, kernel, (int)n);
        }
    }
    const bool made = batch && sums;
    for (size_t i = 0; made && single && i < n; i++) {
        for (size_t k = i * n + i; k < (i + 1) * n; k++) {
            kernel[k] = sums[k];
        }
    }
    free(batch);
    free(sums);
    return made ? MERE_OK : MERE_ENOMEM;
}

bool mere_factor_and_solve(size_t n, double *matrix, size_t count, double *vectors) {
    const int order = (int)n;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, matrix, order) == 0 &&
           LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', order, (int)count, matrix, order, vectors,
                               order) == 0;
}

static double sum_of_squares(const double *values, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++) {
        sum += values[k] * values[k];
    }
    return sum;
}

bool mere_inverse_diagonal(size_t n, double *factor, double *diagonal) {
    if (LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', (int)n, factor, (int)n) != 0) {
        return false;
    }
    for (size_t i = 0; i < n; i++) {
        diagonal[i] = sum_of_squares(factor + i * n + i, n - i);
    }
    return true;
}

void mere_leverages(size_t n, const double *factor, size_t count, size_t stride, double *vectors,
                    double *leverages) {
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)n,
                (int)count, 1, factor, (int)n, vectors, (int)stride);
    for (size_t r = 0; r < count; r++) {
        leverages[r] = sum_of_squares(vectors + r * stride, n);
    }
}
