#include "linalg/triangular.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"

// Within a panel the reflectors come one by one, at a fraction of the speed of the rest.
enum { PANEL = 16, STRIP = 128 };

size_t mere_triangle_work(size_t width) {
    return (MERE_TRIANGLE_BLOCK + PANEL) * width + (size_t)PANEL * PANEL;
}

static void reflect(const mere_triangle *triangle, size_t count, size_t panel, size_t size,
                    size_t first, size_t end) {
    double *block = triangle->work;
    double *factors = block + MERE_TRIANGLE_BLOCK * triangle->width;
    LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'T', (int)count, (int)(end - first), (int)size, 0,
                         (int)size, block + panel * count, (int)count, factors, PANEL,
                         triangle->values + first * triangle->order + panel, (int)triangle->order,
                         block + first * count, (int)count, factors + PANEL * (PANEL + first));
}

// Each thread reflects some strips of columns, so their number changes no bit of the result.
void mere_triangle_absorb(const mere_triangle *triangle, size_t count, size_t first) {
    const size_t order = triangle->order;
    const size_t width = triangle->width;
    double *factors = triangle->work + MERE_TRIANGLE_BLOCK * width;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): OpenMP reads it
    const int workers = mere_workers_for((double)count * (double)(width - first) / 4);
    const mere_omp_settings earlier = mere_limit_threads(1);
    for (size_t panel = first; panel < order; panel += PANEL) {
        const size_t size = mere_min(PANEL, order - panel);
        LAPACKE_dtpqrt2_work(LAPACK_COL_MAJOR, (int)count, (int)size, 0,
                             triangle->values + panel * (order + 1), (int)order,
                             triangle->work + panel * count, (int)count, factors, PANEL);
#pragma omp parallel for num_threads(workers) schedule(static)
        for (size_t strip = panel + size; strip < width; strip += STRIP) {
            reflect(triangle, count, panel, size, strip, mere_min(strip + STRIP, width));
        }
    }
    mere_restore_threads(&earlier);
}

void mere_triangle_solve(const mere_triangle *triangle) {
    const int order = (int)triangle->order;
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, order,
                (int)triangle->width - order, 1, triangle->values, order,
                triangle->values + triangle->order * triangle->order, order);
}

void mere_triangle_apply(const mere_triangle *triangle, size_t count, double *vectors) {
    const int order = (int)triangle->order;
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, order, (int)count,
                1, triangle->values, order, vectors, order);
}
