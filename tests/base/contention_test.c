// How many threads share a step depends on timing, so the results must not depend on them.
#include "base/contention.h"
#include "support/models.h"

#include <omp.h>

static void only_middling_work_is_left_to_the_clock(void **unused) {
    (void)unused;
    // long enough for the cores to be timed
    for (const double start = omp_get_wtime(); omp_get_wtime() - start < 0.02;) {
        assert_int_equal(mere_contention_workers(MERE_LEAST_BETWEEN_MEETINGS, 4), 1);
        assert_int_equal(mere_contention_workers(1e9, 4), 4);
        assert_int_equal(mere_contention_workers(1e9, 1), 1);
        assert_in_range(mere_contention_workers(3.5 * MERE_LEAST_BETWEEN_MEETINGS, 4), 1, 3);
    }
}

static double *stepped_on(size_t threads, size_t neurons, size_t rows, const double *inputs) {
    mere_set_threads(threads);
    mere_model *model = built(mere_network(
        mere_list(mere_esn(neurons, .weights = mere_sparse(1.5, .degree = 80, .approximate = true)),
                  mere_ridge(.weights = mere_uniform(1))),
        .inputs = 1));
    double *outputs = stepped_outputs_of(model, NULL, rows, inputs);
    mere_model_free(model);
    mere_set_threads(0);
    return outputs;
}

static void shared_steps_change_no_bit(void **unused) {
    (void)unused;
    enum { ROWS = 200 };
    double *inputs = noise(ROWS, 1);
    for (size_t neurons = 523; neurons < 2000; neurons *= 3) {
        double *alone = stepped_on(1, neurons, ROWS, inputs);
        double *shared = stepped_on(2, neurons, ROWS, inputs);
        assert_all_close(shared, alone, ROWS, 0);
        free(alone);
        free(shared);
    }
    free(inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_middling_work_is_left_to_the_clock),
        cmocka_unit_test(shared_steps_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
