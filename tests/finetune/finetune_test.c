#include "base/memory.h"
#include "support/fitting.h"

#include <math.h>

enum { ROWS = 1000, TESTED = 300, WARMUP = 50 };

static mere_model *fitted(mere_spec *body, const mere_series *series) {
    mere_model *model =
        built(mere_network(mere_list(body, mere_ridge()), .inputs = 1, .standardise = true));
    assert_ok(mere_fit(model, NULL, series, 1, &(mere_fit_options){.warmup = WARMUP}));
    return model;
}

static mere_finetune_report tuned(mere_model *model, const mere_series *series,
                                  mere_finetune_options options) {
    mere_finetune_report report;
    options.warmup = WARMUP;
    assert_ok(mere_finetune(model, NULL, series, 1, &options, &report));
    return report;
}

// Of the last of `steps` closed-loop steps, from each row after the fitted ones.
static double error_ahead(const mere_model *model, const double *values, size_t steps) {
    double got[TESTED];
    double ahead[16];
    mere_state *state = rested(model);
    mere_state *branch = rested(model);
    free(outputs_of(model, state, ROWS, values));
    for (size_t t = 0; t < TESTED; t++) {
        assert_ok(mere_step(model, state, values + ROWS + t, ahead));
        assert_ok(mere_state_copy(branch, state));
        assert_ok(mere_forecast(model, branch, steps, ahead + 1, NULL));
        got[t] = ahead[steps - 1];
    }
    double error = 0;
    assert_ok(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, TESTED, 1,
                           values + ROWS + steps, got, &error));
    mere_state_free(state);
    mere_state_free(branch);
    return error;
}

static void both_optimisers_cut_the_error_on_new_rows(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + TESTED + 1, 0);
    const mere_series series = {ROWS, values, values + 1};
    for (mere_optimiser o = MERE_LEVENBERG_MARQUARDT; o <= MERE_LBFGS; o++) {
        mere_model *model = fitted(mere_esn(10, .input_weights = mere_uniform(1)), &series);
        const double before = error_ahead(model, values, 1);
        const mere_finetune_report report =
            tuned(model, &series, (mere_finetune_options){.epochs = 25, .optimiser = o});
        assert_that(report.improved && report.optimiser == o && report.epochs <= 25);
        assert_that(error_ahead(model, values, 1) < before / 5);
        mere_model_free(model);
    }
    free(values);
}

// One neuron can only follow this filter by taking on its leak.
static void a_leak_is_learned(void **unused) {
    (void)unused;
    double *inputs = noise(ROWS, 1);
    double *targets = zeros(ROWS);
    for (size_t t = 1; t < ROWS; t++) {
        targets[t] = 0.8 * targets[t - 1] + 0.2 * tanh(2 * inputs[t]);
    }
    const mere_series series = {ROWS, inputs, targets};
    mere_model *model =
        fitted(mere_esn(1, .weights = mere_constant(0), .input_weights = mere_constant(1),
                        .leak = mere_constant(0.6)),
               &series);
    tuned(model, &series, (mere_finetune_options){0});
    mere_array leak;
    assert_ok(mere_model_weights(model, 0, "leak", &leak));
    assert_close(leak.values[0], 0.2, 1e-3);
    mere_model_free(model);
    free(inputs);
    free(targets);
}

// A model with too few lags for its data does best at one step with weights that forecast badly.
static void a_closed_loop_loss_improves_forecasts(void **unused) {
    (void)unused;
    enum { STEPS = 10 };
    double *values = noise(ROWS + TESTED + STEPS, 2);
    for (size_t t = 0; t < ROWS + TESTED + STEPS; t++) {
        values[t] = 0.5 * values[t] + sin(0.3 * (double)t);
    }
    const mere_series series = {ROWS, values, values + 1};
    mere_model *model = fitted(mere_delay(4), &series);
    assert_false(tuned(model, &series, (mere_finetune_options){0}).improved);
    const double before = error_ahead(model, values, STEPS);
    const mere_finetune_report report =
        tuned(model, &series, (mere_finetune_options){STEPS, .epochs = 15});
    assert_that(report.improved && report.loss == MERE_CLOSED_LOOP_ERROR);
    assert_that(error_ahead(model, values, STEPS) < 0.9 * before);
    mere_model_free(model);
    free(values);
}

