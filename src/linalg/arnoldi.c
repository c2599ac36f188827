// The spectral radius of a large matrix, by Arnoldi's iteration on a high power of it.
//
// A random matrix's eigenvalues crowd the edge of a disc, and the power spreads their moduli apart.
// The basis is never thinned by implicit restarts, which can purge the largest eigenvalue unseen.
// So it is enough that the largest has settled and has no near equal, which halves the products.
#include "linalg/radius_methods.h"

#include "base/contention.h"
#include "base/memory.h"
#include "base/random.h"
#include "kernels/affine.h"
#include "linalg/lapack.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { WARMING_STEPS = 64, MOST_STEPS = 96, MOST_ATTEMPTS = 3 };
enum { LEAST_REPORTED = 50000 };  // multiply-adds in a product; with fewer, all is over in a moment

// of the residual, for each factor of the power; the radius is then right to about ten digits
static const double tolerance = 2e-9;

// (factor x matrix) to the power of an even exponent
typedef struct {
    mere_affine *matrix;
    double factor;
    int exponent;
    const mere_radius_job *job;
    double *spare;
    double fraction;
    mere_status status;  // once it is cancelled, products are 0, which ends every iteration
} power;

// One instruction set serves every processor, so that a seed gives the same weights on all. A
// sparse product is bound by its loads, and loses little by that.
static const mere_target target = {MERE_BASELINE, MERE_F64};

static void multiply_window(const power *op, const double *x, double *y, size_t first) {
    const size_t end = mere_min(first + MERE_WINDOW, op->matrix->rows);
    mere_affine_for(target)->apply(op->matrix, &(const void *){x}, y, 1, first, end);
    for (size_t i = first; i < end; i++) {
        y[i] *= op->factor;
    }
}

// Each row is summed by one thread, so their number changes nothing.
static void multiply(power *op, const double *x, double *y) {
    const double work = (double)op->matrix->multiply_adds;
    if (op->status == MERE_OK && work >= LEAST_REPORTED) {
        op->status = mere_report(op->job->progress, "finding the spectral radius", op->fraction);
    }
    if (op->status != MERE_OK) {
        memset(y, 0, op->matrix->rows * sizeof *y);
        return;
    }
    const int workers = mere_contention_workers(work, op->job->workers);
    if (workers == 1 || mere_contention_begin() == 0) {
        for (size_t first = 0; first < op->matrix->rows; first += MERE_WINDOW) {
            multiply_window(op, x, y, first);
        }
        return;
    }
#pragma omp parallel for num_threads(workers) schedule(static)
    for (size_t first = 0; first < op->matrix->rows; first += MERE_WINDOW) {
        multiply_window(op, x, y, first);
    }
    mere_contention_end(work);
}

static void apply(power *op, const double *x, double *y) {
    for (int done = 0; done < op->exponent; done += 2) {
        multiply(op, done ? y : x, op->spare);
        multiply(op, op->spare, y);
    }
}

// Runs the power method from a fixed random x, which leaves x a good start and `factor` near one
// over the radius. Returns the radius where that is already plain, and otherwise NaN.
static double warm_up(power *op, double *x) {
    const int n = (int)op->matrix->rows;
    mere_random random = mere_random_from(0);
    for (int i = 0; i < n; i++) {
        x[i] = mere_random_between(&random, -1, 1);
    }
    cblas_dscal(n, 1 / cblas_dnrm2(n, x, 1), x, 1);
    double first = 0;
    double late_logs = 0;
    bool steady = true;
    for (int step = 0; step < WARMING_STEPS; step++) {
        multiply(op, x, op->spare);
        const double growth = sqrt(cblas_ddot(n, op->spare, 1, op->spare, 1));
        const double alignment = cblas_ddot(n, op->spare, 1, x, 1);
        first = step ? first : growth;
        steady = steady && fabs(growth - first) <= 1e-13 * first;
        late_logs += 2 * step >= WARMING_STEPS ? log(growth) : 0;
        double residual = 0;
        for (int i = 0; i < n; i++) {
            const double off = op->spare[i] - alignment * x[i];
            residual += off * off;
            x[i] = op->spare[i] / growth;
        }
        // a lone real eigenvalue dominates, or the matrix is a multiple of an orthogonal one
        if (sqrt(residual) <= 1e-13 * growth || (steady && step == 8)) {
            return growth;
        }
    }
    op->factor = exp(-2 * late_logs / WARMING_STEPS);
    return NAN;
}

// The power as it acts within the basis: a Hessenberg matrix of `size` columns and one more row.
typedef struct {
    int size;
    double columns[MOST_STEPS][MOST_STEPS + 1];
    double copy[MOST_STEPS][MOST_STEPS + 1];         // for LAPACK to overwrite
    double real[MOST_STEPS], imaginary[MOST_STEPS];  // of its eigenvalues
} projection;

// Adds a column, and the next vector of the basis. Returns the share of the product that was new.
static double extend(projection *h, power *op, double *basis) {
    const int n = (int)op->matrix->rows;
    double *column = h->columns[h->size++];
    memset(column, 0, sizeof h->columns[0]);
    double *next = basis + (size_t)h->size * (size_t)n;
    apply(op, next - n, next);
    // a second pass removes what rounding left of the first
    for (int pass = 0; pass < 2; pass++) {
        double along[MOST_STEPS];
        cblas_dgemv(CblasColMajor, CblasTrans, n, h->size, 1, basis, n, next, 1, 0, along, 1);
        cblas_dgemv(CblasColMajor, CblasNoTrans, n, h->size, -1, basis, n, along, 1, 1, next, 1);
        cblas_daxpy(h->size, 1, along, 1, column, 1);
    }
    column[h->size] = sqrt(cblas_ddot(n, next, 1, next, 1));
    cblas_dscal(n, 1 / column[h->size], next, 1);
    return column[h->size] / cblas_dnrm2(h->size + 1, column, 1);
}

