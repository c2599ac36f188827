#include "evaluate/closed_loop.h"
#include "forecast/stabilise.h"
#include "support/fitting.h"

#include <math.h>
#include <string.h>

static mere_model *fit_with(size_t rows, const double *values, mere_task_settings settings,
                            mere_task_report *report) {
    mere_model *model = NULL;
    assert_ok(mere_task_fit(&(mere_data){&(mere_series){rows, values, NULL}, 1, 1, .targets = 1},
                            &settings, &model, report));
    return model;
}

static void a_chosen_reservoir_is_an_ordinary_description(void **unused) {
    (void)unused;
    double *values = henon_series(500, 0.01);
    mere_task_report report;
    mere_model *model =
        fit_with(500, values, (mere_task_settings){MERE_TASK_DEFAULTS, .seed = 7}, &report);
    assert_that(mere_model_about(model).neurons > 0);
    assert_that(report.test.nrmse < 0.1 * report.linear.nrmse);
    assert_that(report.excursion < 1);

    char *json = NULL;
    mere_spec *description = NULL;
    assert_ok(mere_spec_print(mere_model_spec(model), &json));
    assert_ok(mere_spec_parse(json, strlen(json), &description));
    mere_model *again = fit_with(
        500, values, (mere_task_settings){MERE_TASK_DEFAULTS, .description = description}, NULL);
    assert_same_readout(again, model, 0);
    mere_spec_free(description);
    mere_model_free(model);
    mere_model_free(again);
    free(json);
    free(values);
}

static void a_linear_process_gets_no_reservoir_unless_asked(void **unused) {
    (void)unused;
    double *values = noise(600, 1);
    for (size_t t = 2; t < 600; t++) {
        values[t] += 1.2 * values[t - 1] - 0.6 * values[t - 2];
    }
    for (size_t neurons = 0; neurons <= 7; neurons += 7) {
        mere_model *model = fit_with(
            600, values, (mere_task_settings){MERE_TASK_DEFAULTS, .neurons = neurons}, NULL);
        assert_int_equal(mere_model_about(model).neurons, neurons);
        mere_model_free(model);
    }
    free(values);
}

// The last of `width` random walks is the target, which nothing predicts better than its last
// value.
static double share_near_persistence(size_t rows, size_t width) {
    enum { DRAWS = 10 };
    double near = 0;
    for (unsigned seed = 0; seed < DRAWS; seed++) {
        double *walks = noise(rows * width, seed);
        double *last = zeros(rows);
        for (size_t k = 0; k < rows * width; k++) {
            walks[k] += k < width ? 0 : walks[k - width];
            last[k / width] = walks[k];
        }
        mere_model *model = NULL;
        mere_task_report report;
        assert_ok(
            mere_task_fit(&(mere_data){&(mere_series){rows, walks, last}, 1, width, .targets = 1},
                          NULL, &model, &report));
        near += report.test.rmse < 1.25 * report.persistence.rmse;
        mere_model_free(model);
        free(walks);
        free(last);
    }
    return near / DRAWS;
}

static void most_short_random_walks_score_near_persistence(void **unused) {
    (void)unused;
    assert_that(share_near_persistence(40, 1) > 0.65);
    assert_that(share_near_persistence(100, 6) > 0.65);
}

static void many_random_walks_score_as_persistence_does(void **unused) {
    (void)unused;
    const size_t rows = 200;
    const size_t width = 40;
    double *values = noise(rows * width, 6);
    for (size_t k = width; k < rows * width; k++) {
        values[k] += values[k - width];
    }
    mere_model *model = NULL;
    mere_task_report report;
    assert_ok(
        mere_task_fit(&(mere_data){&(mere_series){rows, values, NULL}, 1, width, .targets = width},
                      NULL, &model, &report));
    assert_that(report.test.nrmse < 1.05 * report.persistence.nrmse);
    mere_model_free(model);
    free(values);
}

static void finds_a_long_season(void **unused) {
    (void)unused;
    enum { ROWS = 1800, PERIOD = 411 };
    double *pattern = noise(PERIOD, 2);
    double *values = noise(ROWS, 3);
    for (size_t t = 0; t < ROWS; t++) {
        values[t] = pattern[t % PERIOD] + 0.1 * values[t];
    }
    mere_task_report report;
    mere_model_free(fit_with(ROWS, values,
                             (mere_task_settings){.horizon = 5, .test_fraction = 0.2, .neurons = 5},
                             &report));
    assert_that(report.test.nrmse < 0.2);  // the value a season ago scores 0.1 sqrt(2)
    free(pattern);
    free(values);
}

static void fits_any_short_or_constant_series(void **unused) {
    (void)unused;
    double *values = noise(40, 4);
    double *flat = zeros(40);
    for (size_t rows = 5; rows < 40; rows += rows / 3) {
        mere_task_report report;
        mere_model_free(fit_with(rows, values, (mere_task_settings){MERE_TASK_DEFAULTS}, &report));
        assert_that(report.test.rmse < 2);
        mere_model_free(fit_with(rows, flat, (mere_task_settings){MERE_TASK_DEFAULTS}, &report));
        assert_that(report.test.rmse == 0 && isnan(report.test.nrmse));
    }
    free(values);
    free(flat);
}

