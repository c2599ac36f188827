#include "support/fitting.h"
#include "support/reference.h"

static void it_matches_the_reference(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/py_memory_capacity");
    mere_model *model = built(
        mere_network(mere_list(reference_cell("esn", file, ""), mere_ridge(1e-4)), .inputs = 1));
    const mere_array signal = vectors_array(file, "inputs");
    const mere_capacity_options options = {.lags = 8, .rows = signal.rows, .signal = signal.values};
    double capacities[8];
    double total = 0;
    assert_ok(mere_memory_capacity(model, &options, capacities, &total));
    assert_matches(capacities, file, "capacities", 1e-8);
    assert_matches(&total, file, "total", 1e-8);
    mere_model_free(model);
    vectors_close(file);
}

static void delay_taps_recall_just_their_own_lags(void **unused) {
    (void)unused;
    mere_spec *readouts[] = {NULL, mere_ridge(.weights = mere_uniform(1), .outputs = 2), mere_rls(),
                             mere_svr(.kernel = MERE_KERNEL_LINEAR)};
    for (size_t i = 0; i < sizeof readouts / sizeof(mere_spec *); i++) {
        mere_model *model = built(mere_network(mere_list(mere_delay(2, .stride = 2), readouts[i]),
                                               .inputs = 1, .standardise = true));
        const mere_capacity_options options = {.lags = 5, .rows = 1200, .test_rows = 1000};
        double capacities[5];
        double total = 0;
        assert_ok(mere_memory_capacity(model, &options, capacities, &total));
        assert_all_close(capacities, ((double[]){0, 1, 0, 1, 0}), 5, 0.02);
        mere_model_free(model);
    }
}

static void bad_requests_are_refused(void **unused) {
    (void)unused;
    mere_model *model = built(mere_network(mere_list(mere_esn(5)), .inputs = 1));
    mere_model *wide = built(mere_network(mere_list(mere_esn(5)), .inputs = 2));
    mere_capacity_options options = {0};
    double total = 0;
    assert_refused(mere_memory_capacity(model, &options, NULL, &total), MERE_EINVAL, "lags");
    options.lags = 10;
    assert_refused(mere_memory_capacity(wide, &options, NULL, &total), MERE_EINVAL, "1 input");
    options.progress = &cancelling;
    assert_refused(mere_memory_capacity(model, &options, NULL, &total), MERE_ECANCELLED, "");
    options.rows = 25;
    assert_refused(mere_memory_capacity(model, &options, NULL, &total), MERE_EINVAL, "too few");
    mere_model_free(wide);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_matches_the_reference),
        cmocka_unit_test(delay_taps_recall_just_their_own_lags),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
