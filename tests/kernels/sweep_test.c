#include "kernels/sweep.h"
#include "support/kernels.h"

enum { WIDEST = 35 };

static void check_sweep(kernel_build build, size_t rows, size_t width, bool update) {
    const void *matrix = some_reals(build, rows * width, 1);
    const void *seen = some_reals(build, rows, 2);
    const mere_sweep sweep = {.rows = rows,
                              .width = width,
                              .matrix = some_reals(build, rows * width, 1),
                              .seen = some_reals(build, rows, 2),
                              .earlier_gains = update ? some_reals(build, width, 3) : NULL,
                              .scale = 0.75,
                              .features = some_reals(build, width, 4),
                              .gains = some_reals(build, width, 5)};
    const double got_squares = mere_sweep_for(build.target)->run(&sweep);
    double gains[WIDEST] = {0};
    double squares = 0;
    for (size_t r = 0; r < rows; r++) {
        double row[WIDEST];
        double dot = 0;
        for (size_t i = 0; i < width; i++) {
            row[i] = real_at(build, matrix, r * width + i);
            if (update) {
                row[i] -= real_at(build, seen, r) * real_at(build, sweep.earlier_gains, i);
                row[i] *= sweep.scale;
            }
            assert_rounded(build, real_at(build, sweep.matrix, r * width + i), row[i]);
            dot += row[i] * real_at(build, sweep.features, i);
            squares += row[i] * row[i];
        }
        assert_rounded(build, real_at(build, sweep.seen, r), dot);
        for (size_t i = 0; i < width; i++) {
            gains[i] += dot * row[i];
        }
    }
    for (size_t i = 0; i < width; i++) {
        assert_rounded(build, real_at(build, sweep.gains, i), gains[i]);
    }
    assert_rounded(build, got_squares, squares);
}

static void updates_and_multiplies_in_one_pass(kernel_build build) {
    for (size_t width = 1; width <= WIDEST; width++) {
        check_sweep(build, 1 + width % 10, width, false);
        check_sweep(build, 1 + width % 10, width, true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {one_lane_kernel_test(updates_and_multiplies_in_one_pass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
