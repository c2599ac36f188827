// The support-vector readout. tests/python/test_readouts.py compares it with scikit-learn's.
#include "support/exported.h"
#include "support/fitting.h"

#include <math.h>

enum { ROWS = 400, WARMUP = 10 };

// The flattest line that passes within 0.1 of (0, 0) and (1, 1).
static void two_points_have_a_closed_form(void **unused) {
    (void)unused;
    const double points[] = {0, 1};
    mere_model *model = built(mere_network(
        mere_list(mere_svr(10, .epsilon = 0.1, .kernel = MERE_KERNEL_LINEAR)), .inputs = 1));
    assert_ok(mere_fit(model, NULL, &(mere_series){2, points, points}, 1, NULL));
    double *got = outputs_of(model, NULL, 2, (double[]){0, 2});
    assert_all_close(got, ((double[]){0.1, 1.7}), 2, 1e-6);
    free(got);
    mere_model_free(model);
}

static void check_kernel(mere_spec *readout, double allowed) {
    double *series = henon_series(ROWS + 1, 0.001);
    mere_model *model =
        built(mere_network(mere_list(mere_delay(1), readout), .inputs = 1, .standardise = true));
    mere_state *state = rested(model);
    assert_ok(mere_fit(model, state, &(mere_series){ROWS, series, series + 1}, 1,
                       &(mere_fit_options){.warmup = WARMUP}));
    double *got = stepped_outputs_of(model, NULL, ROWS, series);
    double nrmse = 0;
    assert_ok(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_POOLED, ROWS - WARMUP, 1,
                           series + 1 + WARMUP, got + WARMUP, &nrmse));
    assert_that(nrmse < allowed);
    assert_export_matches(model, ROWS, series, 1e-9);

    void *bytes = NULL;
    size_t size = 0;
    mere_model *loaded = NULL;
    assert_ok(mere_save_bytes(model, state, &bytes, &size));
    mere_state_free(state);
    assert_ok(mere_load_bytes(bytes, size, &loaded, &state));
    double *again = outputs_of(loaded, NULL, ROWS, series);
    assert_all_close(again, got, ROWS, 1e-10);
    free(again);
    free(bytes);
    free(got);
    free(series);
    mere_state_free(state);
    mere_model_free(loaded);
    mere_model_free(model);
}

static void each_kernel_is_fitted_saved_and_exported(void **unused) {
    (void)unused;
    check_kernel(mere_svr(10, .epsilon = 0), 0.01);  // nearly every row is a support vector
    check_kernel(mere_svr(.kernel = MERE_KERNEL_POLYNOMIAL, .degree = 2, .offset = 1, .nu = 0.5),
                 0.01);
    check_kernel(mere_svr(.kernel = MERE_KERNEL_SIGMOID, .gamma = 0.1, .offset = -1), 0.6);
    check_kernel(mere_svr(.kernel = MERE_KERNEL_LINEAR), 1.2);
}

// Columns of zeros change no kernel, but so many make mere work it out in place of LIBSVM.
static double *fitted_outputs(mere_svr_kernel kernel, size_t width) {
    double *series = henon_series(ROWS + 2, 0.01);
    double *inputs = zeros(ROWS * width);
    for (size_t t = 0; t < ROWS; t++) {
        inputs[t * width] = series[t];
        inputs[t * width + 1] = series[t + 1];
    }
    series[ROWS / 2] = NAN;
    mere_spec *readout = mere_svr(.kernel = kernel, .tolerance = 1e-7);
    mere_model *model = built(mere_network(mere_list(readout), .inputs = width, .outputs = 1));
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, inputs, series + 2}, 1, NULL));
    double *outputs = outputs_of(model, NULL, ROWS, inputs);
    mere_model_free(model);
    free(inputs);
    free(series);
    return outputs;
}

static void a_ready_made_kernel_gives_the_same_fit(void **unused) {
    (void)unused;
    const mere_svr_kernel kernels[] = {MERE_KERNEL_RBF, MERE_KERNEL_LINEAR, MERE_KERNEL_POLYNOMIAL,
                                       MERE_KERNEL_SIGMOID};
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        double *wanted = fitted_outputs(kernels[k], 2);
        double *got = fitted_outputs(kernels[k], 70);
        assert_all_close(got, wanted, ROWS, 1e-5);
        free(wanted);
        free(got);
    }
}

static void a_constant_target_needs_no_support(void **unused) {
    (void)unused;
    mere_model *model = built(mere_network(mere_list(mere_svr()), .inputs = 1));
    const double inputs[] = {1, 2, 3};
    assert_ok(mere_fit(model, NULL, &(mere_series){3, inputs, (double[]){7, NAN, 7}}, 1, NULL));
    assert_refused(mere_fit(model, NULL, &(mere_series){1, inputs, (double[]){NAN}}, 1, NULL),
                   MERE_EINVAL, "missing");
    double *got = outputs_of(model, NULL, 3, inputs);
    assert_all_close(got, ((double[]){7, 7, 7}), 3, 1e-12);
    free(got);
    mere_model_free(model);
}

static void check_refusal(mere_spec *readout, const char *words) {
    mere_model *model = NULL;
    assert_refused(mere_model_new(mere_network(mere_list(readout), .inputs = 1), &model),
                   MERE_EINVAL, words);
}

static void conflicting_options_are_refused(void **unused) {
    (void)unused;
    const mere_array one = {.rows = 1, .cols = 1, .values = (double[]){1}};
    check_refusal(mere_svr(.nu = 0.5, .epsilon = 0.1), "not both");
    check_refusal(mere_svr(.degree = 2), "rbf kernel has no \"degree\"");
    check_refusal(mere_svr(.weights = mere_constant(1)), "support_vectors");
    check_refusal(mere_svr(.support_vectors = mere_weights_from(&one)), "without \"weights\"");
    check_refusal(mere_svr(.support_vectors = mere_weights_from(&one), .weights = mere_constant(1)),
                  "gamma");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_points_have_a_closed_form),
        cmocka_unit_test(each_kernel_is_fitted_saved_and_exported),
        cmocka_unit_test(a_ready_made_kernel_gives_the_same_fit),
        cmocka_unit_test(a_constant_target_needs_no_support),
        cmocka_unit_test(conflicting_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
