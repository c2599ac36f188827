// The QR factors of a normal matrix have reflections that come from independent normal vectors, so
// these are drawn directly, for half the work (Stewart 1980).
#include "linalg/orthogonal.h"

#include "base/memory.h"

#include <lapacke.h>
#include <omp.h>

mere_status mere_random_orthogonal(size_t n, mere_random *random, double *values) {
    enum { BLOCK = 64 };
    double *factors = mere_alloc(n, (2 + BLOCK) * sizeof *factors);
    if (!factors) {
        return MERE_ENOMEM;
    }
    double *signs = factors + n;
    // BLAS's sums depend on how many threads share them
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    for (size_t j = 0; j < n; j++) {
        double *vector = values + j * n + j;
        mere_random_normals(random, n - j, vector);
        LAPACKE_dlarfg_work((int)(n - j), vector, vector + 1, 1, &factors[j]);
        signs[j] = vector[0] < 0 ? -1 : 1;
    }
    LAPACKE_dorgqr_work(LAPACK_COL_MAJOR, (int)n, (int)n, (int)n, values, (int)n, factors,
                        signs + n, (int)n * BLOCK);
    omp_set_num_threads(threads);
    for (size_t j = 0; j < n; j++) {
        for (size_t i = 0; i < n; i++) {
            values[j * n + i] *= signs[j];
        }
    }
    free(factors);
    return MERE_OK;
}
