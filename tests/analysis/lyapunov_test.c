#include "support/models.h"

#include <math.h>

enum { ROWS = 3000 };

static mere_lyapunov_report measured(mere_model *model, size_t rows, const double *inputs,
                                     mere_lyapunov_options options) {
    mere_lyapunov_report report;
    assert_ok(mere_lyapunov(model, rows, inputs, &options, &report));
    mere_model_free(model);
    return report;
}

// The matrix is block triangular, with the eigenvalues 1.002, 0.6 +- 0.6i and -0.3.
static void a_linear_reservoir_has_the_logarithms_of_its_eigenvalues(void **unused) {
    (void)unused;
    const double weights[] = {-0.3, 1, 2, 0.5, 0, 0.6, -0.6, 1, 0, 0.6, 0.6, -1, 0, 0, 0, 1.002};
    double *inputs = noise(ROWS, 0);
    for (size_t f32 = 0; f32 < 2; f32++) {
        mere_spec *cell = mere_esn(4, .weights = mere_values(4, 4, weights),
                                   .bias = mere_constant(0), .activation = MERE_IDENTITY);
        mere_model *model = built(mere_network(mere_list(cell), 1, .precision = f32));
        const mere_lyapunov_report report =
            measured(model, ROWS, inputs, (mere_lyapunov_options){.count = 9, .dt = 0.5});
        const double wanted[] = {2 * log(1.002), log(0.72), log(0.72), 2 * log(0.3)};
        assert_true(report.driven);
        assert_int_equal(report.count, 4);
        // a turning pair shares its growth evenly only in the limit
        assert_all_close(report.exponents, wanted, 4, 5.0 / ROWS);
        assert_close(report.exponents[0], wanted[0], 1e-6);
        assert_close(report.exponents[1] + report.exponents[2], 2 * wanted[1], 1e-6);
        assert_close(report.exponents[3], wanted[3], 1e-6);
        assert_close(report.dimension, 1 - wanted[0] / wanted[1], 1e-4);
    }
    free(inputs);
}

static mere_model *fitted_to(const mere_dataset *data, mere_spec *features, double penalty) {
    mere_model *model = built(
        mere_network(mere_list(features, mere_ridge(penalty)), data->cols, .standardise = true));
    const mere_series series = {data->rows - 1, data->values, data->values + data->cols};
    assert_ok(mere_fit(model, NULL, &series, 1, &(mere_fit_options){.warmup = 50}));
    return model;
}

// The sum of the exponents is the trace of the equations' Jacobian.
static void a_model_of_lorenz_has_its_spectrum(void **unused) {
    (void)unused;
    mere_dataset *data = NULL;
    assert_ok(mere_generate(mere_lorenz(0.02, .discard = 500), ROWS, 0, &data));
    const mere_lyapunov_report report = measured(fitted_to(data, mere_polynomial(5), 1e-14), ROWS,
                                                 data->values, (mere_lyapunov_options){.dt = 0.02});
    assert_false(report.driven);
    assert_all_close(report.exponents, ((double[]){0.906, 0}), 2, 0.03);
    assert_close(report.exponents[0] + report.exponents[1] + report.exponents[2], -41.0 / 3, 1e-3);
    assert_close(report.dimension, 2.062, 0.002);
    assert_that(report.errors[0] > 0 && report.errors[0] < 0.02);
    mere_dataset_free(data);
}

// Delays pass a change on and then lose it, and the map's determinant is 0.3.
static void a_delayed_model_of_henon_has_its_spectrum(void **unused) {
    (void)unused;
    mere_dataset *data = NULL;
    assert_ok(mere_generate(mere_henon(.discard = 50), 300, 0, &data));
    for (size_t t = 0; t < data->rows; t++) {
        data->values[t] = data->values[2 * t];
    }
    data->cols = 1;
    mere_model *model = fitted_to(data, mere_chain(mere_delay(1), mere_polynomial(2)), 1e-14);
    const mere_lyapunov_report report =
        measured(model, data->rows, data->values, (mere_lyapunov_options){.steps = 10000});
    assert_close(report.exponents[0], 0.419, 0.015);
    assert_close(report.exponents[0] + report.exponents[1], log(0.3), 1e-3);
    assert_that(report.count == 2 || report.exponents[2] == -INFINITY);
    mere_dataset_free(data);
}

static void refused(mere_spec *layer, size_t rows, mere_lyapunov_options options,
                    const char *words) {
    double *inputs = noise(rows, 0);
    mere_model *model = built(mere_network(mere_list(layer), 1));
    mere_lyapunov_report report;
    assert_refused(mere_lyapunov(model, rows, inputs, &options, &report), MERE_EINVAL, words);
    mere_model_free(model);
    free(inputs);
}

static void what_has_no_exponents_is_refused(void **unused) {
    (void)unused;
    refused(mere_spiking(5), 50, (mere_lyapunov_options){0}, "not smooth");
    refused(mere_polynomial(2), 50, (mere_lyapunov_options){0}, "remembers nothing");
    refused(mere_esn(5), 5, (mere_lyapunov_options){0}, "more rows");
    refused(mere_esn(5), 50, (mere_lyapunov_options){.count = 999}, "at most");
    refused(mere_esn(5), 50, (mere_lyapunov_options){.dt = NAN}, "dt");
    refused(mere_esn(5), 50, (mere_lyapunov_options){.mode = MERE_LYAPUNOV_CLOSED_LOOP},
            "5 outputs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linear_reservoir_has_the_logarithms_of_its_eigenvalues),
        cmocka_unit_test(a_model_of_lorenz_has_its_spectrum),
        cmocka_unit_test(a_delayed_model_of_henon_has_its_spectrum),
        cmocka_unit_test(what_has_no_exponents_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
