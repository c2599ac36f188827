#include "linalg/symmetric.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"

#include <math.h>
#include <string.h>

// Where a strip begins if the strips before it hold this share of the trapezoid's entries.
static size_t strip_border(size_t leading, size_t width, double share) {
    const double whole = (double)width;
    const double rest = (double)(width - leading);
    const double border = whole - sqrt(whole * whole - share * (whole * whole - rest * rest));
    return share >= 1 ? leading : mere_min(((size_t)border + 4) / 8 * 8, leading);
}

typedef struct {
    size_t leading, width, count;
    double sign;
    const double *rows;
    double *gram;
} addition;

static void add_strip(const addition *p, int first, int end) {
    const int width = (int)p->width;
    const double *rows = p->rows;
    double *corner = p->gram + (size_t)first * (p->width + 1);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, end - first, (int)p->count, p->sign,
                rows + first, width, 1, corner, width);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, width - end, end - first, (int)p->count,
                p->sign, rows + end, width, rows + first, width, 1, corner + (end - first), width);
}

// OpenBLAS's own threads gain nothing below about 500 columns, so each thread takes a strip.
static void add_by_strips(addition p) {
    const size_t thinnest = 32;
    const int useful = mere_workers_for((double)p.leading * (double)p.width * (double)p.count / 16);
    const int strips = (int)mere_min((size_t)useful, p.leading / thinnest + 1);
    // inside a team of one, OpenBLAS would start new threads at every call
    if (strips == 1) {
        add_strip(&p, 0, (int)p.leading);
        return;
    }
#pragma omp parallel for num_threads(strips) schedule(static, 1)
    for (int s = 0; s < strips; s++) {
        const size_t first = strip_border(p.leading, p.width, (double)s / strips);
        const size_t end = strip_border(p.leading, p.width, (double)(s + 1) / strips);
        if (end > first) {
            add_strip(&p, (int)first, (int)end);
        }
    }
}

void mere_gram_add(size_t leading, size_t width, size_t count, const double *rows, double *gram) {
    add_by_strips((addition){leading, width, count, 1, rows, gram});
}

void mere_gram_subtract(size_t leading, size_t width, size_t count, const double *rows,
                        double *gram) {
    add_by_strips((addition){leading, width, count, -1, rows, gram});
}

void mere_triangle_multiply(size_t n, const double *matrix, size_t stride, size_t count,
                            double *vectors) {
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, (int)n, (int)count,
                1, matrix, (int)stride, vectors, (int)n);
}

// ---- Solving

// A pivot below this share of its diagonal entry is mostly rounding error.
static const double least_pivot = 1e-13;

// Copies the upper triangle to the lower one, which a factorisation leaves alone, or back.
static void mirror(size_t n, double *matrix, bool back) {
    enum { TILE = 16 };
#pragma omp parallel for num_threads(mere_workers_for((double)n *(double)n / 4)) schedule(dynamic)
    for (size_t tile = 0; tile < n; tile += TILE) {
        for (size_t j = tile; j < n; j++) {
            for (size_t i = tile; i < mere_min(tile + TILE, j); i++) {
                matrix[back ? i * n + j : j * n + i] = matrix[back ? j * n + i : i * n + j];
            }
        }
    }
}

static bool factorise(size_t n, double *matrix, const double *diagonal, double damping) {
    for (size_t i = 0; i < n; i++) {
        matrix[i * n + i] = diagonal[i] * (1 + damping);
    }
    bool sound = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)n, matrix, (int)n) == 0;
    for (size_t i = 0; sound && i < n; i++) {
        sound = matrix[i * n + i] * matrix[i * n + i] >= least_pivot * diagonal[i];
    }
    return sound;
}

mere_status mere_symmetric_solve(size_t n, double *matrix, double penalty, size_t count,
                                 double *vectors) {
    double *diagonal = mere_alloc(n, sizeof *diagonal);
    if (!diagonal) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < n; i++) {
        // a row of zeros stands apart, and any pivot serves it
        diagonal[i] = matrix[i * n + i] + penalty > 0 ? matrix[i * n + i] + penalty : 1;
    }
    mirror(n, matrix, false);
    bool sound = factorise(n, matrix, diagonal, 0);
    for (int retry = 0; !sound && retry < 5; retry++) {
        mirror(n, matrix, true);
        sound = factorise(n, matrix, diagonal, 10 * least_pivot * pow(100, retry));
    }
    free(diagonal);
    if (!sound) {
        return mere_fail(MERE_ENUMERIC, "the equations have no solution at penalty %g", penalty);
    }
    return mere_symmetric_solve_again(n, matrix, count, vectors);
}

mere_status mere_symmetric_solve_again(size_t n, const double *matrix, size_t count,
                                       double *vectors) {
    return mere_lapack_status(LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', (int)n, (int)count, matrix,
                                                  (int)n, vectors, (int)n),
                              "a Cholesky solution");
}
