#include "linalg/reduced.h"
#include "support/check.h"

#include <math.h>
#include <string.h>

// A = H D H, for a reflection H = I - 2 v v' and the eigenvalues D = 1 to n.
static double *with_known_eigenvalues(size_t n) {
    double *v = noise(n, n);
    double squares = 0;
    double weighted = 0;
    for (size_t i = 0; i < n; i++) {
        squares += v[i] * v[i];
        weighted += (double)(i + 1) * v[i] * v[i];
    }
    double *matrix = zeros(n * n);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i; j < n; j++) {
            const double pull = 4 * weighted / squares - 2 * (double)(i + j + 2);
            matrix[i * n + j] = (i == j ? (double)(i + 1) : 0) + pull * v[i] * v[j] / squares;
        }
    }
    free(v);
    return matrix;
}

static void assert_solves(const mere_reduced *reduced, const double *matrix, double penalty,
                          size_t count) {
    const size_t n = reduced->n;
    double *wanted = noise(count * n, 1);
    double *x = memcpy(zeros(count * n), wanted, count * n * sizeof *x);
    assert_ok(mere_reduced_rotate(reduced, false, count, x));
    assert_ok(mere_reduced_solve(reduced, penalty, count, x));
    assert_ok(mere_reduced_rotate(reduced, true, count, x));
    for (size_t k = 0; k < count * n; k++) {
        const size_t i = k % n;
        double sum = penalty * x[k];
        for (size_t j = 0; j < n; j++) {
            sum += matrix[i < j ? i * n + j : j * n + i] * x[k - i + j];
        }
        assert_close(sum, wanted[k], 1e-10);
    }
    free(wanted);
    free(x);
}

static void keeps_solutions_and_eigenvalues_with_any_band(void **unused) {
    (void)unused;
    const size_t sizes[] = {1, 2, 45, 704, 711};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        const size_t n = sizes[k];
        double *matrix = with_known_eigenvalues(n);
        double *copy = memcpy(zeros(n * n), matrix, n * n * sizeof *copy);
        double *values = zeros(n);
        mere_reduced reduced;
        assert_ok(mere_reduced_init(&reduced, n, copy));
        assert_that((reduced.reach > 1) == (n > 700));
        assert_solves(&reduced, matrix, 0.5, 1);
        assert_solves(&reduced, matrix, 0.5, 67);  // which threads share
        assert_refused(mere_reduced_solve(&reduced, -1.5, 1, values), MERE_ENUMERIC, "solution");
        assert_ok(mere_reduced_eigenvalues(&reduced, values));
        for (size_t i = 0; i < n; i++) {
            assert_close(values[i], (double)(i + 1), 1e-10);
        }
        mere_reduced_release(&reduced);
        free(matrix);
        free(copy);
        free(values);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_solutions_and_eigenvalues_with_any_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
