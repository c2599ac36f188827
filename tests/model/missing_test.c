#include "model/missing.h"
#include "support/fitting.h"
#include "support/models.h"

enum { ROWS = 300 };

static void a_mark_is_a_plain_number(void **unused) {
    (void)unused;
    const char *const numbers[] = {"-200", "-99,9", "+1.5e3", ".5", "9.96921E36", "7."};
    const double wanted[] = {-200, -99.9, 1500, 0.5, 9.96921e36, 7};
    for (size_t i = 0; i < MERE_LENGTH(numbers); i++) {
        assert_true(mere_mark_of(numbers[i]) == wanted[i]);
    }
    const char *const words[] = {NULL, "", "n/a", "-", ".", "e", "inf", "0x10", "1.2.3", "1e999"};
    for (size_t i = 0; i < MERE_LENGTH(words); i++) {
        assert_true(isnan(mere_mark_of(words[i])));
    }
}

// Fits a task and then refits it, and gives the outputs after each.
static void fit_with(double gap, mere_task_report *report, double *outputs) {
    double *values = henon_series(ROWS, 0.01);
    for (size_t t = 5; t < ROWS; t += 37) {
        values[t] = gap;
    }
    const mere_data data = {&(mere_series){ROWS, values, NULL}, 1, 1, .targets = 1};
    mere_spec *network = mere_network(mere_list(mere_esn(20), mere_ridge(1e-4)));
    mere_model *model = NULL;
    assert_ok(mere_task_fit(
        &data, &(mere_task_settings){MERE_TASK_DEFAULTS, .description = network, .missing = "-200"},
        &model, NULL));
    assert_ok(mere_task_score(model, &data, NULL, report));
    assert_ok(mere_task_predict(model, &data, NULL, outputs));
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS - 1, values, values + 1}, 1, NULL));
    assert_ok(mere_run(model, NULL, ROWS, values, outputs + ROWS, NULL));
    mere_model_free(model);
    mere_spec_free(network);
    free(values);
}

static void the_mark_is_as_nan_in_fitting_scoring_and_running(void **unused) {
    (void)unused;
    mere_task_report reports[2];
    double outputs[2][2 * ROWS];
    fit_with(NAN, &reports[0], outputs[0]);
    fit_with(-200, &reports[1], outputs[1]);
    assert_all_close(outputs[1], outputs[0], MERE_LENGTH(outputs[0]), 0);
    assert_int_equal(reports[1].scored, MERE_SCORED_HELD_OUT);
    assert_true(reports[1].test.nrmse == reports[0].test.nrmse);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mark_is_a_plain_number),
        cmocka_unit_test(the_mark_is_as_nan_in_fitting_scoring_and_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
