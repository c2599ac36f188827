#include "linalg/mixed_gram.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/lapack.h"
#include "linalg/span.h"
#include "linalg/symmetric.h"

#include <math.h>
#include <string.h>

// After each batch that is refused the basis is renewed. After two in a row it also grows, and
// after four the rows are no longer split.
enum { FIRST_RANK = 32, MOST_RANK = 64, REFUSALS_TO_GROW = 2, MOST_REFUSALS = 4 };

// coordinates = rows Q', a row of `rank` for each
static void project(const mere_mixed_gram *m, size_t count, const double *rows,
                    double *coordinates) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)m->rank, (int)m->split, 1,
                rows, (int)m->width, m->basis, (int)m->split, 0, coordinates, (int)m->rank);
}

// rows += factor coordinates Q
static void add_combinations(const mere_mixed_gram *m, size_t count, double factor,
                             const double *coordinates, double *rows) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, (int)m->split, (int)m->rank,
                factor, coordinates, (int)m->rank, m->basis, (int)m->split, 1, rows, (int)m->width);
}

// cross += coordinates' rows
static void add_cross(const mere_mixed_gram *m, size_t count, const double *rows,
                      const double *coordinates) {
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)m->rank, (int)m->width, (int)count, 1,
                coordinates, (int)m->rank, rows, (int)m->width, 1, m->cross, (int)m->width);
}

// Makes the basis span the rows of `cross`, which it clears.
static mere_status orthonormalise(const mere_mixed_gram *m) {
    const mere_status status =
        mere_span_basis((mere_span){m->rank, m->split, m->width, m->cross, NULL}, m->basis);
    memset(m->cross, 0, m->rank * m->width * sizeof *m->cross);
    return status;
}

// Adds directions to `cross`, from rows all over a batch.
static void grow(mere_mixed_gram *m, size_t rank, size_t count, const double *rows) {
    for (size_t k = m->rank; k < rank; k++) {
        memcpy(m->cross + k * m->width, rows + (k - m->rank) * count / (rank - m->rank) * m->width,
               m->width * sizeof *rows);
    }
    m->rank = rank;
}

// One step of subspace iteration, from some of the rows themselves.
static mere_status find_basis(mere_mixed_gram *m, size_t count, const double *rows,
                              double *coordinates) {
    m->basis = mere_alloc(MOST_RANK * m->split, sizeof *m->basis);
    m->cross = mere_alloc(MOST_RANK * m->width, sizeof *m->cross);
    m->inner = mere_alloc((size_t)MOST_RANK * MOST_RANK, sizeof *m->inner);
    if (!m->basis || !m->cross || !m->inner) {
        return MERE_ENOMEM;
    }
    grow(m, FIRST_RANK, count, rows);
    MERE_TRY(orthonormalise(m));
    project(m, count, rows, coordinates);
    add_cross(m, count, rows, coordinates);
    return orthonormalise(m);
}

// A batch's remainders, cut into blocks.
typedef struct {
    const mere_rounded_kernels *kernels;
    double *rows;
    size_t count;
    size_t down, across;
    int workers;
} batch;

static double *corner_of(const mere_mixed_gram *m, const batch *b, size_t block) {
    return b->rows + block / b->across * MERE_ROUNDED_ROWS * m->width +
           block % b->across * MERE_ROUNDED_COLUMNS;
}

// Chooses the steps, and estimates the error that they would make if all rows were like these. The
// roundings are independent, so their norm is about that of a row plus that of the largest column.
static double measure(const mere_mixed_gram *m, const batch *b) {
#pragma omp parallel for num_threads(b->workers)
    for (size_t k = 0; k < b->down * b->across; k++) {
        mere_rounded *block = &m->blocks[k];
        block->rows = mere_min(MERE_ROUNDED_ROWS, b->count - k / b->across * MERE_ROUNDED_ROWS);
        block->columns =
            mere_min(MERE_ROUNDED_COLUMNS, m->split - k % b->across * MERE_ROUNDED_COLUMNS);
        b->kernels->measure(block, corner_of(m, b, k), m->width);
    }
    double of_a_row = 0;
    double largest = 0;
    for (size_t j = 0; j < m->split; j++) {
        double variance = 0;
        for (size_t k = j / MERE_ROUNDED_COLUMNS; k < b->down * b->across; k += b->across) {
            const double step = m->blocks[k].steps[j % MERE_ROUNDED_COLUMNS];
            variance += step * step / 12 * (double)m->blocks[k].rows / (double)b->count;
        }
        of_a_row += variance;
        largest = fmax(largest, variance);
    }
    return pow(sqrt(of_a_row) + sqrt(largest * (double)m->total_rows), 2);
}

