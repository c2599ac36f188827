// How validation's folds are summed up and compared.
#include "evaluate/significance.h"

#include "support/check.h"

#include <math.h>

static void equal_folds_have_their_sum_as_typical_error(void **unused) {
    (void)unused;
    assert_close(mere_typical_error((double[]){0.2, 0.2, 0.2}), 0.6, 1e-14);
    assert_that(mere_typical_error((double[]){1, 1, 20}) < 10);
    assert_that(mere_typical_error((double[]){0, 1, 1}) < mere_typical_error((double[]){0, 1, 2}));
}

static void a_gain_is_consistent_if_it_is_twice_its_scatter(void **unused) {
    (void)unused;
    const double start[] = {1, 2, 4};
    // gains of g - 0.1, g and g + 0.1 have a deviation of 0.1
    for (int above = 0; above < 2; above++) {
        const double gain = above ? 0.21 : 0.19;
        const double next[] = {exp(0.1 - gain), 2 * exp(-gain), 4 * exp(-0.1 - gain)};
        assert_int_equal(mere_gain_is_consistent(next, start), above);
    }
    assert_false(mere_gain_is_consistent((double[]){2, 4, 8}, start));
    assert_false(mere_gain_is_consistent((double[]){1e-6, 1.8, 3.6}, start));
    assert_true(mere_gain_is_consistent((double[]){1e-6, 0.5, 1}, start));
}

static void a_fold_without_errors_has_no_say(void **unused) {
    (void)unused;
    assert_true(mere_gain_is_consistent((double[]){0, 0.5, 0.5}, (double[]){0, 1, 1}));
    assert_false(mere_gain_is_consistent((double[]){0, 0, 0}, (double[]){0, 0, 0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_folds_have_their_sum_as_typical_error),
        cmocka_unit_test(a_gain_is_consistent_if_it_is_twice_its_scatter),
        cmocka_unit_test(a_fold_without_errors_has_no_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
