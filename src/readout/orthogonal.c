#include "readout/orthogonal.h"

#include "base/memory.h"
#include "linalg/bidiagonal.h"
#include "readout/factor.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Copies the columns of the features and then the regression's targets, which have the rows'
// lengths and angles. The factor's first row is their part along the constant, so they are centred
// without it. A constant feature becomes zeros, and so gets no weight.
static double *copy_problem(const mere_regression *regression, const mere_gram_sums *sums) {
    const size_t n = sums->features;
    double *problem = mere_alloc((n + 1) * (n + regression->count), sizeof *problem);
    for (size_t j = 0; problem && j < n + regression->count; j++) {
        const size_t entry = j < n ? j : n + 1 + regression->outputs[j - n];
        const size_t top = regression->intercept;
        if (j >= n || mere_spread(sums, j, regression->intercept) > 0) {
            memcpy(problem + j * (n + 1) + top, mere_factor_column(sums, entry) + top,
                   (n + 1 - top) * sizeof *problem);
        }
    }
    return problem;
}

// The factor of [root(penalty) I; problem].
static void damp(const mere_triangle *damped, const double *problem, double penalty) {
    const size_t n = damped->order;
    for (size_t i = 0; i < n; i++) {
        damped->values[i * (n + 1)] = sqrt(penalty);
    }
    for (size_t first = 0; first <= n; first += MERE_TRIANGLE_BLOCK) {
        const size_t count = mere_min(MERE_TRIANGLE_BLOCK, n + 1 - first);
        for (size_t j = 0; j < damped->width; j++) {
            memcpy(damped->work + j * count, problem + j * (n + 1) + first, count * sizeof(double));
        }
        mere_triangle_absorb(damped, count, first - (first > 0));
    }
}

mere_status mere_orthogonal_solve(const mere_regression *regression, const mere_gram_sums *sums,
                                  double penalty, double *weights) {
    const size_t n = sums->features;
    const size_t width = n + regression->count;
    double trace = 0;
    MERE_TRY(mere_checked_trace(sums, regression, &trace));
    double *problem = copy_problem(regression, sums);
    double *memory = mere_alloc(n * width + mere_triangle_work(width), sizeof *memory);
    const bool made = problem && memory;
    if (made) {
        // a penalty of 0 must still damp the directions that are nothing but rounding
        const double least = fmax(1e-26 * trace, DBL_MIN);
        const mere_triangle damped = {n, width, memory, memory + n * width};
        damp(&damped, problem, penalty > 0 ? penalty : least);
        mere_triangle_solve(&damped);
        memcpy(weights, memory + n * n, regression->count * n * sizeof *weights);
    }
    free(memory);
    free(problem);
    return made ? MERE_OK : MERE_ENOMEM;
}

// Puts the bias before some weights, as the factor has the constant before the features.
static void find_bias(const mere_gram_sums *fitted, size_t output, bool intercept, double *affine) {
    double sum = mere_gram_sums_sum(fitted, fitted->features + 1 + output);
    for (size_t i = 0; i < fitted->features; i++) {
        sum -= affine[1 + i] * mere_gram_sums_sum(fitted, i);
    }
    affine[0] = intercept ? sum / mere_gram_sums_rows(fitted) : 0;
}

// `predicted` is in the coordinates of the test rows' factor.
static double squared_error(const mere_gram_sums *test, size_t output, const double *predicted) {
    const double *target = mere_factor_column(test, test->features + 1 + output);
    double sum = test->squares[output];
    for (size_t i = 0; i <= test->features; i++) {
        sum += (predicted[i] - target[i]) * (predicted[i] - target[i]);
    }
    return sum;
}

mere_status mere_orthogonal_path(const mere_regression *regression, const mere_gram_sums *fitted,
                                 const mere_gram_sums *test, size_t count, const double *penalties,
                                 double *errors, double *eigenvalues) {
    const size_t n = fitted->features;
    const size_t sides = regression->count;
    const size_t at_once = mere_min(mere_divide_up(256, sides), count);
    const mere_triangle tested = mere_factor_triangle(test);
    MERE_TRY(mere_checked_trace(fitted, regression, &(double){0}));
    mere_bidiagonal reduced = {n + 1, n, sides, copy_problem(regression, fitted), NULL};
    double *affine = mere_alloc(at_once * sides * (n + 1), sizeof *affine);
    mere_status status = reduced.matrix && affine ? mere_bidiagonal_init(&reduced) : MERE_ENOMEM;
    for (size_t first = 0; status == MERE_OK && first < count; first += at_once) {
        const size_t some = mere_min(at_once, count - first);
        status = mere_bidiagonal_solve(&reduced, some, penalties + first, affine + 1, n + 1);
        for (size_t v = 0; v < some * sides; v++) {
            find_bias(fitted, regression->outputs[v % sides], regression->intercept,
                      affine + v * (n + 1));
        }
        mere_triangle_apply(&tested, some * sides, affine);
        for (size_t v = 0; v < some * sides; v++) {
            errors[v % sides * count + first + v / sides] =
                squared_error(test, regression->outputs[v % sides], affine + v * (n + 1));
        }
    }
    if (status == MERE_OK && eigenvalues) {
        status = mere_bidiagonal_eigenvalues(&reduced, eigenvalues);
    }
    mere_bidiagonal_release(&reduced);
    free(reduced.matrix);
    free(affine);
    return status;
}
