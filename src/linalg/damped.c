#include "linalg/damped.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <string.h>

enum { BLOCK = 256 };  // rows of J that are widened to double precision at a time

mere_status mere_damped_init(mere_damped *system, size_t unknowns, size_t parts, size_t length,
                             size_t rank) {
    *system = (mere_damped){.unknowns = unknowns, .parts = parts, .length = length, .rank = rank};
    const size_t floats = unknowns * (parts * (length + rank) + unknowns) + length * rank;
    const size_t doubles = unknowns * (2 * unknowns + BLOCK);
    MERE_TRY(
        mere_require_memory(((double)floats + 2 * (double)doubles) * sizeof(float), "fine-tuning"));
    system->columns = mere_alloc(floats, sizeof(float));
    system->normal = mere_alloc(doubles, sizeof(double));
    if (!system->columns || !system->normal) {
        return MERE_ENOMEM;
    }
    system->basis = system->columns + unknowns * parts * length;
    system->coordinates = system->basis + length * rank;
    system->rounded = system->coordinates + unknowns * parts * rank;
    system->factor = system->normal + unknowns * unknowns;
    system->work = system->factor + unknowns * unknowns;
    return MERE_OK;
}

void mere_damped_release(mere_damped *system) {
    free(system->columns);
    free(system->normal);
    *system = (mere_damped){0};
}

static void widen(const float *from, size_t count, double *to) {
    for (size_t k = 0; k < count; k++) {
        to[k] = from[k];
    }
}

static void form_normal(const mere_damped *system, bool precise) {
    const size_t n = system->unknowns;
    const size_t whole = system->length * system->parts;
    if (!precise) {
        cblas_ssyrk(CblasColMajor, CblasLower, CblasTrans, (int)n, (int)whole, 1, system->columns,
                    (int)whole, 0, system->rounded, (int)n);
        widen(system->rounded, n * n, system->normal);
        return;
    }
    for (size_t first = 0; first < whole; first += BLOCK) {
        const size_t rows = mere_min(BLOCK, whole - first);
        for (size_t i = 0; i < n; i++) {
            widen(system->columns + i * whole + first, rows, system->work + i * rows);
        }
        cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (int)n, (int)rows, 1, system->work,
                    (int)rows, first > 0, system->normal, (int)n);
    }
}

// Projecting first, instead of subtracting one product from another, keeps the small differences.
double mere_damped_prepare(mere_damped *system, bool precise) {
    const int n = (int)system->unknowns;
    const int stretches = n * (int)system->parts;
    const int length = (int)system->length;
    const int rank = (int)system->rank;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, stretches, rank, length, 1,
                system->columns, length, system->basis, rank, 0, system->coordinates, rank);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, stretches, length, rank, -1,
                system->coordinates, rank, system->basis, rank, 1, system->columns, length);
    form_normal(system, precise);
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
        system->factor[i * n + i] += damping;
    }
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)n, system->factor, (int)n) == 0;
}

void mere_damped_refine(const mere_damped *system, double damping, const float *residual,
                        float *step) {
    const size_t n = system->unknowns;
    const int whole = (int)(system->length * system->parts);
    memcpy(system->rounded, step, n * sizeof *step);
    cblas_sgemv(CblasRowMajor, CblasNoTrans, (int)n, whole, 1, system->columns, whole, residual, 1,
                (float)-damping, system->rounded, 1);
    widen(system->rounded, n, system->work);
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', (int)n, 1, system->factor, (int)n, system->work,
                        (int)n);
    for (size_t i = 0; i < n; i++) {
        step[i] += (float)system->work[i];
    }
}
