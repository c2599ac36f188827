#include "datasets/fourier.h"
#include "support/options.h"
#include "support/vectors.h"

#include <math.h>
#include <string.h>

static mere_dataset *generated(mere_spec *generator, size_t steps, uint64_t seed) {
    mere_dataset *dataset = NULL;
    assert_ok(mere_generate(generator, steps, seed, &dataset));
    assert_that(dataset && dataset->rows == steps);
    return dataset;
}

static void expect(vectors *file, const char *name, mere_spec *generator, double tolerance) {
    mere_dataset *dataset = generated(generator, vectors_array(file, name).rows, 0);
    assert_int_equal(dataset->cols, vectors_array(file, name).cols);
    assert_matches(dataset->values, file, name, tolerance);
    mere_dataset_free(dataset);
}

// Its "mackey_glass" records a scheme that is not Runge-Kutta, and its "narma" a sum and an input
// that lag by one step. Both are tested against their equations below.
static void maps_match_reservoirpy(void **state) {
    (void)state;
    vectors *file = vectors_open("rate/py_datasets_discrete");
    expect(file, "henon", mere_henon(), 1e-9);
    expect(file, "logistic", mere_logistic(), 1e-9);
    expect(file, "mso2", mere_mso(), 1e-12);
    expect(file, "mso8", mere_mso(8, .normalise = false), 1e-12);
    mere_dataset *wave =
        generated(mere_mso(.frequencies = mere_values(1, 1, &(double){M_PI / 6})), 4, 0);
    assert_all_close(wave->values, ((double[]){-1, 0, sqrt(3) - 1, 1}), 4, 1e-12);
    mere_dataset_free(wave);
    vectors_close(file);
}

// ReservoirPy's slips: its 30 rows span 30 steps, and 30 squared steps for Lorenz 96. Its
// Kuramoto-Sivashinsky coefficients come from only M = 2 points of a circle, so agree only roughly.
static void flows_match_reservoirpy(void **state) {
    (void)state;
    vectors *file = vectors_open("rate/py_datasets_flows");
    const double stretch = 30.0 / 29;
    expect(file, "lorenz", mere_lorenz(0.03 * stretch), 1e-7);
    expect(file, "rossler", mere_rossler(0.1 * stretch), 1e-7);
    expect(file, "multiscroll", mere_multiscroll(0.01 * stretch), 1e-7);
    expect(file, "doublescroll", mere_double_scroll(0.25 * stretch), 1e-7);
    expect(file, "rabinovich_fabrikant", mere_rabinovich_fabrikant(0.05 * stretch, .gamma = 0.89),
           1e-7);
    expect(file, "lorenz96", mere_lorenz96(0.2 * 0.2 * stretch, .variables = 5), 1e-7);
    expect(file, "kuramoto_sivashinsky",
           mere_kuramoto_sivashinsky(.points = 16, .length = 4 * M_PI), 0.05);
    vectors_close(file);
}

static void mackey_glass_obeys_its_equation(void **state) {
    (void)state;
    const double dt = 0.01;
    const size_t lag = 1730;
    for (size_t exponent = 9; exponent <= 10; exponent++) {
        mere_dataset *series =
            generated(mere_mackey_glass(dt, .tau = 17.3, .exponent = (double)exponent), 20000, 1);
        const double *x = series->values;
        for (size_t t = 3 * lag; t + 1 < series->rows; t++) {
            const double slope =
                0.2 * x[t - lag] / (1 + pow(x[t - lag], (double)exponent)) - 0.1 * x[t];
            assert_close((x[t + 1] - x[t - 1]) / (2 * dt), slope, 2e-6);
        }
        mere_dataset_free(series);
    }
    // until the delay has passed, a constant history gives an exponential
    mere_dataset *series = generated(mere_mackey_glass(.history = mere_constant(1)), 18, 0);
    assert_close(series->values[17], 1 + 0.2 * exp(-1.7), 1e-8);
    mere_dataset_free(series);
}

static void kuramoto_sivashinsky_obeys_its_equation(void **state) {
    (void)state;
    const size_t n = 240;
    const double dt = 0.01;
    const double dx = 22.0 / (double)n;
    mere_dataset *field =
        generated(mere_kuramoto_sivashinsky(dt, .points = n, .length = 22, .discard = 300), 3, 0);
    for (const double *y = field->values + n + 2; y < field->values + 2 * n - 2; y++) {
        const double first = (y[1] - y[-1]) / (2 * dx);
        const double second = (y[1] - 2 * y[0] + y[-1]) / (dx * dx);
        const double fourth = (y[2] - 4 * y[1] + 6 * y[0] - 4 * y[-1] + y[-2]) / pow(dx, 4);
        assert_close((y[n] - *(y - n)) / (2 * dt), -y[0] * first - second - fourth, 0.02);
    }
    mere_dataset_free(field);
}