static void growth_is_followed(void **unused) {
    (void)unused;
    double values[101];
    for (size_t t = 0; t <= 100; t++) {
        values[t] = pow(1.03, (double)t);
    }
    mere_model *fitted = fit_with(100, values, (mere_task_settings){MERE_TASK_DEFAULTS}, NULL);
    void *bytes = NULL;
    size_t size = 0;
    mere_model *model = NULL;
    assert_ok(mere_save_bytes(fitted, NULL, &bytes, &size));
    assert_ok(mere_load_bytes(bytes, size, &model, NULL));
    double ahead[200];
    assert_ok(mere_task_forecast(
        model, &(mere_data){&(mere_series){100, values, NULL}, 1, 1, .targets = 1}, 200, NULL,
        ahead));
    assert_close(ahead[0], values[100], 1e-6);
    assert_close(ahead[24], pow(1.03, 124), 1e-3);
    assert_close(ahead[199], pow(1.03, 299), 1e-2);
    mere_model_free(fitted);
    mere_model_free(model);
    free(bytes);
}

static void a_straight_line_goes_on(void **unused) {
    (void)unused;
    for (int slope = -1; slope <= 1; slope += 2) {
        double values[100];
        for (int t = 0; t < 100; t++) {
            values[t] = slope * t;
        }
        mere_model *model = fit_with(100, values, (mere_task_settings){MERE_TASK_DEFAULTS}, NULL);
        double ahead[500];
        assert_ok(mere_task_forecast(
            model, &(mere_data){&(mere_series){100, values, NULL}, 1, 1, .targets = 1}, 500, NULL,
            ahead));
        assert_close(ahead[499], slope * 599, 1e-3);
        mere_model_free(model);
    }
}

static void growth_with_seasons_goes_on(void **unused) {
    (void)unused;
    for (int sign = -1; sign <= 1; sign += 2) {
        double values[144];
        for (int t = 0; t < 144; t++) {
            values[t] = sign * pow(1.01, t) * (1 + 0.2 * sin(t * M_PI / 6));
        }
        mere_model *model = fit_with(144, values, (mere_task_settings){MERE_TASK_DEFAULTS}, NULL);
        double ahead[200];
        assert_ok(mere_task_forecast(
            model, &(mere_data){&(mere_series){144, values, NULL}, 1, 1, .targets = 1}, 200, NULL,
            ahead));
        for (int t = 144; t < 344; t++) {
            assert_close(ahead[t - 144], sign * pow(1.01, t) * (1 + 0.2 * sin(t * M_PI / 6)), 0.05);
        }
        mere_model_free(model);
    }
}

// The logistic map at r = 4 touches the edge of its basin, so any overshoot runs away.
static void a_runaway_loop_is_cured(void **unused) {
    (void)unused;
    enum { ROWS = 600 };
    double *values = noise(ROWS, 5);
    double x = 0.3;
    for (size_t t = 0; t < ROWS; t++) {
        x = 4 * x * (1 - x);
        values[t] = x + 0.002 * values[t];
    }
    const mere_series series = {ROWS, values, NULL};
    const mere_data data = {&series, 1, 1, .targets = 1};
    const mere_task_settings settings = {MERE_TASK_DEFAULTS};
    mere_job job;
    mere_model *model = NULL;
    mere_recipe recipe = {.taps = 1,
                          .neurons = 20,
                          .input_scale = 0.1,
                          .radius = 0.01,
                          .slowest_leak = 1,
                          .fastest_leak = 1};
    assert_ok(mere_job_init(&job, &data, &settings));
    assert_ok(mere_job_fit(&job, mere_recipe_network(&recipe, 1), &model));
    mere_loop_outcome outcome;
    assert_ok(mere_try_loop(model, &job.split.test, 50, 200, NULL, &outcome));
    assert_that(outcome.excursion > 3);
    bool strayed = false;
    assert_ok(mere_stabilise(&job, &recipe, &model, &strayed));
    assert_that(strayed);
    assert_ok(mere_try_loop(model, &job.split.test, 50, 200, NULL, &outcome));
    assert_that(outcome.excursion < 0.6);
    mere_job_release(&job);
    mere_model_free(model);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chosen_reservoir_is_an_ordinary_description),
        cmocka_unit_test(a_linear_process_gets_no_reservoir_unless_asked),
        cmocka_unit_test(most_short_random_walks_score_near_persistence),
        cmocka_unit_test(many_random_walks_score_as_persistence_does),
        cmocka_unit_test(finds_a_long_season),
        cmocka_unit_test(fits_any_short_or_constant_series),
        cmocka_unit_test(growth_is_followed),
        cmocka_unit_test(a_straight_line_goes_on),
        cmocka_unit_test(growth_with_seasons_goes_on),
        cmocka_unit_test(a_runaway_loop_is_cured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
