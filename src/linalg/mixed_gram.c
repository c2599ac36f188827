#include "linalg/mixed_gram.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"
#include "linalg/span.h"
#include "linalg/symmetric.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    RANK = 64,
    MOST_PENDING = 4096,  // rows in one single-precision sum
    MOST_REFUSALS = 3,    // batches in a row, after which the rows are no longer split
};

// coordinates = rows Q', a row of RANK for each
static void project(const mere_mixed_gram *m, size_t count, const double *rows,
                    double *coordinates) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, RANK, (int)m->split, 1, rows,
                (int)m->width, m->basis, (int)m->split, 0, coordinates, RANK);
}

// rows += factor coordinates Q
static void add_combinations(const mere_mixed_gram *m, size_t count, double factor,
                             const double *coordinates, double *rows) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, (int)m->split, RANK, factor,
                coordinates, RANK, m->basis, (int)m->split, 1, rows, (int)m->width);
}

// cross += coordinates' rows
static void add_cross(const mere_mixed_gram *m, size_t count, const double *rows,
                      const double *coordinates) {
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, RANK, (int)m->width, (int)count, 1,
                coordinates, RANK, rows, (int)m->width, 1, m->cross, (int)m->width);
}

// Makes the basis span the rows of `cross`, which it clears.
static mere_status orthonormalise(const mere_mixed_gram *m) {
    const mere_status status =
        mere_span_basis((mere_span){RANK, m->split, m->width, m->cross, NULL}, m->basis);
    memset(m->cross, 0, RANK * m->width * sizeof *m->cross);
    return status;
}

// One step of subspace iteration, from some of the rows themselves.
static mere_status find_basis(mere_mixed_gram *m, size_t count, const double *rows,
                              double *coordinates) {
    m->basis = mere_alloc(RANK * m->split, sizeof *m->basis);
    m->cross = mere_alloc(RANK * m->width, sizeof *m->cross);
    m->pending = mere_alloc_aligned(m->split * m->split, sizeof *m->pending);
    if (!m->basis || !m->cross || !m->pending) {
        return MERE_ENOMEM;
    }
    for (size_t k = 0; k < RANK; k++) {
        memcpy(m->cross + k * m->width, rows + k * count / RANK * m->width,
               m->width * sizeof *rows);
    }
    MERE_TRY(orthonormalise(m));
    project(m, count, rows, coordinates);
    add_cross(m, count, rows, coordinates);
    return orthonormalise(m);
}

// Rounds the remainders to single precision, and estimates the error that the whole sum would have
// if all rows were like these. Its entries are independent, each about a rounding of the root of
// its two diagonal entries, so its norm is about twice that of its largest row.
static double round_remainders(const mere_mixed_gram *m, size_t count, const double *rows) {
    enum { BLOCK = 256 };
    double trace = 0;
    double largest = 0;
#pragma omp parallel for num_threads(mere_workers_for((double)count * (double)m->split)) reduction(+ : trace) reduction(max : largest)
    for (size_t first = 0; first < m->split; first += BLOCK) {
        const size_t length = mere_min(BLOCK, m->split - first);
        double squares[BLOCK] = {0};
        for (size_t r = 0; r < count; r++) {
            const double *from = rows + r * m->width + first;
            float *to = m->remainders + r * m->split + first;
            for (size_t i = 0; i < length; i++) {
                to[i] = (float)from[i];
                squares[i] += from[i] * from[i];
            }
        }
        for (size_t i = 0; i < length; i++) {
            trace += squares[i];
            largest = fmax(largest, squares[i]);
        }
    }
    const double total = (double)m->total_rows;
    const double of_a_row = (FLT_EPSILON * sqrt(trace * largest) + FLT_MIN) / (double)count;
    return largest * MOST_PENDING < FLT_MAX ? of_a_row * sqrt(total * fmin(total, MOST_PENDING))
                                            : INFINITY;
}

static void flush(mere_mixed_gram *m) {
    const size_t n = m->split;
    if (m->pending_rows == 0) {
        return;
    }
#pragma omp parallel for num_threads(mere_workers_for((double)n *(double)n)) schedule(static, 16)
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i; j < n; j++) {
            m->gram[i * m->width + j] += m->pending[i * n + j];
        }
    }
    m->pending_rows = 0;
}

static void add_in_single(mere_mixed_gram *m, size_t count, const double *rows) {
    const int n = (int)m->split;
    const int width = (int)m->width;
    cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, n, (int)count, 1, m->remainders, n,
                m->pending_rows > 0 ? 1 : 0, m->pending, n);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, width - n, (int)m->leading, (int)count, 1,
                rows + n, width, rows, width, 1, m->gram + n, width);
    m->single_rows += count;
    m->pending_rows += count;
    if (m->pending_rows + count > MOST_PENDING) {
        flush(m);
    }
}

// The sum of z z' is that of e e' plus Q'C + C'Q, where C = cross - (cross Q') Q / 2.
static void add_leading_parts(const mere_mixed_gram *m) {
    const int n = (int)m->split;
    const int width = (int)m->width;
    double inner[RANK * RANK];
    project(m, RANK, m->cross, inner);
    add_combinations(m, RANK, -0.5, inner, m->cross);
    cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, n, RANK, 1, m->basis, n, m->cross, width,
                 1, m->gram, width);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, width - n, n, RANK, 1, m->cross + n, width,
                m->basis, n, 1, m->gram + n, width);
    add_combinations(m, RANK, 0.5, inner, m->cross);
}

static mere_status add_split(mere_mixed_gram *m, size_t count, double *rows, double *coordinates) {
    MERE_TRY(m->basis ? MERE_OK : find_basis(m, count, rows, coordinates));
    if (count > m->room) {
        free(m->remainders);
        m->remainders = mere_alloc_aligned(count * m->split, sizeof *m->remainders);
        if (!m->remainders) {
            return MERE_ENOMEM;
        }
        m->room = count;
    }
    project(m, count, rows, coordinates);
    add_cross(m, count, rows, coordinates);
    add_combinations(m, count, -1, coordinates, rows);
    if (round_remainders(m, count, rows) <= m->allowed) {
        m->refusals = 0;
        add_in_single(m, count, rows);
        return MERE_OK;
    }
    // `cross` is the basis after a step of subspace iteration on all its rows, so it fits better
    m->refusals++;
    mere_gram_add(m->leading, m->width, count, rows, m->gram);
    add_leading_parts(m);
    return orthonormalise(m);
}

mere_status mere_mixed_gram_add(mere_mixed_gram *mixed, size_t count, double *rows) {
    if (mixed->refusals >= MOST_REFUSALS || count < 2 * (size_t)RANK || mixed->split < RANK) {
        mere_gram_add(mixed->leading, mixed->width, count, rows, mixed->gram);
        return MERE_OK;
    }
    double *coordinates = mere_alloc_aligned(count * RANK, sizeof *coordinates);
    const mere_status status =
        coordinates ? add_split(mixed, count, rows, coordinates) : MERE_ENOMEM;
    free(coordinates);
    return status;
}

void mere_mixed_gram_finish(mere_mixed_gram *mixed) {
    if (mixed->basis) {
        flush(mixed);
        add_leading_parts(mixed);
    }
}

void mere_mixed_gram_release(mere_mixed_gram *mixed) {
    free(mixed->basis);
    free(mixed->cross);
    free(mixed->pending);
    free(mixed->remainders);
    *mixed = (mere_mixed_gram){mixed->split, mixed->leading,    mixed->width,
                               mixed->gram,  mixed->total_rows, .allowed = mixed->allowed};
}