static void the_fourier_transform_is_the_plain_sum(void **state) {
    (void)state;
    for (size_t n = 2; n <= 64; n += 2) {
        double *x = noise(n, n);
        double back[64];
        double complex spectrum[33];
        mere_fourier *plan = mere_fourier_new(n);
        mere_fourier_forward(plan, x, spectrum);
        for (size_t k = 0; k <= n / 2; k++) {
            double complex sum = 0;
            for (size_t j = 0; j < n; j++) {
                sum += x[j] * cexp(-2 * M_PI * I * (double)(j * k) / (double)n);
            }
            assert_close(cabs(spectrum[k] - sum), 0, 1e-12);
        }
        mere_fourier_inverse(plan, spectrum, back);
        assert_all_close(back, x, n, 1e-13);
        free(plan);
        free(x);
    }
}

static void narma10_obeys_its_equation_and_never_explodes(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        mere_dataset *series = generated(mere_narma10(), seed ? 4000 : 200000, seed);
        assert_that(series->inputs == 1 && strcmp(series->names[0], "u") == 0);
        const double(*row)[2] = (const double(*)[2])series->values;
        for (size_t t = 9; t + 1 < series->rows; t++) {
            double sum = 0;
            for (size_t k = 0; k < 10; k++) {
                sum += row[t - k][1];
            }
            const double next =
                row[t][1] * (0.3 + 0.05 * sum) + 1.5 * row[t - 9][0] * row[t][0] + 0.1;
            assert_that(fabs(row[t + 1][1] - next) < 1e-11 && next < 1.5);
            assert_that(row[t][0] >= 0 && row[t][0] < 0.5);
        }
        mere_dataset_free(series);
    }
}

static void the_step_size_only_samples_the_solution(void **state) {
    (void)state;
    const char *const names[] = {"lorenz", "mackey-glass", "kuramoto-sivashinsky", "lorenz96"};
    for (size_t i = 0; i < 4; i++) {
        mere_spec *fine = mere_generator(names[i]);
        mere_spec *coarse = mere_generator(names[i]);
        assert_ok(mere_spec_set_real(fine, "dt", 0.1));
        assert_ok(mere_spec_set_real(coarse, "dt", 2));
        mere_dataset *many = generated(fine, 21, 0);
        mere_dataset *few = generated(coarse, 2, 0);
        assert_all_close(few->values + few->cols, many->values + 20 * few->cols, few->cols, 1e-4);
        mere_dataset_free(many);
        mere_dataset_free(few);
    }
}

static bool same_series(mere_spec *a, mere_spec *b) {
    mere_dataset *first = generated(a, 40, 5);
    mere_dataset *second = generated(b, 40, 5);
    bool same = first->cols == second->cols;
    for (size_t k = 0; same && k < 40 * first->cols; k++) {
        same = first->values[k] == second->values[k];
    }
    mere_dataset_free(first);
    mere_dataset_free(second);
    return same;
}

static void every_generator_repeats_lasts_and_heeds_its_options(void **state) {
    (void)state;
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_generator_at(i)); i++) {
        assert_that(same_series(mere_generator(kind->name), mere_spec_new(kind->name)));
        mere_dataset_free(generated(mere_generator(kind->name), 3000, i));
        for (const mere_option *o = kind->options; o->name; o++) {
            mere_spec *changed = mere_generator(kind->name);
            nudge_option(changed, o);
            if (same_series(mere_generator(kind->name), changed)) {
                fail_at(__FILE__, __LINE__, "%s ignores \"%s\"", kind->name, o->name);
            }
        }
    }
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    mere_dataset *none = NULL;
    assert_refused(mere_generate(mere_generator("lorentz"), 9, 0, &none), MERE_EINVAL,
                   "\"lorenz\"");
    assert_refused(mere_generate(mere_uniform(), 9, 0, &none), MERE_EINVAL, "not a generator");
    assert_refused(mere_generate(mere_lorenz(), 0, 0, &none), MERE_EINVAL, "at least 1");
    assert_refused(mere_generate(mere_lorenz(), SIZE_MAX, 0, &none), MERE_ENOMEM, "series");
    assert_refused(mere_generate(mere_lorenz(1e9), 9, 0, &none), MERE_ENUMERIC, "dt");
    assert_refused(mere_generate(mere_henon(.a = 3), 99, 0, &none), MERE_ENUMERIC, "at step");
    assert_refused(mere_generate(mere_narma10(.c = 1), 99, 0, &none), MERE_ENUMERIC, "at step");
    assert_that(!none);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_match_reservoirpy),
        cmocka_unit_test(flows_match_reservoirpy),
        cmocka_unit_test(mackey_glass_obeys_its_equation),
        cmocka_unit_test(kuramoto_sivashinsky_obeys_its_equation),
        cmocka_unit_test(the_fourier_transform_is_the_plain_sum),
        cmocka_unit_test(narma10_obeys_its_equation_and_never_explodes),
        cmocka_unit_test(the_step_size_only_samples_the_solution),
        cmocka_unit_test(every_generator_repeats_lasts_and_heeds_its_options),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