static void add_rounded(const mere_mixed_gram *m, const batch *b) {
#pragma omp parallel num_threads(b->workers)
    {
#pragma omp for
        for (size_t k = 0; k < b->down * b->across; k++) {
            b->kernels->round(&m->blocks[k], corner_of(m, b, k), m->width);
        }
#pragma omp for schedule(dynamic) nowait
        for (size_t pair = 0; pair < b->across * b->across; pair++) {
            const size_t i = pair / b->across;
            const size_t j = pair % b->across;
            for (size_t k = 0; j >= i && k < b->down * b->across; k += b->across) {
                b->kernels->add_products(&m->blocks[k + i], &m->blocks[k + j],
                                         m->gram + (i * m->width + j) * MERE_ROUNDED_COLUMNS,
                                         m->width);
            }
        }
    }
    const int n = (int)m->split;
    const int width = (int)m->width;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, width - n, (int)m->leading, (int)b->count,
                1, b->rows + n, width, b->rows, width, 1, m->gram + n, width);
}

// The sum of z z' is that of e e' plus Q'C + C'Q, where C = cross + inner Q / 2. This leaves the
// sum of a z' in `cross`, and clears `inner`.
static void add_leading_parts(const mere_mixed_gram *m) {
    const int n = (int)m->split;
    const int width = (int)m->width;
    add_combinations(m, m->rank, 0.5, m->inner, m->cross);
    cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, n, (int)m->rank, 1, m->basis, n, m->cross,
                 width, 1, m->gram, width);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, width - n, n, (int)m->rank, 1,
                m->cross + n, width, m->basis, n, 1, m->gram + n, width);
    add_combinations(m, m->rank, 0.5, m->inner, m->cross);
    memset(m->inner, 0, m->rank * m->rank * sizeof *m->inner);
}

static mere_status make_room(mere_mixed_gram *m, size_t blocks) {
    if (blocks > m->room) {
        free(m->blocks);
        m->blocks = mere_alloc_aligned(blocks, sizeof *m->blocks);
        m->room = m->blocks ? blocks : 0;
    }
    return m->blocks ? MERE_OK : MERE_ENOMEM;
}

static mere_status add_split(mere_mixed_gram *m, size_t count, double *rows, double *coordinates) {
    const batch b = {mere_rounded_for(mere_best_target(MERE_F64)),
                     rows,
                     count,
                     mere_divide_up(count, MERE_ROUNDED_ROWS),
                     mere_divide_up(m->split, MERE_ROUNDED_COLUMNS),
                     mere_workers_for((double)count * (double)m->split)};
    MERE_TRY(m->basis ? MERE_OK : find_basis(m, count, rows, coordinates));
    MERE_TRY(make_room(m, b.down * b.across));
    project(m, count, rows, coordinates);
    add_combinations(m, count, -1, coordinates, rows);
    const double error = measure(m, &b);
    if (error <= m->allowed) {
        add_rounded(m, &b);
        m->error += error * (double)count / (double)m->total_rows;
        m->rounded_rows += count;
        m->refusals = 0;
    } else {
        mere_gram_add(m->leading, m->width, count, rows, m->gram);
        m->refusals++;
    }
    add_cross(m, count, rows, coordinates);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)m->rank, (int)m->rank, (int)count, 1,
                coordinates, (int)m->rank, coordinates, (int)m->rank, 1, m->inner, (int)m->rank);
    const bool drifted = m->latest_error > 0 && error > 16 * m->latest_error;
    m->latest_error = error;
    if (m->refusals == 0 && !drifted) {
        return MERE_OK;
    }
    // a step of subspace iteration on all the basis's rows makes it fit better
    add_leading_parts(m);
    if (m->refusals == REFUSALS_TO_GROW) {
        grow(m, MOST_RANK, count, rows);
    }
    return orthonormalise(m);
}

mere_status mere_mixed_gram_add(mere_mixed_gram *mixed, size_t count, double *rows) {
    if (mixed->refusals >= MOST_REFUSALS || count < (size_t)2 * MOST_RANK ||
        mixed->split < MOST_RANK) {
        mere_gram_add(mixed->leading, mixed->width, count, rows, mixed->gram);
        return MERE_OK;
    }
    double *coordinates = mere_alloc_aligned(count * MOST_RANK, sizeof *coordinates);
    const mere_status status =
        coordinates ? add_split(mixed, count, rows, coordinates) : MERE_ENOMEM;
    free(coordinates);
    return status;
}

void mere_mixed_gram_finish(mere_mixed_gram *mixed) {
    if (mixed->basis) {
        add_leading_parts(mixed);
    }
}

void mere_mixed_gram_release(mere_mixed_gram *mixed) {
    free(mixed->basis);
    free(mixed->cross);
    free(mixed->inner);
    free(mixed->blocks);
    *mixed = (mere_mixed_gram){mixed->split, mixed->leading,    mixed->width,
                               mixed->gram,  mixed->total_rows, .allowed = mixed->allowed};
}
