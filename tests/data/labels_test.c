#include "internal/names.h"
#include "support/check.h"

#include <math.h>

static size_t class_of(const char *const *classes, const char *label) {
    size_t index = 0;
    assert_ok(mere_match_labels(classes, &label, 1, &index));
    return index;
}

static void spellings_match(void **state) {
    (void)state;
    const char *const classes[] = {"0", "1.0", "-250", "0.05", "Walk", "été", "10", NULL};
    const char *const spellings[][4] = {{"-0.0", "FALSE", "0e5", "00"},
                                        {"1", "+1.", "1.000e+00", "True"},
                                        {"-2.5E2", "-250.00", "-0250", "-2500e-1"},
                                        {".05", "5e-2", "0.0500", "0.5e-1"},
                                        {"walk", "WALK", " Walk ", "walk\r"},
                                        {"Été", "ÉTÉ", "été", "éTé"},
                                        {"1e1", "10.0", "010", "100e-1"},
                                        {"250", "0.5", ".", "1e"}};
    for (size_t c = 0; c < sizeof spellings / sizeof spellings[0]; c++) {
        for (size_t i = 0; i < 4; i++) {
            assert_int_equal(class_of(classes, spellings[c][i]), c);
        }
    }
}

static void classes_that_collide_match_only_as_spelled(void **state) {
    (void)state;
    const char *const classes[] = {"ab", "AB", "1.1", "1.10", "9007199254740992", NULL};
    for (size_t c = 0; c < 5; c++) {
        assert_int_equal(class_of(classes, classes[c]), c);
    }
    assert_int_equal(class_of(classes, "Ab"), 5);
    assert_int_equal(class_of(classes, "1.100"), 5);
    assert_int_equal(class_of(classes, "9007199254740993"), 5);
}

static void respelled_and_padded_data_is_still_the_fitted_data(void **state) {
    (void)state;
    enum { COUNT = 20 };
    double values[COUNT][3];
    mere_series series[COUNT];
    const char *labels[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        values[s][0] = (double)s / COUNT;
        values[s][1] = (double)(s % 2) * 9;
        values[s][2] = NAN;
        series[s] = (mere_series){2, values[s], NULL};
        labels[s] = s % 2 ? "up" : "1.0";
    }
    const mere_sequences data = {series, COUNT, 1, .labels = labels};
    mere_spec *mean = mere_network(mere_list(mere_pool(), mere_ridge(1e-3)));
    mere_model *model = NULL;
    assert_ok(mere_sequences_fit(
        &data, &(mere_sequences_settings){.test_fraction = 0.2, .description = mean}, &model));
    double outputs[2][COUNT * 2];
    assert_ok(mere_sequences_predict(model, &data, NULL, outputs[0], NULL));
    for (size_t s = 0; s < COUNT; s++) {
        series[s].rows = 3;
        labels[s] = s % 2 ? "UP" : "1";
    }
    assert_ok(mere_sequences_predict(model, &data, NULL, outputs[1], NULL));
    assert_memory_equal(outputs[0], outputs[1], sizeof outputs[0]);
    mere_sequences_report report;
    assert_ok(mere_sequences_score(model, &data, NULL, &report));
    assert_that(report.scored == MERE_SCORED_HELD_OUT && report.test.accuracy == 1);
    mere_sequences_report_release(&report);
    mere_model_free(model);
    mere_spec_free(mean);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_match),
        cmocka_unit_test(respelled_and_padded_data_is_still_the_fitted_data),
        cmocka_unit_test(classes_that_collide_match_only_as_spelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
