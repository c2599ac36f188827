#include "linalg/damped.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <string.h>

mere_status mere_damped_init(mere_damped *system, size_t unknowns, size_t parts, size_t length,
                             size_t rank) {
    *system = (mere_damped){.unknowns = unknowns, .parts = parts, .length = length, .rank = rank};
    const size_t count = unknowns * (parts * (length + rank) + 2 * unknowns) + length * rank;
    MERE_TRY(mere_require_memory((double)count * sizeof(float), "fine-tuning"));
    system->columns = mere_alloc(count, sizeof(float));
    if (!system->columns) {
        return MERE_ENOMEM;
    }
    system->basis = system->columns + unknowns * parts * length;
    system->coordinates = system->basis + length * rank;
    system->normal = system->coordinates + unknowns * parts * rank;
    system->factor = system->normal + unknowns * unknowns;
    return MERE_OK;
}

void mere_damped_release(mere_damped *system) {
    free(system->columns);
    *system = (mere_damped){0};
}

// Projecting first, instead of subtracting one product from another, keeps the small differences.
double mere_damped_prepare(mere_damped *system) {
    const int n = (int)system->unknowns;
    const int stretches = n * (int)system->parts;
    const int length = (int)system->length;
    const int rank = (int)system->rank;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, stretches, rank, length, 1,
                system->columns, length, system->basis, rank, 0, system->coordinates, rank);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, stretches, length, rank, -1,
                system->coordinates, rank, system->basis, rank, 1, system->columns, length);
    const int whole = length * (int)system->parts;
    cblas_ssyrk(CblasColMajor, CblasLower, CblasTrans, n, whole, 1, system->columns, whole, 0,
                system->normal, n);
    double trace = 0;
    for (size_t i = 0; i < system->unknowns; i++) {
        trace += system->normal[i * system->unknowns + i];
    }
    return trace / n;
}

bool mere_damped_factor(mere_damped *system, double damping) {
    const size_t n = system->unknowns;
    memcpy(system->factor, system->normal, n * n * sizeof *system->factor);
    for (size_t i = 0; i < n; i++) {
        system->factor[i * n + i] += (float)damping;
    }
    return LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', (int)n, system->factor, (int)n) == 0;
}

void mere_damped_refine(const mere_damped *system, double damping, const float *residual,
                        float *step, float *work) {
    const int n = (int)system->unknowns;
    const int whole = (int)(system->length * system->parts);
    cblas_scopy(n, step, 1, work, 1);
    cblas_sgemv(CblasRowMajor, CblasNoTrans, n, whole, 1, system->columns, whole, residual, 1,
                (float)-damping, work, 1);
    cblas_strsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, system->factor, n, work,
                1);
    cblas_strsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n, system->factor, n, work, 1);
    cblas_saxpy(n, 1, work, 1, step, 1);
}