// The classes differ only in frequency, which the mean of nearly linear neurons cannot tell.
static void cross_entropy_teaches_a_tiny_classifier(void **unused) {
    (void)unused;
    enum { COUNT = 300, LENGTH = 20 };
    static const char *const names[] = {"slow", "middle", "fast"};
    double *values = noise((size_t)COUNT * LENGTH, 3);
    mere_series series[COUNT];
    const char *labels[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        double *row = values + s * LENGTH;
        series[s] = (mere_series){LENGTH - s % 4, row, NULL};
        labels[s] = names[s % 3];
        for (size_t t = 0; t < LENGTH; t++) {
            row[t] = 0.3 * row[t] + sin((0.6 + 0.7 * (double)(s % 3)) * (double)t + (double)s);
        }
    }
    const mere_data data = {series, COUNT, 1, .labels = labels};
    mere_spec *description = mere_network(mere_list(mere_esn(4), mere_pool(), mere_ridge()));
    mere_model *model = NULL;
    assert_ok(mere_task_fit(&data,
                            &(mere_task_settings){MERE_TASK_DEFAULTS, .description = description},
                            &model, NULL));
    mere_finetune_report report;
    assert_ok(mere_task_finetune(
        model, &data, &(mere_finetune_options){MERE_FINETUNE_DEFAULTS, .epochs = 60}, &report));
    assert_that(report.loss == MERE_CROSS_ENTROPY && report.scored == MERE_SCORED_HELD_OUT);
    assert_that(report.before.test.accuracy < 0.8 && report.after.test.accuracy > 0.95);
    mere_task_report scored;
    assert_ok(mere_task_score(model, &data, NULL, &scored));
    assert_close(scored.test.accuracy, report.after.test.accuracy, 0);
    mere_model_free(model);
    mere_spec_free(description);
    free(values);
}

static void noise_leaves_the_model_as_it_was_and_the_state_at_the_end(void **unused) {
    (void)unused;
    double *values = noise(ROWS + 1, 4);
    const mere_series series = {ROWS, values, values + 1};
    mere_model *model = fitted(mere_esn(8), &series);
    mere_state *state = rested(model);
    double *wanted = outputs_of(model, NULL, ROWS + 1, values);
    mere_finetune_report report;
    assert_ok(mere_finetune(model, state, &series, 1, NULL, &report));
    assert_false(report.improved);
    double next = 0;
    assert_ok(mere_forecast(model, state, 1, &next, NULL));
    assert_close(next, wanted[ROWS], 1e-9);
    mere_state_free(state);
    mere_model_free(model);
    free(wanted);
    free(values);
}

static void what_cannot_be_tuned_is_refused_with_the_cause(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 2, 0);
    const struct {
        mere_spec *body;
        size_t horizon;
        mere_finetune_options options;
        const char *cause;
    } cases[] = {
        {mere_spiking(10), 1, {0}, "layer 0 (spiking)"},
        {mere_esn(4), 2, {.steps = 5}, "not the next row's inputs"},
        {mere_esn(4), 1, {.steps = SIZE_MAX}, "at most"},
        {mere_esn(4), 1, {.optimiser = MERE_ADAM}, "L-BFGS"},
        {mere_esn(4), 1, {.steps = 5, .optimiser = MERE_LBFGS}, "only Adam"},
    };
    for (size_t i = 0; i < MERE_LENGTH(cases); i++) {
        const mere_series series = {ROWS, values, values + cases[i].horizon};
        mere_model *model = fitted(cases[i].body, &series);
        assert_refused(mere_finetune(model, NULL, &series, 1, &cases[i].options, NULL), MERE_EINVAL,
                       cases[i].cause);
        mere_model_free(model);
    }
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_optimisers_cut_the_error_on_new_rows),
        cmocka_unit_test(a_leak_is_learned),
        cmocka_unit_test(a_closed_loop_loss_improves_forecasts),
        cmocka_unit_test(cross_entropy_teaches_a_tiny_classifier),
        cmocka_unit_test(noise_leaves_the_model_as_it_was_and_the_state_at_the_end),
        cmocka_unit_test(what_cannot_be_tuned_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
