#include "kernels/lms.h"
#include "support/kernels.h"

enum { ROWS = 3, OUTPUTS = 2, WIDEST = 70 };

static void check_rule(kernel_build build, size_t width, bool normalised) {
    const mere_lms_rule rule = {width, OUTPUTS, some_reals(build, OUTPUTS * width, 1), 0.0625,
                                normalised};
    const void *before = some_reals(build, OUTPUTS * width, 1);
    const void *rows = some_reals(build, ROWS * width, 2);
    const void *targets = some_reals(build, (size_t)ROWS * OUTPUTS, 3);
    void *errors = some_reals(build, (size_t)ROWS * OUTPUTS, 3);
    mere_lms_for(build.target)->learn(&rule, ROWS, rows, errors);
    for (size_t m = 0; m < OUTPUTS; m++) {
        double weights[WIDEST];
        for (size_t i = 0; i < width; i++) {
            weights[i] = real_at(build, before, m * width + i);
        }
        for (size_t r = 0; r < ROWS; r++) {
            double error = real_at(build, targets, r * OUTPUTS + m);
            double energy = 0;
            for (size_t i = 0; i < width; i++) {
                const double x = real_at(build, rows, r * width + i);
                error -= weights[i] * x;
                energy += x * x;
            }
            assert_rounded(build, real_at(build, errors, r * OUTPUTS + m), error);
            for (size_t i = 0; i < width; i++) {
                weights[i] += rule.rate / (normalised ? energy : 1) * error *
                              real_at(build, rows, r * width + i);
            }
        }
        for (size_t i = 0; i < width; i++) {
            assert_rounded(build, real_at(build, rule.weights, m * width + i), weights[i]);
        }
    }
}

static void follows_the_delta_rule(kernel_build build) {
    for (size_t width = 1; width <= WIDEST; width++) {
        check_rule(build, width, width % 3 == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {one_lane_kernel_test(follows_the_delta_rule)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
