#include "linalg/greedy.h"
#include "support/check.h"

// Column 0 is the target's largest part, 1 is a copy of it, 2 is of no use and 3 is the rest.
enum { WIDTH = 4 };
static const double gram[WIDTH * WIDTH] = {1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 9, 0, 0, 0, 0, 1e-4};
static const double cross[WIDTH] = {2, 2, 0.03, 0.01};

static void assert_picks(size_t granted, double floor, size_t first, size_t second) {
    size_t picked[2];
    assert_ok(
        mere_select_columns(&(mere_selection){WIDTH, 1, gram, cross, granted, floor}, 2, picked));
    assert_int_equal(picked[0] + granted, first);
    assert_int_equal(picked[1] + granted, second);
}

static void a_copy_adds_nothing(void **unused) {
    (void)unused;
    assert_picks(0, 1e-9, 0, 3);
    assert_picks(1, 1e-9, 3, 2);
}

static void a_floor_discounts_faint_columns(void **unused) {
    (void)unused;
    assert_picks(2, 2, 2, 3);
    assert_picks(2, 1e-9, 3, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_adds_nothing),
        cmocka_unit_test(a_floor_discounts_faint_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
