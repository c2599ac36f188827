#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { ROWS = 400 };

typedef struct {
    mere_series series;
    mere_data data;
} table;

static const mere_data *one_series(table *t, size_t rows, const double *inputs,
                                   const double *targets) {
    *t = (table){{rows, inputs, targets}, {&t->series, 1, 1, .targets = 1}};
    return &t->data;
}

static mere_model *fit_described(const mere_data *data, mere_task_settings settings,
                                 mere_task_report *report) {
    mere_spec *description = mere_network(mere_list(mere_extend(mere_esn(20)), mere_ridge()));
    settings.description = description;
    mere_model *model = NULL;
    assert_ok(mere_task_fit(data, &settings, &model, report));
    mere_spec_free(description);
    return model;
}

static double nrmse(size_t rows, const double *truth, const double *predicted) {
    double score = 0;
    assert_ok(
        mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, rows, 1, truth, predicted, &score));
    return score;
}

static void scores_the_predictions_of_the_held_out_targets(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS, 0.05);
    values[100] = values[ROWS - 1] = NAN;
    table t;
    const mere_data *data = one_series(&t, ROWS, values, NULL);
    mere_task_report report;
    const char *const names[] = {"x", NULL};
    mere_model *model = fit_described(
        data, (mere_task_settings){.horizon = 3, .test_fraction = 0.2, .target_names = names},
        &report);
    double predicted[ROWS];
    assert_ok(mere_task_predict(model, data, NULL, predicted));
    assert_int_equal(report.scored, MERE_SCORED_HELD_OUT);
    assert_int_equal(report.first_row, 320);
    assert_int_equal(report.test.rows, 79);
    assert_int_equal(report.missing_targets, 2);
    assert_int_equal(report.fitted_rows, 317 - mere_model_task(model)->warmup - 1);
    assert_int_equal(report.closed_loop_steps, 0);
    assert_close(report.test.nrmse, nrmse(80, values + 320, predicted + 317), 1e-12);
    assert_close(report.persistence.nrmse, nrmse(80, values + 320, values + 317), 1e-12);
    assert_string_equal(mere_model_task(model)->target_names[0], "x");

    mere_task_report again;
    values[100] = -NAN;
    assert_ok(mere_task_score(model, data, NULL, &again));
    assert_close(again.test.nrmse, report.test.nrmse, 0);
    values[0] += 1e-9;
    assert_ok(mere_task_score(model, data, NULL, &again));
    assert_int_equal(again.scored, MERE_SCORED_OTHER);
    assert_int_equal(again.first_row, mere_model_task(model)->warmup + 3);

    double ahead[4];
    assert_ok(mere_task_forecast(model, data, 2, NULL, ahead));
    assert_all_close(ahead, predicted + ROWS - 3, 2, 1e-9);
    assert_refused(mere_task_forecast(model, data, 4, NULL, ahead), MERE_EINVAL, "horizon of 3");
    mere_model_free(model);
    free(values);
}

static void the_test_rows_shape_nothing(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS, 0.05);
    table t;
    const mere_data *data = one_series(&t, ROWS, values, NULL);
    const mere_task_settings settings = {MERE_TASK_DEFAULTS, .neurons = 20};
    mere_model *first = NULL;
    mere_model *second = NULL;
    assert_ok(mere_task_fit(data, &settings, &first, NULL));
    for (size_t row = 320; row < ROWS; row++) {
        values[row] = 1e6;
    }
    assert_ok(mere_task_fit(data, &settings, &second, NULL));
    assert_string_equal(mere_model_task(first)->chosen, mere_model_task(second)->chosen);
    assert_same_readout(second, first, 0);
    mere_model_free(first);
    mere_model_free(second);
    free(values);
}

static void tests_on_other_data_or_on_none(void **unused) {
    (void)unused;
    double *values = henon_series((size_t)2 * ROWS, 0.05);
    table t;
    table u;
    const mere_data *data = one_series(&t, ROWS, values, NULL);
    const mere_data *other = one_series(&u, ROWS, values + ROWS, NULL);
    mere_task_report apart;
    mere_task_report none;
    mere_model *first =
        fit_described(data, (mere_task_settings){MERE_TASK_DEFAULTS, .test = other}, &apart);
    mere_model *second = fit_described(data, (mere_task_settings){.horizon = 1}, &none);
    assert_same_readout(first, second, 0);
    assert_int_equal(apart.scored, MERE_SCORED_OTHER);
    assert_int_equal(none.scored, MERE_SCORED_FITTED);
    assert_int_equal(none.test.rows, none.fitted_rows);
    assert_ok(mere_task_score(second, other, NULL, &none));
    assert_close(none.test.nrmse, apart.test.nrmse, 0);
    assert_close(none.closed_loop.nrmse, apart.closed_loop.nrmse, 0);
    mere_model_free(first);
    mere_model_free(second);
    free(values);
}

