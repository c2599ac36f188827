#include "readout/fast/mixed_precision.h"
#include "support/fitting.h"

#include <math.h>

enum { ROWS = 1900, OUTPUTS = 2, WARMUP = 30 };

static mere_model *network(size_t neurons, double penalty, bool intercept) {
    return built(
        mere_network(mere_list(mere_esn(neurons), mere_ridge(penalty, .intercept = intercept)),
                     .inputs = 1, .outputs = OUTPUTS));
}

// One target is smooth, and the other mostly noise, which makes the weights the most sensitive.
static mere_series some_series(void) {
    double *inputs = zeros(ROWS);
    double *targets = noise((size_t)ROWS * OUTPUTS, 1);
    for (size_t t = 0; t < ROWS; t++) {
        inputs[t] = sin(0.31 * (double)t) * cos(0.073 * (double)t);
        targets[t * OUTPUTS] = 5 + sin(0.31 * (double)t + 1);
    }
    return (mere_series){ROWS, inputs, targets};
}

static size_t only_part(const void *context, size_t series, size_t row) {
    (void)context, (void)series, (void)row;
    return 0;
}

static void assert_near(const double *got, const double *wanted, size_t count) {
    double apart = 0;
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        apart += pow(got[i] - wanted[i], 2);
        length += pow(wanted[i], 2);
    }
    assert_that(sqrt(apart) <= 1e-4 * sqrt(length));
}

// Returns whether it settled, and then it has the weights of the fit in double precision.
static bool check(double penalty, bool intercept, mere_series series,
                  const mere_progress *progress) {
    const size_t n = 150;
    mere_model *model = network(n, penalty, intercept);
    const mere_training training = {&series, 1,
                                    .options = {.warmup = WARMUP, .progress = progress}};
    const mere_regression regression = {(size_t[]){1, 0}, OUTPUTS, intercept, false};
    const mere_mixed_fit fit = {model,         &training,   {only_part, NULL, 1},
                                ROWS - WARMUP, &regression, penalty};
    mere_solution solution;
    bool solved = false;
    assert_ok(mere_solution_init(&solution, model));
    assert_ok(mere_fit_mixed(&fit, &solution, &solved));
    assert_ok(mere_fit(model, NULL, &series, 1, &(mere_fit_options){.warmup = WARMUP}));
    for (size_t m = 0; solved && m < OUTPUTS; m++) {
        assert_near(solution.weights->values + m * n, readout_values(model, "weights") + m * n, n);
        assert_close(solution.bias->values[m], readout_values(model, "bias")[m], 1e-4);
    }
    mere_solution_release(&solution);
    mere_model_free(model);
    free((void *)series.inputs);
    free((void *)series.targets);
    return solved;
}

static void corrections_reach_the_exact_weights(void **unused) {
    (void)unused;
    for (int digits = 1; digits <= 7; digits += 2) {
        assert_that(check(pow(10, -digits), true, some_series(), NULL));
        assert_that(check(pow(10, -digits), false, some_series(), NULL));
    }
}

static bool disturb(void *inputs, const char *stage, double done) {
    (void)stage, (void)done;
    for (size_t t = 0; t < ROWS; t += 7) {
        ((double *)inputs)[t] += 0.01;
    }
    return true;
}

static void rows_that_change_between_passes_give_no_solution(void **unused) {
    (void)unused;
    const mere_series series = some_series();
    assert_that(!check(1e-6, true, series, &(mere_progress){disturb, (void *)series.inputs}));
}

static bool pays(const mere_model *model, size_t steps, size_t rows) {
    const mere_training training = {&(mere_series){.rows = steps}, .count = 1};
    return mere_mixed_fit_pays(&(mere_mixed_fit){model, &training, .rows = rows, .penalty = 1});
}

// As with last_only, a long warm-up or mostly missing targets.
static void many_steps_for_each_fitted_row_get_no_second_pass(void **unused) {
    (void)unused;
    mere_model *model = network(1800, 1, true);
    assert_that(pays(model, 2 * (size_t)ROWS, ROWS));
    assert_that(!pays(model, 50 * (size_t)ROWS, ROWS));
    mere_model_free(model);
}

static void a_wide_fit_has_the_weights_of_its_sums(void **unused) {
    (void)unused;
    const size_t n = 1800;
    const double penalty = 1e-5;
    const mere_series series = some_series();
    const mere_fit_options options = {.warmup = WARMUP};
    mere_model *model = network(n, penalty, true);
    mere_model *exact = network(n, penalty, true);
    assert_that(pays(model, ROWS, ROWS - WARMUP));
    assert_ok(mere_fit(model, NULL, &series, 1, &options));
    mere_sums *sums = NULL;
    assert_ok(mere_sums_new(exact, &sums));
    assert_ok(mere_sums_add(sums, exact, NULL, &series, 1, &options));
    assert_ok(mere_sums_solve(sums, exact));
    for (size_t m = 0; m < OUTPUTS; m++) {
        assert_near(readout_values(model, "weights") + m * n,
                    readout_values(exact, "weights") + m * n, n);
    }
    mere_sums_free(sums);
    mere_model_free(model);
    mere_model_free(exact);
    free((void *)series.inputs);
    free((void *)series.targets);
}

static const char *never_called(void *context, const mere_custom_row *row) {
    (void)context, (void)row;
    return "called";
}

static void a_layer_that_sees_each_row_once_gets_no_second_pass(void **unused) {
    (void)unused;
    const mere_callback callback = {.step = never_called};
    for (int any_order = 0; any_order < 2; any_order++) {
        mere_spec *layer = mere_custom(&callback, .outputs = 3000, .any_order = any_order);
        mere_model *model = built(mere_network(mere_list(layer, mere_ridge(1)), .inputs = 1));
        assert_int_equal(pays(model, ROWS, ROWS), any_order);
        mere_model_free(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corrections_reach_the_exact_weights),
        cmocka_unit_test(rows_that_change_between_passes_give_no_solution),
        cmocka_unit_test(a_layer_that_sees_each_row_once_gets_no_second_pass),
        cmocka_unit_test(many_steps_for_each_fitted_row_get_no_second_pass),
        cmocka_unit_test(a_wide_fit_has_the_weights_of_its_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