static double complex largest_eigenvalue(projection *h) {
    double work[MOST_STEPS];
    memcpy(h->copy, h->columns, (size_t)h->size * sizeof h->columns[0]);
    if (LAPACKE_dhseqr_work(LAPACK_COL_MAJOR, 'E', 'N', h->size, 1, h->size, h->copy[0],
                            MOST_STEPS + 1, h->real, h->imaginary, NULL, 1, work,
                            MOST_STEPS) != 0) {
        return NAN;
    }
    double complex largest = 0;
    for (int i = 0; i < h->size; i++) {
        const double complex value = h->real[i] + h->imaginary[i] * I;
        largest = cabs(value) > cabs(largest) ? value : largest;
    }
    return largest;
}

// How far the eigenvalue's vector is from being one of the power's own, relative to the eigenvalue.
// With its last entry at 1, each row of the projection gives the entry before.
static double residual_of(const projection *h, double complex value) {
    double complex vector[MOST_STEPS];
    vector[h->size - 1] = 1;
    for (int i = h->size - 1; i > 0; i--) {
        double complex rest = value * vector[i];
        for (int j = i; j < h->size; j++) {
            rest -= h->columns[j][i] * vector[j];
        }
        vector[i - 1] = rest / h->columns[i - 1][i];
    }
    return h->columns[h->size - 1][h->size] / (cabs(value) * cblas_dznrm2(h->size, vector, 1));
}

// Whether another eigenvalue could yet end above this size. Where all have much the same modulus,
// those that lie apart settle first, and the rest approach from inside.
static bool has_near_equal(const projection *h, double size) {
    for (int i = 0; i < h->size; i++) {
        const double complex value = h->real[i] + h->imaginary[i] * I;
        if (h->imaginary[i] >= 0 && 2 * cabs(value) > size &&
            cabs(value) * (1 + residual_of(h, value)) > size) {
            return true;
        }
    }
    return false;
}

// Raises *radius to the modulus of each eigenvalue that settles, and says whether one was left
// without a near equal before the basis was full. The first vector is given.
static bool iterate(power *op, projection *h, double *basis, double *radius) {
    const double wanted = tolerance * op->exponent;
    // a basis that nearly fills the space settles all that it holds, whatever it has missed
    const int most_steps = (int)mere_min(MOST_STEPS, op->matrix->rows / 2);
    h->size = 0;
    for (int due = 8; h->size < most_steps;) {
        op->fraction = fmax(op->fraction, (double)h->size / most_steps);
        const double novelty = extend(h, op, basis);
        if (!isfinite(novelty) || !isfinite(h->columns[h->size - 1][h->size])) {
            break;
        }
        if (h->size < due && novelty > wanted) {
            continue;
        }
        const double complex largest = largest_eigenvalue(h);
        const double residual = residual_of(h, largest);
        if (residual <= wanted) {
            *radius = fmax(*radius, pow(cabs(largest), 1.0 / op->exponent) / op->factor);
            if (!has_near_equal(h, cabs(largest) * (1 + 100 * wanted))) {
                return true;
            }
        }
        // a look costs as much as many small products, and a step gains less than a digit
        due =
            (int)fmin(h->size + (residual > wanted ? 1 + log10(residual / wanted) : 4), most_steps);
    }
    return false;
}

// The gaps between a random matrix's largest moduli shrink as the root of its size, so the first
// exponent settles one in 20 to 50 steps. A more crowded spectrum takes a higher one.
static double raise_until_settled(power *op, projection *h, double *basis) {
    const int most_exponent = 2048;
    op->exponent = 2 * (int)fmin(4 + 0.28 * sqrt((double)op->matrix->rows), most_exponent / 2.0);
    double radius = NAN;
    bool sure = false;
    for (int k = 0; k < MOST_ATTEMPTS && !sure && op->exponent <= most_exponent; k++) {
        sure = iterate(op, h, basis, &radius);
        op->exponent *= 4;
    }
    return radius;
}

mere_status mere_radius_by_arnoldi(const mere_matrix *block, const mere_radius_job *job,
                                   double *radius) {
    const size_t n = block->rows;
    const mere_array entries = mere_matrix_view(block);
    double *vectors = mere_alloc_aligned(n, (2 + MOST_STEPS) * sizeof *vectors);
    projection *h = vectors ? mere_alloc_aligned(1, sizeof *h) : NULL;
    power op = {.factor = 1, .job = job, .spare = vectors};
    const mere_status status =
        h ? mere_affine_new(target, &entries, 1, NULL, &op.matrix) : MERE_ENOMEM;
    *radius = status == MERE_OK ? warm_up(&op, vectors + n) : NAN;
    if (status == MERE_OK && isnan(*radius) && isfinite(op.factor)) {
        *radius = raise_until_settled(&op, h, vectors + n);
    }
    mere_affine_free(op.matrix);
    free(h);
    free(vectors);
    return status == MERE_OK ? op.status : status;
}
