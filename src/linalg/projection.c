#include "linalg/projection.h"

#include "base/memory.h"
#include "linalg/lapack.h"
#include "linalg/symmetric.h"

#include <math.h>
#include <string.h>

mere_status mere_projection_init(mere_projection *fit, size_t rows, size_t width, size_t outputs) {
    *fit = (mere_projection){.rows = rows, .width = width, .outputs = outputs};
    const size_t lines = rows + 3 * width + 2 * outputs + 1;
    MERE_TRY(mere_require_memory((double)lines * (double)width * sizeof(double), "a readout"));
    fit->table = mere_alloc(lines * width, sizeof(double));
    if (!fit->table) {
        return MERE_ENOMEM;
    }
    fit->gram = fit->table + (rows + width) * width;
    fit->factor = fit->gram + width * width;
    fit->cross = fit->factor + width * width;
    fit->weights = fit->cross + outputs * width;
    fit->mean = fit->weights + outputs * width;
    return MERE_OK;
}

void mere_projection_release(mere_projection *fit) {
    free(fit->table);
    *fit = (mere_projection){0};
}

void mere_projection_centre(const mere_projection *fit, size_t rows, double *table) {
    for (double *row = table; row < table + rows * fit->width; row += fit->width) {
        for (size_t j = 0; j < fit->width; j++) {
            row[j] -= fit->mean[j];
        }
    }
}

void mere_projection_prepare(mere_projection *fit, const double *targets) {
    const size_t width = fit->width;
    memset(fit->mean, 0, width * sizeof *fit->mean);
    for (const double *row = fit->table; row < fit->table + fit->rows * width; row += width) {
        for (size_t j = 0; j < width; j++) {
            fit->mean[j] += row[j];
        }
    }
    for (size_t j = 0; j < width; j++) {
        fit->mean[j] /= (double)fit->rows;
    }
    mere_projection_centre(fit, fit->rows, fit->table);
    memset(fit->gram, 0, width * width * sizeof *fit->gram);
    mere_gram_add(width, width, fit->rows, fit->table, fit->gram);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)fit->outputs, (int)width,
                (int)fit->rows, 1, targets, (int)fit->outputs, fit->table, (int)width, 0,
                fit->cross, (int)width);
}

bool mere_projection_solve(mere_projection *fit, double penalty) {
    const size_t width = fit->width;
    fit->penalty = penalty;
    memcpy(fit->factor, fit->gram, width * width * sizeof *fit->factor);
    memcpy(fit->weights, fit->cross, fit->outputs * width * sizeof *fit->weights);
    double trace = 0;
    for (size_t j = 0; j < width; j++) {
        trace += fit->factor[j * width + j] += penalty;
    }
    return isfinite(trace) &&
           LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', (int)width, (int)fit->outputs, fit->factor,
                              (int)width, fit->weights, (int)width) == 0;
}

void mere_projection_predict(const mere_projection *fit, size_t rows, const double *table,
                             double *predicted) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)fit->outputs,
                (int)fit->width, 1, table, (int)fit->width, fit->weights, (int)fit->width, 0,
                predicted, (int)fit->outputs);
}

void mere_projection_whiten(const mere_projection *fit, bool back, double *weights) {
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, back ? CblasTrans : CblasNoTrans,
                CblasNonUnit, (int)fit->width, (int)fit->outputs, sqrt((double)fit->rows),
                fit->factor, (int)fit->width, weights, (int)fit->width);
}

void mere_projection_basis(mere_projection *fit, float *basis) {
    const size_t width = fit->width;
    const size_t length = fit->rows + width;
    double *below = fit->table + fit->rows * width;
    memset(below, 0, width * width * sizeof *below);
    for (size_t j = 0; j < width; j++) {
        below[j * width + j] = sqrt(fit->penalty);
    }
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)width,
                (int)length, 1, fit->factor, (int)width, fit->table, (int)width);
    for (size_t r = 0; r < length; r++) {
        float *row = basis + r * (width + 1);
        for (size_t j = 0; j < width; j++) {
            row[j] = (float)fit->table[r * width + j];
        }
        row[width] = r < fit->rows ? (float)(1 / sqrt((double)fit->rows)) : 0;
    }
}
