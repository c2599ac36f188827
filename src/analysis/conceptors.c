// The algebra of conceptors. Most of it keeps a matrix's eigenvectors and maps its eigenvalues.
#include "base/memory.h"
#include "linalg/dense.h"
#include "linalg/openblas.h"

#include <float.h>
#include <math.h>
#include <string.h>

// how far a matrix that was rounded to single precision may be from a true conceptor
static const double slack = 1e-5;

static mere_status check_values(size_t count, const double *values, const double *out,
                                double *largest) {
    if (count == 0 || !values || !out) {
        return mere_fail(MERE_EINVAL, "conceptor: a matrix is empty or NULL");
    }
    *largest = 0;
    for (size_t k = 0; k < count; k++) {
        if (!isfinite(values[k])) {
            return mere_fail(MERE_EINVAL, "conceptor: a matrix holds %g", values[k]);
        }
        *largest = fmax(*largest, fabs(values[k]));
    }
    return mere_secure_buffers();
}

static mere_status check_symmetric(size_t n, const double *matrix, const double *out) {
    double largest = 0;
    MERE_TRY(check_values(n * n, matrix, out, &largest));
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            if (fabs(matrix[i * n + j] - matrix[j * n + i]) > slack * largest) {
                return mere_fail(MERE_EINVAL,
                                 "conceptor: the matrix is not symmetric at row %zu, column %zu", i,
                                 j);
            }
        }
    }
    return MERE_OK;
}

static void symmetrise(size_t n, double *matrix) {
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            matrix[i * n + j] = matrix[j * n + i] = (matrix[i * n + j] + matrix[j * n + i]) / 2;
        }
    }
}

// ---- Spectra

typedef struct {
    size_t n;
    double *vectors;  // one in each row; the three arrays are one block that starts here
    double *spare;    // n x n
    double *values;   // upwards
} spectrum;

// The caller frees s->vectors, even after a failure.
static mere_status decompose(spectrum *s, size_t n, const double *matrix, const double *out) {
    *s = (spectrum){.n = n};
    MERE_TRY(check_symmetric(n, matrix, out));
    s->vectors = mere_alloc(2 * n + 1, n * sizeof(double));
    if (!s->vectors) {
        return MERE_ENOMEM;
    }
    s->spare = s->vectors + n * n;
    s->values = s->spare + n * n;
    memcpy(s->vectors, matrix, n * n * sizeof *matrix);
    return mere_symmetric_eigen(n, s->vectors, s->values);
}

static void scale_rows(size_t n, const double *factors, const double *matrix, double *out) {
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            out[i * n + j] = factors[i] * matrix[i * n + j];
        }
    }
}

static void compose(const spectrum *s, double *out) {
    scale_rows(s->n, s->values, s->vectors, s->spare);
    mere_dense_product(MERE_AT_B, s->n, s->n, s->n, s->vectors, s->spare, out);
    symmetrise(s->n, out);
}

// Takes each eigenvalue, and the largest.
typedef double eigenvalue_map(double value, double largest, double setting, size_t n);

static mere_status map_eigenvalues(size_t n, const double *matrix, bool is_conceptor,
                                   eigenvalue_map *map, double setting, double *out) {
    spectrum s;
    mere_status status = decompose(&s, n, matrix, out);
    if (status == MERE_OK && is_conceptor &&
        (s.values[0] < -slack || s.values[n - 1] > 1 + slack)) {
        status = mere_fail(MERE_EINVAL,
                           "a conceptor's eigenvalues lie from 0 to 1, but these go from %g to %g",
                           s.values[0], s.values[n - 1]);
    }
    if (status == MERE_OK) {
        for (size_t k = 0; k < n; k++) {
            s.values[k] = map(s.values[k], s.values[n - 1], setting, n);
        }
        compose(&s, out);
    }
    free(s.vectors);
    return status;
}

static double rounding(size_t n) {
    return (double)(n + 4) * DBL_EPSILON;
}

// ---- One conceptor

mere_status mere_correlation(size_t rows, size_t n, const double *states, double *out) {
    double largest = 0;
    MERE_TRY(check_values(rows * n, states, out, &largest));
    if (!isfinite(largest * largest * (double)rows)) {
        return mere_fail(MERE_ENUMERIC, "conceptor: states of %g are too large to square", largest);
    }
    double *sums = mere_alloc(n, n * sizeof *sums);
    if (!sums) {
        return MERE_ENOMEM;
    }
    mere_dense_product(MERE_AT_B, n, n, rows, states, states, sums);
    for (size_t k = 0; k < n * n; k++) {
        out[k] = sums[k] / (double)rows;
    }
    symmetrise(n, out);
    free(sums);
    return MERE_OK;
}

static double opened(double value, double largest, double aperture, size_t n) {
    return value > rounding(n) * fabs(largest) ? value / (value + 1 / (aperture * aperture)) : 0;
}

mere_status mere_conceptor(size_t n, const double *correlation, double aperture, double *out) {
    if (!(aperture > 0) || isinf(aperture)) {
        return mere_fail(MERE_EINVAL, "an aperture must be finite and above 0, not %g", aperture);
    }
    return map_eigenvalues(n, correlation, false, opened, aperture, out);
}

