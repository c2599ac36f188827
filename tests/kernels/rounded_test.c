#include "kernels/rounded.h"
#include "support/kernels.h"

#include <math.h>

enum { STRIDE = 2 * MERE_ROUNDED_COLUMNS + 1, SIZE = MERE_ROUNDED_ROWS * STRIDE };

// Beside noise of many scales: the longest sums, of either sign; a lone peak; zeros; and underflow.
static double *awkward_columns(void) {
    double *values = noise(SIZE, 1);
    for (size_t k = 0; k < SIZE; k++) {
        const double special[] = {3, -3, k < STRIDE ? 5 : 0, 0, 1e-200};
        const size_t column = k % STRIDE;
        values[k] = column < 5 ? special[column] : ldexp(values[k], (int)(column % 40) - 20);
    }
    return values;
}

static void round_and_check(const mere_rounded_kernels *kernels, mere_rounded *block,
                            double *values, const double *exact) {
    kernels->measure(block, values, STRIDE);
    kernels->round(block, values, STRIDE);
    for (size_t j = 0; j < block->columns; j++) {
        double squares = 0;
        for (size_t at = j; at < block->rows * STRIDE; at += STRIDE) {
            assert_that(fabs(values[at] - exact[at]) <= 0.500001 * block->steps[j]);
            squares += exact[at] * exact[at];
        }
        assert_that(block->steps[j] <= sqrt(squares) / 32000 + 1e-150);
    }
}

static void check_products(kernel_build build, size_t rows, size_t left, size_t right) {
    static mere_rounded blocks[2];
    const mere_rounded_kernels *kernels = mere_rounded_for(build.target);
    double *exact = awkward_columns();
    double *values = awkward_columns();
    double *sums = zeros(left * STRIDE);
    for (size_t k = 0; k < 2; k++) {
        blocks[k].rows = rows;
        blocks[k].columns = k ? right : left;
        round_and_check(kernels, &blocks[k], values + k * left, exact + k * left);
        kernels->add_products(blocks, &blocks[k], sums + k * left, STRIDE);
    }
    for (size_t k = 0; k < left * STRIDE; k++) {
        const size_t i = k / STRIDE;
        const size_t j = k % STRIDE;
        double wanted = 0;
        double size = 0;
        for (size_t r = 0; j >= i && j < left + right && r < rows; r++) {
            wanted += values[r * STRIDE + i] * values[r * STRIDE + j];
            size += fabs(values[r * STRIDE + i] * values[r * STRIDE + j]);
        }
        assert_that(fabs(sums[k] - wanted) <= 1e-13 * size);
    }
    free(exact);
    free(values);
    free(sums);
}

static void sums_are_exactly_those_of_the_rounded_values(kernel_build build) {
    check_products(build, MERE_ROUNDED_ROWS, 35, MERE_ROUNDED_COLUMNS);
    check_products(build, 7, MERE_ROUNDED_COLUMNS, 33);
    for (size_t size = 1; size < 7; size++) {
        check_products(build, size, size, 3 * size);
    }
}

static void values_that_cannot_be_squared_get_no_step(kernel_build build) {
    static mere_rounded block = {.rows = 2, .columns = 3};
    mere_rounded_for(build.target)->measure(&block, (double[]){1e200, NAN, 1, 1, 1, 1}, 3);
    assert_that(isinf(block.steps[0]) && isinf(block.steps[1]) && isfinite(block.steps[2]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        one_lane_kernel_test(sums_are_exactly_those_of_the_rounded_values),
        one_lane_kernel_test(values_that_cannot_be_squared_get_no_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
