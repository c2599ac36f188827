// The penalty that a model with feedback chooses.
#include "support/fitting.h"

#include <math.h>

enum { ROWS = 2000, UNSEEN = 500, WARMUP = 100 };

static double error_on(const double *truth, const double *got, size_t rows) {
    double nrmse = 0;
    assert_ok(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_POOLED, rows, 1, truth, got, &nrmse));
    return nrmse;
}

static mere_model *fitted(mere_spec *cell, mere_spec *readout, size_t seed,
                          const mere_series *series, mere_state **state) {
    mere_model *model = built(mere_network(mere_list(cell, readout), .inputs = 1, .seed = seed));
    *state = rested(model);
    assert_ok(mere_fit(model, *state, series, 1, &(mere_fit_options){.warmup = WARMUP}));
    return model;
}

// The worse of going on after the fit and of starting from rest. Writes a chosen penalty.
static double unseen_error(const double *x, size_t seed, double *penalty) {
    // at even seeds the feedback drowns the input
    mere_spec *cell = mere_esn(60, .input_weights = mere_uniform(seed % 2 ? 0.5 : 0.1),
                               .feedback_weights = mere_uniform(seed % 2 ? 0.1 : 0.2));
    mere_state *state = NULL;
    mere_model *model = fitted(cell, *penalty > 0 ? mere_ridge(*penalty) : mere_ridge(), seed,
                               &(mere_series){ROWS, x, x + 1}, &state);
    double *going_on = outputs_of(model, state, UNSEEN, x + ROWS);
    double *from_rest = outputs_of(model, NULL, ROWS + UNSEEN, x);
    const double error = fmax(error_on(x + ROWS + 1, going_on, UNSEEN),
                              error_on(x + ROWS + 1, from_rest + ROWS, UNSEEN));
    *penalty = *penalty > 0 ? *penalty : readout_values(model, "chosen_penalty")[0];
    free(from_rest);
    free(going_on);
    mere_state_free(state);
    mere_model_free(model);
    return error;
}

static void a_driven_model_does_as_well_as_any_penalty_lets_it(void **unused) {
    (void)unused;
    double *x = henon_series(ROWS + UNSEEN + 1, 0.001);
    double worst = 0;
    for (size_t seed = 0; seed < 4; seed++) {
        double best = INFINITY;
        for (int power = -8; power <= 2; power++) {
            const double error = unseen_error(x, seed, &(double){pow(10, power)});
            best = fmin(best, error);
            worst = fmax(worst, error);
        }
        double chosen = 0;
        const double error = unseen_error(x, seed, &chosen);
        assert_that(error < 1.5 * best);
        assert_close(unseen_error(x, seed, &chosen), error, 1e-6);
    }
    assert_that(worst > 10);  // some penalties do run away
    free(x);
}

static void generated_chaos_is_not_traded_for_the_mean(void **unused) {
    (void)unused;
    enum { SOON = 3 };
    double *x = henon_series(ROWS + SOON, 0.001);
    double *silence = zeros(ROWS);
    mere_state *state = NULL;
    mere_model *model =
        fitted(mere_esn(60, .weights = mere_sparse(0.3), .feedback_weights = mere_uniform(0.5)),
               mere_ridge(), 0, &(mere_series){ROWS, silence, x}, &state);
    double *got = outputs_of(model, state, SOON, silence);
    assert_all_close(got, x + ROWS, SOON, 0.05);
    free(got);
    free(silence);
    free(x);
    mere_state_free(state);
    mere_model_free(model);
}

static void short_series_and_late_targets_are_still_fitted(void **unused) {
    (void)unused;
    const double inputs[] = {1, 2, 0, 1, 3, 1, 0, 2};
    const double late[] = {NAN, NAN, NAN, NAN, NAN, NAN, 4, 4};
    const mere_series cases[] = {{8, inputs, late}, {1, inputs, late + 7}};
    for (size_t i = 0; i < 2; i++) {
        mere_model *model = built(mere_network(
            mere_list(mere_esn(3, .feedback_weights = mere_uniform(0.1)), mere_ridge()),
            .inputs = 1));
        assert_ok(mere_fit(model, NULL, &cases[i], 1, NULL));
        double *got = outputs_of(model, NULL, 1, inputs);
        assert_close(got[0], 4, 1e-9);
        free(got);
        mere_model_free(model);
    }
}

// The input is the number of the row, and the context counts how often each has been run.
static const char *count_visit(void *context, const mere_custom_row *row) {
    ((size_t *)context)[(size_t)row->input[0]]++;
    row->output[0] = sin(row->input[0]);
    return NULL;
}

static void only_the_last_10000_rows_are_run_for_each_penalty(void **unused) {
    (void)unused;
    enum { LONG = 48000, LATE = LONG - 10000 };
    static size_t visits[LONG];
    static double numbers[LONG];
    static double targets[LONG];
    for (size_t t = 0; t < LONG; t++) {
        numbers[t] = (double)t;
        targets[t] = sin((double)t);
    }
    const mere_callback counter = {.step = count_visit, .context = visits};
    mere_model *model = built(
        mere_network(mere_list(mere_custom(&counter),
                               mere_esn(3, .feedback_weights = mere_uniform(0.1)), mere_ridge()),
                     .inputs = 1));
    assert_ok(mere_fit(model, NULL, &(mere_series){LONG, numbers, targets}, 1, NULL));
    assert_int_equal(visits[LATE - 1], visits[LONG / 2]);
    assert_that(visits[LATE] > visits[LATE - 1]);
    assert_int_equal(visits[LONG - 1], visits[LATE]);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driven_model_does_as_well_as_any_penalty_lets_it),
        cmocka_unit_test(generated_chaos_is_not_traded_for_the_mean),
        cmocka_unit_test(short_series_and_late_targets_are_still_fitted),
        cmocka_unit_test(only_the_last_10000_rows_are_run_for_each_penalty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