static double adapted(double value, double largest, double factor, size_t n) {
    if (value <= rounding(n) * fabs(largest)) {
        return 0;
    }
    return value >= 1 - rounding(n) ? 1 : value / (value + (1 - value) / (factor * factor));
}

mere_status mere_conceptor_adapt(size_t n, const double *c, double factor, double *out) {
    if (!(factor >= 0)) {
        return mere_fail(MERE_EINVAL, "an aperture's factor must be 0 or more, not %g", factor);
    }
    return map_eigenvalues(n, c, true, adapted, factor, out);
}

mere_status mere_conceptor_singular_values(size_t n, const double *c, double *values) {
    spectrum s;
    const mere_status status = decompose(&s, n, c, values);
    // the largest size that is left lies at one end or the other
    for (size_t k = 0, low = 0, high = n - 1; status == MERE_OK && k < n; k++) {
        values[k] = fabs(-s.values[low] > s.values[high] ? s.values[low++] : s.values[high--]);
    }
    free(s.vectors);
    return status;
}

mere_status mere_conceptor_quota(size_t n, const double *c, double *quota) {
    MERE_TRY(check_symmetric(n, c, quota));
    double trace = 0;
    for (size_t i = 0; i < n; i++) {
        trace += c[i * n + i];
    }
    *quota = trace / (double)n;
    return MERE_OK;
}

mere_status mere_conceptor_not(size_t n, const double *c, double *out) {
    MERE_TRY(check_symmetric(n, c, out));
    for (size_t k = 0; k < n * n; k++) {
        out[k] = (k % (n + 1) == 0) - c[k];
    }
    return MERE_OK;
}

// ---- Several conceptors

// the eigenvalue of (C^-1 - I / 2)^-1
static double halved(double value, double largest, double tolerance, size_t n) {
    return value > fmax(tolerance, rounding(n)) * fabs(largest) ? value / (1 - value / 2) : 0;
}

static double halved_complement(double value, double largest, double tolerance, size_t n) {
    (void)largest;
    return halved(1 - value, 1, tolerance, n);
}

// P (P + Q)^+ Q, which is (P^-1 + Q^-1)^-1 but inverts neither: a real conceptor's eigenvalues fall
// all the way to rounding, so its inverse has no correct digit. Both are overwritten.
static mere_status parallel_sum(size_t n, double *p, double *q, double *sum, double *out) {
    for (size_t k = 0; k < n * n; k++) {
        sum[k] = p[k] + q[k];
    }
    spectrum s;
    const mere_status status = decompose(&s, n, sum, out);
    if (status == MERE_OK) {
        const double least = rounding(n) * s.values[n - 1];
        for (size_t k = 0; k < n; k++) {
            s.values[k] = s.values[k] > least ? 1 / s.values[k] : 0;
        }
        mere_dense_product(MERE_A_B, n, n, n, s.vectors, p, sum);
        mere_dense_product(MERE_A_B, n, n, n, s.vectors, q, p);
        scale_rows(n, s.values, p, q);
        mere_dense_product(MERE_AT_B, n, n, n, sum, q, out);
        symmetrise(n, out);
    }
    free(s.vectors);
    return status;
}

static mere_status conjoin(size_t n, const double *c, const double *b, eigenvalue_map *map,
                           double tolerance, double *out) {
    if (!(tolerance >= 0 && tolerance < 1)) {
        return mere_fail(MERE_EINVAL, "the tolerance must be from 0 to below 1, not %g", tolerance);
    }
    MERE_TRY(check_symmetric(n, c, out));
    double *room = mere_alloc(3 * n, n * sizeof *room);
    mere_status status = room ? map_eigenvalues(n, c, true, map, tolerance, room) : MERE_ENOMEM;
    status = status == MERE_OK ? map_eigenvalues(n, b, true, map, tolerance, room + n * n) : status;
    if (status == MERE_OK) {
        status = parallel_sum(n, room, room + n * n, room + 2 * n * n, out);
    }
    free(room);
    return status;
}

mere_status mere_conceptor_and(size_t n, const double *c, const double *b, double tolerance,
                               double *out) {
    return conjoin(n, c, b, halved, tolerance, out);
}

mere_status mere_conceptor_or(size_t n, const double *c, const double *b, double tolerance,
                              double *out) {
    MERE_TRY(conjoin(n, c, b, halved_complement, tolerance, out));
    return mere_conceptor_not(n, out, out);
}

mere_status mere_conceptor_morph(size_t n, size_t count, const double *conceptors,
                                 const double *weights, double *out) {
    double largest = 0;
    MERE_TRY(check_values(count, weights, out, &largest));
    MERE_TRY(check_values(count * n * n, conceptors, out, &largest));
    for (size_t k = 0; k < n * n; k++) {
        double sum = 0;
        for (size_t c = 0; c < count; c++) {
            sum += weights[c] * conceptors[c * n * n + k];
        }
        out[k] = sum;
    }
    return MERE_OK;
}
