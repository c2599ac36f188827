#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { ROWS = 3000, TEST = 500 };

static mere_model *forecaster(mere_spec *ridge, mere_precision precision) {
    return built(mere_network(mere_list(mere_esn(60), ridge), .inputs = 1, .precision = precision,
                              .standardise = true));
}

static void fit_ahead(mere_model *model, mere_state *state, const double *values) {
    assert_ok(mere_fit(model, state, &(mere_series){ROWS, values, values + 1}, 1,
                       &(mere_fit_options){.warmup = 50}));
}

// The error on the rows that follow the fitted ones, in the units of the series before scaling.
static double test_error(double scale, double offset, mere_precision precision) {
    double *values = henon_series(ROWS + TEST + 1, 0.01);
    for (size_t t = 0; t <= ROWS + TEST; t++) {
        values[t] = values[t] * scale + offset;
    }
    mere_model *model = forecaster(mere_ridge(), precision);
    mere_state *state = NULL;
    assert_ok(mere_state_new(model, &state));
    fit_ahead(model, state, values);
    double predicted[TEST];
    assert_ok(mere_run(model, state, TEST, values + ROWS, predicted, NULL));
    double squares = 0;
    for (size_t t = 0; t < TEST; t++) {
        squares += pow((predicted[t] - values[ROWS + 1 + t]) / scale, 2);
    }
    mere_state_free(state);
    mere_model_free(model);
    free(values);
    return sqrt(squares / TEST);
}

static void scores_alike_in_any_units_and_precision(void **unused) {
    (void)unused;
    const double plain = test_error(1, 0, MERE_F64);
    assert_that(plain < 0.1);
    assert_close(test_error(1000, 0, MERE_F64) / plain, 1, 1e-6);
    assert_close(test_error(1, 1e6, MERE_F64) / plain, 1, 1e-6);
    assert_close(test_error(1e200, 0, MERE_F64) / plain, 1, 1e-6);
    assert_close(test_error(1e-200, 0, MERE_F64) / plain, 1, 1e-6);
    assert_close(test_error(1, 1e6, MERE_F32) / plain, 1, 0.05);
}

static void ignores_the_warmup_targets_and_an_earlier_fit(void **unused) {
    (void)unused;
    double *inputs = henon_series(ROWS, 0);
    double *targets = noise(ROWS, 1);
    const mere_series series[] = {
        {1000, inputs, targets}, {20, inputs, targets}, {2000, inputs + 1000, targets + 1000}};
    const mere_fit_options options = {.warmup = 30, .skip_short = true};
    mere_model *first = forecaster(mere_ridge(), MERE_F64);
    mere_model *second = forecaster(mere_ridge(), MERE_F64);
    assert_ok(mere_fit(first, NULL, series, 3, &options));
    targets[29] = targets[1000] = 1e3;
    fit_ahead(second, NULL, (double[ROWS + 1]){1, 2, 3});
    assert_ok(mere_fit(second, NULL, series, 3, &options));
    assert_same_readout(second, first, 0);
    mere_model_free(first);
    mere_model_free(second);
    free(inputs);
    free(targets);
}

static void gives_the_same_weights_on_any_threads(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0.01);
    mere_model *alone = forecaster(mere_ridge(1e-2), MERE_F64);
    mere_model *shared = forecaster(mere_ridge(1e-2), MERE_F64);
    mere_set_threads(1);
    fit_ahead(alone, NULL, values);
    mere_set_threads(3);
    fit_ahead(shared, NULL, values);
    mere_set_threads(0);
    assert_same_readout(shared, alone, 1e-8);
    mere_model_free(alone);
    mere_model_free(shared);
    free(values);
}

static void fits_the_last_row_of_each_sequence(void **unused) {
    (void)unused;
    enum { COUNT = 40 };
    double *values = noise(200, 2);
    double targets[COUNT];
    mere_series sequences[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        sequences[s] = (mere_series){2 + s % 5, values + 4 * s, targets + s};
        const double *last = sequences[s].inputs + sequences[s].rows - 1;
        targets[s] = 2 * last[0] - last[-1] + 0.5;
    }
    mere_model *model = built(mere_network(mere_list(mere_delay(1), mere_ridge()), .inputs = 1));
    assert_ok(mere_fit(model, NULL, sequences, COUNT, &(mere_fit_options){.last_only = true}));
    assert_all_close(readout_values(model, "weights"), ((double[]){2, -1}), 2, 1e-6);
    assert_close(readout_values(model, "bias")[0], 0.5, 1e-6);
    mere_model_free(model);
    free(values);
}

static void forecasts_from_the_last_known_target(void **unused) {
    (void)unused;
    mere_model *model = built(mere_network(mere_list(mere_identity(), mere_ridge(0)), .inputs = 1));
    mere_state *state = NULL;
    assert_ok(mere_state_new(model, &state));
    const mere_series series = {4, (double[]){1, 2, 3, 4}, (double[]){2, 3, 4, NAN}};
    assert_ok(mere_fit(model, state, &series, 1, NULL));
    double next[2];
    assert_ok(mere_forecast(model, state, 2, next, NULL));
    assert_all_close(next, ((double[]){5, 6}), 2, 1e-12);
    mere_state_free(state);
    mere_model_free(model);
}

static void a_failure_names_its_cause_and_changes_nothing(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0.01);
    mere_model *model = forecaster(mere_ridge(), MERE_F64);
    mere_state *state = NULL;
    mere_state *before = NULL;
    assert_ok(mere_state_new(model, &state));
    assert_ok(mere_state_new(model, &before));
    fit_ahead(model, state, values);
    double wanted[5];
    assert_ok(mere_state_copy(before, state));
    assert_ok(mere_forecast(model, before, 5, wanted, NULL));

    const double fine[] = {1, 2, 3};
    const double infinite[] = {1, INFINITY, 3};
    const double missing[] = {NAN, NAN, NAN};
    const struct {
        mere_series series;
        size_t warmup;
        const char *words;
    } cases[] = {{{3, fine, fine}, 3, "warmup of 3"},      {{3, infinite, fine}, 0, "input row 1"},
                 {{3, fine, infinite}, 0, "target row 1"}, {{3, fine, missing}, 0, "missing"},
                 {{3, fine, NULL}, 0, "no targets"},       {{0, fine, fine}, 0, "no rows"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const mere_fit_options options = {.warmup = cases[k].warmup};
        assert_refused(mere_fit(model, state, &cases[k].series, 1, &options), MERE_EINVAL,
                       cases[k].words);
    }
    assert_int_equal(mere_fit(model, state, &(mere_series){3, fine, fine}, 1,
                              &(mere_fit_options){.progress = &cancelling}),
                     MERE_ECANCELLED);
    double got[5];
    assert_ok(mere_forecast(model, state, 5, got, NULL));
    assert_all_close(got, wanted, 5, 0);

    mere_model *bare = built(mere_network(mere_list(mere_esn(5)), .inputs = 1));
    assert_refused(mere_fit(bare, NULL, &cases[0].series, 1, NULL), MERE_EINVAL, "no readout");
    mere_model_free(bare);
    mere_state_free(state);
    mere_state_free(before);
    mere_model_free(model);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_alike_in_any_units_and_precision),
        cmocka_unit_test(ignores_the_warmup_targets_and_an_earlier_fit),
        cmocka_unit_test(gives_the_same_weights_on_any_threads),
        cmocka_unit_test(fits_the_last_row_of_each_sequence),
        cmocka_unit_test(forecasts_from_the_last_known_target),
        cmocka_unit_test(a_failure_names_its_cause_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
