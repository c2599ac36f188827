#include "support/fitting.h"

#include <math.h>

enum { ROWS = 1300, DEGREE = 16 };

static mere_model *linear(mere_spec *ridge, size_t inputs, size_t outputs) {
    return built(
        mere_network(mere_list(mere_identity(), ridge), .inputs = inputs, .outputs = outputs));
}

static mere_model *fitted(mere_model *model, mere_series series) {
    assert_ok(mere_fit(model, NULL, &series, 1, NULL));
    return model;
}

// The shapes cross the edges of panels, strips and blocks, and the last has fewer rows than
// features.
static void both_solvers_agree_where_digits_are_plenty(void **unused) {
    (void)unused;
    const size_t shapes[][2] = {{40, 1}, {513, 15}, {700, 150}, {560, 520}, {20, 33}};
    for (size_t k = 0; k < 2 * sizeof shapes / sizeof *shapes; k++) {
        const size_t rows = shapes[k / 2][0];
        const size_t width = shapes[k / 2][1];
        double *inputs = noise(rows * width, k);
        double *targets = noise(rows * 2, k + 100);
        targets[3] = NAN;
        const mere_series series = {rows, inputs, targets};
        mere_model *gram = fitted(linear(mere_ridge(0.3, .intercept = k % 2), width, 2), series);
        mere_spec *ridge = mere_ridge(0.3, .intercept = k % 2, .solver = MERE_SOLVER_ORTHOGONAL);
        mere_model *orthogonal = fitted(linear(ridge, width, 2), series);
        assert_same_readout(orthogonal, gram, 1e-10);
        mere_model_free(gram);
        mere_model_free(orthogonal);
        free(inputs);
        free(targets);
    }
}

// The powers of x in (0, 1) have a condition number of 1e12. The target is a Chebyshev polynomial,
// which lies along their weakest directions.
static void make_powers(double *powers, double *targets, double noise_size) {
    double *draws = noise((size_t)2 * ROWS, 7);
    for (size_t t = 0; t < ROWS; t++) {
        for (size_t d = 0; d < DEGREE; d++) {
            powers[t * DEGREE + d] = pow((draws[t] + 1) / 2, (double)d + 1);
        }
        targets[t] = draws[t] + 1e-5 * cos(DEGREE * acos(draws[t])) + noise_size * draws[ROWS + t];
    }
    free(draws);
}

static double worst_error(mere_model *model, const double *powers, const double *targets) {
    double outputs[ROWS];
    assert_ok(mere_run(model, NULL, ROWS, powers, outputs, NULL));
    mere_model_free(model);
    double worst = 0;
    for (size_t t = 0; t < ROWS; t++) {
        worst = fmax(worst, fabs(outputs[t] - targets[t]));
    }
    return worst;
}

static void clean_data_gets_the_digits_that_the_normal_equations_lose(void **unused) {
    (void)unused;
    static double powers[ROWS * DEGREE];
    double targets[ROWS];
    make_powers(powers, targets, 0);
    const mere_series series = {ROWS, powers, targets};
    mere_model *gram = fitted(linear(mere_ridge(.solver = MERE_SOLVER_GRAM), DEGREE, 1), series);
    mere_model *chosen = fitted(linear(mere_ridge(), DEGREE, 1), series);
    mere_model *given = fitted(linear(mere_ridge(1e-28), DEGREE, 1), series);
    assert_that(worst_error(gram, powers, targets) > 1e-6);
    assert_that(worst_error(chosen, powers, targets) < 1e-8);
    assert_that(worst_error(given, powers, targets) < 1e-8);
}

static void noisy_data_keeps_to_the_normal_equations(void **unused) {
    (void)unused;
    static double powers[ROWS * DEGREE];
    double targets[ROWS];
    make_powers(powers, targets, 0.01);
    const mere_series series = {ROWS, powers, targets};
    mere_model *gram = fitted(linear(mere_ridge(.solver = MERE_SOLVER_GRAM), DEGREE, 1), series);
    mere_model *chosen = fitted(linear(mere_ridge(), DEGREE, 1), series);
    assert_same_readout(chosen, gram, 0);
    mere_model_free(gram);
    mere_model_free(chosen);
}

static mere_sums *sums_by_bytes(const mere_model *model, mere_series series) {
    mere_sums *sums = NULL;
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(mere_sums_new(model, &sums));
    assert_ok(mere_sums_add(sums, model, NULL, &series, 1, NULL));
    assert_ok(mere_sums_to_bytes(sums, &bytes, &size));
    mere_sums_free(sums);
    assert_ok(mere_sums_from_bytes(bytes, size, &sums));
    free(bytes);
    return sums;
}

static void parts_merge_without_losing_digits(void **unused) {
    (void)unused;
    static double powers[ROWS * DEGREE];
    double targets[ROWS];
    make_powers(powers, targets, 0);
    mere_model *model = linear(mere_ridge(.solver = MERE_SOLVER_ORTHOGONAL), DEGREE, 1);
    mere_model *gram = linear(mere_ridge(), DEGREE, 1);
    const size_t cut = 5;  // too few rows to fit alone
    mere_sums *all = sums_by_bytes(model, (mere_series){cut, powers, targets});
    const mere_series rest = {ROWS - cut, powers + cut * DEGREE, targets + cut};
    mere_sums *other = sums_by_bytes(model, rest);
    mere_sums *unlike = sums_by_bytes(gram, rest);
    assert_refused(mere_sums_merge(all, unlike), MERE_EINVAL, "solver");
    assert_ok(mere_sums_merge(all, other));
    assert_int_equal(mere_sums_rows(all), ROWS);
    assert_ok(mere_sums_solve(all, model));
    assert_that(worst_error(model, powers, targets) < 1e-8);
    mere_sums_free(all);
    mere_sums_free(other);
    mere_sums_free(unlike);
    mere_model_free(gram);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_solvers_agree_where_digits_are_plenty),
        cmocka_unit_test(clean_data_gets_the_digits_that_the_normal_equations_lose),
        cmocka_unit_test(noisy_data_keeps_to_the_normal_equations),
        cmocka_unit_test(parts_merge_without_losing_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
