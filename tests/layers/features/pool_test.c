#include "support/check.h"

#include <math.h>

enum { ROWS = 17, WIDTH = 11, SEGMENTS = 3, STEPS = 4 };

static double plain_pool(const double *in, bool maximum, size_t segment, size_t row) {
    const size_t present = row / STEPS < SEGMENTS ? row / STEPS : SEGMENTS - 1;
    const size_t first = (segment < present ? segment : present) * STEPS;
    const size_t end = segment < present ? first + STEPS : row + 1;
    double sum = 0;
    double most = -INFINITY;
    for (size_t t = first; t < end; t++) {
        sum += in[t * WIDTH];
        most = fmax(most, in[t * WIDTH]);
    }
    return maximum ? most : sum / (double)(end - first);
}

static void pools_each_segment_apart(void **unused) {
    (void)unused;
    double *in = noise((size_t)ROWS * WIDTH, 1);
    for (mere_statistic statistic = MERE_MEAN; statistic <= MERE_MAX; statistic++) {
        double *out = NULL;
        size_t width = 0;
        assert_ok(mere_apply(mere_pool(statistic, .segments = SEGMENTS, .steps = STEPS), ROWS,
                             WIDTH, in, &out, &width));
        assert_int_equal(width, SEGMENTS * WIDTH);
        for (size_t k = 0; k < ROWS * width; k++) {
            const double wanted =
                plain_pool(in + k % WIDTH, statistic == MERE_MAX, k % width / WIDTH, k / width);
            assert_close(out[k], wanted, 1e-14);
        }
        free(out);
    }
    free(in);
}

static void segments_need_a_length(void **unused) {
    (void)unused;
    mere_spec *spec = mere_pool(.segments = 2);
    assert_refused(mere_spec_check(spec), MERE_EINVAL, "steps");
    mere_spec_free(spec);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_each_segment_apart),
        cmocka_unit_test(segments_need_a_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