static void splits_each_of_several_series(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS, 0.05);
    const mere_series series[] = {
        {300, values, NULL}, {0, NULL, NULL}, {1, values, NULL}, {100, values + 300, NULL}};
    mere_model *model = NULL;
    mere_task_report report;
    assert_ok(mere_task_fit(&(mere_data){series, 4, 1, .targets = 1},
                            &(mere_task_settings){MERE_TASK_DEFAULTS, .neurons = 30}, &model,
                            &report));
    assert_int_equal(report.test.rows, 60 + 20);
    assert_that(report.test.nrmse < 0.5 * report.linear.nrmse);
    mere_model_free(model);
    free(values);
}

static void a_forecast_goes_on_from_the_last_row(void **unused) {
    (void)unused;
    double values[ROWS + 10];
    for (size_t row = 0; row < ROWS + 10; row++) {
        values[row] = 50 + 10 * sin(0.3 * (double)row);
    }
    table t;
    const mere_data *data = one_series(&t, ROWS, values, NULL);
    mere_task_report report;
    mere_model *model = fit_described(data, (mere_task_settings){MERE_TASK_DEFAULTS}, &report);
    double ahead[10];
    assert_ok(mere_task_forecast(model, data, 10, NULL, ahead));
    assert_all_close(ahead, values + ROWS, 10, 1e-4);
    assert_that(report.closed_loop.nrmse < 1e-3);
    assert_close(report.excursion, 0.5, 1e-2);

    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, values, values + 1}, 1, NULL));
    assert_ok(mere_task_score(model, data, NULL, &report));
    assert_int_equal(report.scored, MERE_SCORED_OTHER);  // no rows are unseen any longer
    mere_model_free(model);
}

static void refuses_jobs_that_make_no_sense(void **unused) {
    (void)unused;
    double *values = noise(ROWS, 1);
    double *missing = zeros(ROWS);
    for (size_t row = 0; row < 320; row++) {
        missing[row] = NAN;
    }
    mere_spec *wide = mere_network(mere_list(mere_esn(5), mere_ridge()), .inputs = 2);
    const char *const names[] = {"load", NULL};
    const struct {
        mere_series series;
        mere_task_settings settings;
        const char *words;
    } cases[] = {
        {{ROWS, values, NULL}, {.horizon = 0}, "horizon 0"},
        {{ROWS, values, NULL}, {.horizon = SIZE_MAX}, "too few rows"},
        {{3, values, NULL}, {MERE_TASK_DEFAULTS}, "too few rows"},
        {{ROWS, values, NULL}, {.horizon = 1, .test_fraction = NAN}, "test fraction"},
        {{ROWS, values, missing},
         {MERE_TASK_DEFAULTS, .target_names = names},
         "\"load\" has no value"},
        {{2, (double[]){1, INFINITY}, NULL}, {MERE_TASK_DEFAULTS}, "input row 1"},
        {{ROWS, values, NULL}, {MERE_TASK_DEFAULTS, .description = wide}, "2 inputs"},
        {{ROWS, values, NULL}, {MERE_TASK_DEFAULTS, .description = wide, .neurons = 5}, "neurons"},
    };
    mere_model *model = NULL;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        assert_refused(mere_task_fit(&(mere_data){&cases[k].series, 1, 1, .targets = 1},
                                     &cases[k].settings, &model, NULL),
                       MERE_EINVAL, cases[k].words);
        assert_null(model);
    }
    const mere_task_settings cancelled = {MERE_TASK_DEFAULTS, .progress = &cancelling};
    assert_int_equal(
        mere_task_fit(&(mere_data){&cases[0].series, 1, 1, .targets = 1}, &cancelled, &model, NULL),
        MERE_ECANCELLED);
    mere_spec_free(wide);
    free(values);
    free(missing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_the_predictions_of_the_held_out_targets),
        cmocka_unit_test(the_test_rows_shape_nothing),
        cmocka_unit_test(tests_on_other_data_or_on_none),
        cmocka_unit_test(splits_each_of_several_series),
        cmocka_unit_test(a_forecast_goes_on_from_the_last_row),
        cmocka_unit_test(refuses_jobs_that_make_no_sense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
