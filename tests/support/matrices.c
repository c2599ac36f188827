#include "support/matrices.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

double plain_radius(size_t n, const double *dense) {
    double *real = zeros(n * (n + 2));
    double *imaginary = real + n;
    double *copy = memcpy(imaginary + n, dense, n * n * sizeof *dense);
    assert_that(LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', (int)n, copy, (int)n, real, imaginary,
                              NULL, 1, NULL, 1) == 0);
    double radius = 0;
    for (size_t i = 0; i < n; i++) {
        radius = fmax(radius, hypot(real[i], imaginary[i]));
    }
    free(real);
    return radius;
}

double *filled(mere_spec *weights, size_t rows, size_t cols, uint64_t seed) {
    double *values = zeros(rows * cols);
    assert_ok(mere_weights_fill(weights, rows, cols, seed, values));
    mere_spec_free(weights);
    return values;
}
