// Output feedback, noise, and the closed loop of NG-RC.
#include "support/models.h"
#include "support/reference.h"

#include <math.h>

static void check_held(const mere_model *model, const char *name, vectors *file, const char *path) {
    mere_array array;
    assert_ok(mere_model_weights(model, mere_model_about(model).layer_count - 1, name, &array));
    assert_matches(array.values, file, path, 1e-8);
}

static mere_state *fit_to_file(mere_model *model, vectors *file) {
    const mere_array inputs = vectors_array(file, "inputs");
    const mere_series series = {inputs.rows, inputs.values, vectors_array(file, "targets").values};
    const mere_fit_options options = {.warmup = (size_t)vectors_number(file, "params.warmup")};
    mere_state *state = rested(model);
    assert_ok(mere_fit(model, state, &series, 1, &options));
    check_held(model, "weights", file, "Wout");
    return state;
}

static void teacher_forcing_matches(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/py_feedback");
    const mere_array later = vectors_array(file, "test_inputs");
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_spec *cell =
            with_array(reference_cell("esn", file, ""), "feedback_weights", file, "Wfb");
        assert_ok(mere_spec_set_real(cell, "leak", 0.3));
        mere_model *model = built(mere_network(mere_list(cell, mere_ridge(0.001))));
        mere_state *state = fit_to_file(model, file);
        check_held(model, "bias", file, "bout");
        double neurons[11];
        assert_ok(mere_state_neurons(model, state, 0, neurons));
        assert_matches(neurons, file, "state_after_fit", 1e-12);
        double *got = outputs_of(model, state, later.rows, later.values);
        assert_matches(got, file, "test_predictions", 1e-8);
        free(got);
        mere_state_free(state);
        mere_model_free(model);
    }
    vectors_close(file);
}

static void the_ngrc_forecast_matches(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_ngrc");
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_model *model =
            built(mere_network(mere_list(mere_delay(1), mere_polynomial(2), mere_pad(1),
                                         mere_ridge(0.001, .intercept = false)),
                               .inputs = 2));
        mere_state *state = fit_to_file(model, file);
        double got[15 * 2];
        assert_ok(mere_forecast(model, state, 15, got, NULL));
        assert_matches(got, file, "generated", 1e-8);
        mere_state_free(state);
        mere_model_free(model);
    }
    vectors_close(file);
}

enum { N = 37, ROWS = 3000 };

// A cell whose output is nothing but one kind of noise.
static mere_spec *listener(const char *noise_option, mere_noise_when when) {
    double identity[N * N] = {0};
    for (size_t i = 0; i < N; i++) {
        identity[i * N + i] = 1;
    }
    mere_spec *cell = mere_linear_memory(
        N, .weights = mere_constant(0), .input_weights = mere_values(N, N, identity),
        .feedback_weights = mere_values(N, N, identity), .noise_when = when);
    assert_ok(mere_spec_set_real(cell, noise_option, 0.5));
    return mere_network(mere_list(cell, mere_ridge(1, .weights = mere_constant(0))));
}

// The mean product of draws that lie `lag` apart, in units of their variance.
static double correlation(const double *x, size_t lag) {
    double sum = 0;
    for (size_t k = lag; k < (size_t)N * ROWS; k++) {
        sum += x[k] * x[k - lag];
    }
    return sum / (0.25 * N * ROWS);
}

static void noise_is_white_with_the_deviation_asked_for(void **unused) {
    (void)unused;
    static const char *const kinds[] = {"state_noise", "input_noise", "feedback_noise"};
    double *silence = zeros((size_t)N * ROWS);
    double *x = zeros((size_t)N * ROWS);
    for (size_t k = 0; k < 3; k++) {
        mere_model *model = built(listener(kinds[k], MERE_ALWAYS));
        assert_ok(mere_features(model, NULL, ROWS, silence, x, NULL));
        double mean = 0;
        for (size_t i = 0; i < (size_t)N * ROWS; i++) {
            mean += x[i] / (N * ROWS);
        }
        assert_close(mean, 0, 0.006);
        for (size_t lag = 0; lag <= 2 * N + 1; lag++) {
            assert_close(correlation(x, lag), lag == 0, 0.015);
        }
        mere_model_free(model);
    }
    free(x);
    free(silence);
}

// Fitting y = u through noise of variance 1/4, where u has variance 1/3, gives a weight of 4/7.
static void by_default_noise_is_heard_only_while_fitting(void **unused) {
    (void)unused;
    double *u = noise(ROWS, 1);
    mere_model *model = built(mere_network(
        mere_list(mere_linear_memory(1, .inputs = 1, .weights = mere_constant(0),
                                     .input_weights = mere_constant(1), .state_noise = 0.5),
                  mere_ridge(0, .intercept = false))));
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, u, u}, 1, NULL));
    double *y = outputs_of(model, NULL, 3, (double[]){1, 1, 0});
    assert_close(y[0], 4.0 / 7, 0.03);
    assert_all_close(y + 1, ((double[]){y[0], 0}), 2, 0);
    free(y);
    free(u);
    mere_model_free(model);

    mere_spec *deaf = mere_esn(5, .feedback_noise = 0.1);
    assert_refused(mere_spec_check(deaf), MERE_EINVAL, "feedback_weights");
    mere_spec_free(deaf);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(teacher_forcing_matches),
        cmocka_unit_test(the_ngrc_forecast_matches),
        cmocka_unit_test(noise_is_white_with_the_deviation_asked_for),
        cmocka_unit_test(by_default_noise_is_heard_only_while_fitting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
