// The QR factors of a normal matrix have reflections that come from independent normal vectors, so
// these are drawn directly, for half the work (Stewart 1980).
#include "linalg/orthogonal.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <string.h>

// Reflections are applied so many at a time, to so many columns. One thread does each such panel,
// since BLAS's sums depend on how many share them.
enum { BLOCK = 48, PANEL = 2 * BLOCK };

typedef struct {
    size_t n;
    double *vectors;    // column j holds the vector of reflection j, from row j on
    double *triangles;  // BLOCK x BLOCK for each block of reflections
    double *factors, *signs;
} reflections;

static void draw(const reflections *r, mere_random *random) {
    for (size_t j = 0; j < r->n; j++) {
        double *vector = r->vectors + j * r->n + j;
        mere_random_normals(random, r->n - j, vector);
        LAPACKE_dlarfg_work((int)(r->n - j), vector, vector + 1, 1, &r->factors[j]);
        r->signs[j] = vector[0] < 0 ? -1 : 1;
    }
}

static void join_block(const reflections *r, size_t j) {
    LAPACKE_dlarft_work(LAPACK_COL_MAJOR, 'F', 'C', (int)(r->n - j), (int)mere_min(BLOCK, r->n - j),
                        r->vectors + j * r->n + j, (int)r->n, r->factors + j,
                        r->triangles + j * BLOCK, BLOCK);
}

// Column j starts as a signed unit vector, which the reflections after the j-th leave alone.
static void form_panel(const reflections *r, size_t first, double *values) {
    const size_t n = r->n;
    const size_t end = mere_min(first + PANEL, n);
    memset(values + first * n, 0, (end - first) * n * sizeof *values);
    for (size_t j = first; j < end; j++) {
        values[j * n + j] = r->signs[j];
    }
    double work[PANEL * BLOCK];
    for (size_t j = mere_round_up(end, BLOCK); j > 0;) {
        j -= BLOCK;
        const size_t from = mere_max(first, j);
        LAPACKE_dlarfb_work(LAPACK_COL_MAJOR, 'L', 'N', 'F', 'C', (int)(n - j), (int)(end - from),
                            (int)mere_min(BLOCK, n - j), r->vectors + j * n + j, (int)n,
                            r->triangles + j * BLOCK, BLOCK, values + from * n + j, (int)n, work,
                            PANEL);
    }
}

static mere_status multiply_out(const reflections *r, double *values, int workers,
                                const mere_progress *progress) {
#pragma omp parallel for num_threads(workers) schedule(dynamic)
    for (size_t j = 0; j < r->n; j += BLOCK) {
        join_block(r, j);
    }
    const size_t panels = mere_divide_up(r->n, PANEL);
    const size_t round = 4 * (size_t)workers;
    for (size_t first = 0; first < panels; first += round) {
        if (first > 0) {
            MERE_TRY(mere_report(progress, "drawing orthogonal weights",
                                 (double)first / (double)panels));
        }
        // the last panels take longest, so they go first
#pragma omp parallel for num_threads(workers) schedule(dynamic)
        for (size_t k = first; k < mere_min(first + round, panels); k++) {
            form_panel(r, (panels - 1 - k) * PANEL, values);
        }
    }
    return MERE_OK;
}

mere_status mere_random_orthogonal(size_t n, mere_random *random, const mere_progress *progress,
                                   double *values) {
    double *memory = mere_alloc_aligned(mere_times(n, n + BLOCK + 2), sizeof *memory);
    if (!memory) {
        return MERE_ENOMEM;
    }
    double *factors = memory + n * (n + BLOCK);
    const reflections r = {n, memory, memory + n * n, factors, factors + n};
    const int workers = mere_workers_for((double)n * (double)n / 2);
    const mere_omp_settings earlier = mere_limit_threads(1);
    draw(&r, random);
    const mere_status status = multiply_out(&r, values, workers, progress);
    mere_restore_threads(&earlier);
    free(memory);
    return status;
}
