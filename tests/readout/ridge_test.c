#include "readout/training.h"
#include "support/exported.h"
#include "support/fitting.h"

#include <math.h>
#include <string.h>

// A model whose features are its inputs.
static mere_model *regression(size_t inputs, size_t outputs, mere_spec *ridge) {
    return built(
        mere_network(mere_list(mere_identity(), ridge), .inputs = inputs, .outputs = outputs));
}

static void fit(mere_model *model, size_t rows, const double *inputs, const double *targets) {
    assert_ok(mere_fit(model, NULL, &(mere_series){rows, inputs, targets}, 1, NULL));
}

// At the minimum, the gradient of the squared error over the rows that have a target cancels that
// of the penalty. This holds whatever way the weights were found.
static void assert_optimal(const mere_model *model, mere_series series, const double *penalties,
                           bool intercept) {
    const size_t n = mere_model_about(model).inputs;
    const size_t outputs = mere_model_about(model).outputs;
    double *predicted = zeros(series.rows * outputs);
    assert_ok(mere_run(model, NULL, series.rows, series.inputs, predicted, NULL));
    for (size_t m = 0; m < outputs; m++) {
        for (size_t i = 0; i < n + intercept; i++) {
            double gradient =
                i < n ? penalties[i] * readout_values(model, "weights")[m * n + i] : 0;
            for (size_t t = 0; t < series.rows; t++) {
                const double error = predicted[t * outputs + m] - series.targets[t * outputs + m];
                gradient += isnan(error) ? 0 : error * (i < n ? series.inputs[t * n + i] : 1);
            }
            assert_close(gradient, 0, 1e-9);
        }
        assert_that(intercept || readout_values(model, "bias")[m] == 0);
    }
    free(predicted);
}

static void minimises_the_penalised_error_at_any_shape(void **unused) {
    (void)unused;
    const size_t shapes[][3] = {{1, 1, 1},   {2, 5, 2},   {30, 70, 3},   {69, 70, 1},
                                {70, 70, 2}, {900, 3, 9}, {1500, 130, 2}};
    for (size_t k = 0; k < 4 * sizeof shapes / sizeof *shapes; k++) {
        const size_t rows = shapes[k / 4][0], n = shapes[k / 4][1], outputs = shapes[k / 4][2];
        const bool intercept = k & 1;
        double *inputs = noise(rows * n, k);
        double *targets = noise(rows * outputs, 100 + k);
        double *scale = noise(n, 200 + k);
        for (size_t i = 0; i < n; i++) {
            scale[i] = pow(10, scale[i]);
        }
        for (size_t j = outputs; (k & 2) && j < rows * outputs; j += 7) {
            targets[j] = NAN;
        }
        mere_model *model = regression(
            n, outputs,
            mere_ridge(1, .penalty_scale = mere_values(n, 1, scale), .intercept = intercept));
        fit(model, rows, inputs, targets);
        assert_optimal(model, (mere_series){rows, inputs, targets}, scale, intercept);
        mere_model_free(model);
        free(inputs);
        free(targets);
        free(scale);
    }
}

// Each output lacks other rows, and the last feature is 0 on all rows that output 3 has.
static mere_series with_gaps(size_t rows, size_t n, size_t outputs) {
    double *inputs = noise(rows * n, 1);
    double *targets = noise(rows * outputs, 2);
    double *chances = noise(rows * outputs, 3);
    for (size_t k = 0; k < rows * outputs; k++) {
        targets[k] = chances[k] > 0.9 ? NAN : targets[k] + inputs[k / outputs * n];
    }
    for (size_t t = 0; t < rows; t++) {
        inputs[t * n + n - 1] = isnan(targets[t * outputs + 3]) ? 1e6 : 0;
    }
    free(chances);
    return (mere_series){rows, inputs, targets};
}

static void outputs_with_many_patterns_of_gaps_are_each_fitted_as_if_alone(void **unused) {
    (void)unused;
    enum { ROWS = 700, N = 12, OUTPUTS = 30 };
    const mere_series series = with_gaps(ROWS, N, OUTPUTS);
    for (int chosen = 0; chosen < 2; chosen++) {
        mere_model *all = regression(N, OUTPUTS, chosen ? mere_ridge() : mere_ridge(0));
        fit(all, ROWS, series.inputs, series.targets);
        for (size_t m = 0; m < OUTPUTS; m++) {
            double column[ROWS];
            for (size_t t = 0; t < ROWS; t++) {
                column[t] = series.targets[t * OUTPUTS + m];
            }
            mere_model *alone =
                regression(N, 1, mere_ridge(chosen ? readout_values(all, "chosen_penalty")[m] : 0));
            fit(alone, ROWS, series.inputs, column);
            assert_all_close(readout_values(all, "weights") + m * N,
                             readout_values(alone, "weights"), N, 1e-10);
            assert_close(readout_values(all, "bias")[m], readout_values(alone, "bias")[0], 1e-10);
            assert_close(readout_values(all, "weights")[m * N], 1, 0.25);
            mere_model_free(alone);
        }
        mere_model_free(all);
    }
    free((void *)series.inputs);
    free((void *)series.targets);
}

static double worst_weight(const mere_model *model, size_t output, size_t n) {
    double worst = 0;
    for (size_t i = 0; i < n; i++) {
        worst = fmax(worst, fabs(readout_values(model, "weights")[output * n + i] - (i == 0)));
    }
    return worst;
}

// Output 0 is the first feature, and the others are mostly noise. Each way of fitting comes up: one
// group, shared sums, a pass for each group, and sums that were made beforehand.
static void a_target_without_noise_keeps_its_accuracy_among_noisy_ones(void **unused) {
    (void)unused;
    enum { ROWS = 600, N = 40, OUTPUTS = 20, INPUTS = ROWS * N, TARGETS = ROWS * OUTPUTS };
    const struct {
        double missing, offset;
        bool by_sums;
    } cases[] = {{0, 0, false},      {0.02, 0, false}, {0.25, 0, false},
                 {0.25, 1e5, false}, {0.6, 0, false},  {0, 0, true}};
    double *inputs = noise(INPUTS, 1);
    double *chances = noise(TARGETS, 2);
    for (size_t c = 0; c < MERE_LENGTH(cases); c++) {
        double *targets = noise(TARGETS, 3);
        for (size_t k = 0; k < TARGETS; k++) {
            const double clean = inputs[k / OUTPUTS * N] + cases[c].offset;
            targets[k] = chances[k] > 1 - 2 * cases[c].missing
                             ? NAN
                             : clean + 4 * (k % OUTPUTS > 0) * targets[k];
        }
        mere_model *model = regression(N, OUTPUTS, mere_ridge());
        mere_sums *sums = NULL;
        if (cases[c].by_sums) {
            assert_ok(mere_sums_new(model, &sums));
            assert_ok(
                mere_sums_add(sums, model, NULL, &(mere_series){ROWS, inputs, targets}, 1, NULL));
            assert_ok(mere_sums_solve(sums, model));
        } else {
            fit(model, ROWS, inputs, targets);
        }
        assert_close(worst_weight(model, 0, N), 0, 1e-6);
        // the best penalty is N times the noise's variance, 200
        for (size_t m = 1; m < OUTPUTS; m++) {
            assert_that(readout_values(model, "chosen_penalty")[m] > 10);
        }
        mere_sums_free(sums);
        mere_model_free(model);
        free(targets);
    }
    free(chances);
    free(inputs);
}

// The targets are a feature and as much noise, so half of their variance is left.
static void validation_scores_only_the_targets_that_are_known(void **unused) {
    (void)unused;
    const mere_series series = with_gaps(2000, 3, 30);
    mere_model *model = regression(3, 30, mere_ridge());
    double folds[3] = {0};
    assert_ok(
        mere_train(model, &(mere_training){.series = &series, .count = 1, .validation = folds}));
    assert_close(folds[0] + folds[1] + folds[2], 0.5, 0.03);
    mere_model_free(model);
    free((void *)series.inputs);
    free((void *)series.targets);
}

static void shares_weight_among_duplicates_and_gives_none_to_constants(void **unused) {
    (void)unused;
    enum { ROWS = 500 };
    double *values = noise(ROWS, 1);
    double inputs[ROWS][4];
    double targets[ROWS];
    for (size_t t = 0; t < ROWS; t++) {
        memcpy(inputs[t], (double[]){values[t], 0.1, values[t], 0}, sizeof inputs[t]);
        targets[t] = 3 * values[t] + 7;
    }
    for (int chosen = 0; chosen < 2; chosen++) {
        mere_model *model = regression(4, 1, chosen ? mere_ridge() : mere_ridge(0));
        fit(model, ROWS, inputs[0], targets);
        assert_all_close(readout_values(model, "weights"), ((double[]){1.5, 0, 1.5, 0}), 4, 1e-2);
        assert_close(readout_values(model, "bias")[0], 7, 1e-6);
        mere_model_free(model);
    }
    free(values);
}

static void interpolates_few_rows_with_the_least_weights(void **unused) {
    (void)unused;
    const double inputs[] = {1, 1, 0, 5, 0, 0, 2, 5};
    mere_model *model = regression(4, 1, mere_ridge(0));
    fit(model, 2, inputs, (double[]){6, 0});
    // along the difference of the rows, (1, 1, -2, 0)
    assert_all_close(readout_values(model, "weights"), ((double[]){1, 1, -2, 0}), 4, 1e-12);
    assert_close(readout_values(model, "bias")[0], 4, 1e-12);
    mere_model_free(model);
}

static void keeps_its_digits_far_from_zero(void **unused) {
    (void)unused;
    enum { ROWS = 3000 };
    double *inputs = noise(ROWS, 2);
    double targets[ROWS];
    for (size_t t = 0; t < ROWS; t++) {
        inputs[t] += 1e9;
        targets[t] = 2 * (inputs[t] - 1e9);
    }
    mere_model *model = regression(1, 1, mere_ridge(0));
    fit(model, ROWS, inputs, targets);
    assert_close(readout_values(model, "weights")[0], 2, 1e-12);
    mere_model_free(model);
    free(inputs);
}

static double distance(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sqrt(sum);
}

// With weights and noise drawn at random, the best penalty is the ratio of their variances.
static void chooses_a_penalty_nearly_as_good_as_the_ideal(void **unused) {
    (void)unused;
    const size_t n = 120;
    const size_t row_counts[] = {100, 200, 2000};
    const double noise_sizes[] = {0.01, 3, 10};
    for (size_t k = 0; k < 9; k++) {
        const size_t rows = row_counts[k / 3];
        const double size = noise_sizes[k % 3];
        double *inputs = noise(rows * n, 3);
        double *truth = noise(n, 4);
        double *targets = noise(rows, 5);
        for (size_t t = 0; t < rows; t++) {
            targets[t] *= size;
            for (size_t i = 0; i < n; i++) {
                targets[t] += truth[i] * inputs[t * n + i];
            }
        }
        mere_model *ideal = regression(n, 1, mere_ridge(size * size));
        mere_model *chosen = regression(n, 1, mere_ridge());
        fit(ideal, rows, inputs, targets);
        fit(chosen, rows, inputs, targets);
        assert_that(distance(readout_values(chosen, "weights"), truth, n) <
                    1.25 * distance(readout_values(ideal, "weights"), truth, n));

        mere_model *given =
            regression(n, 1, mere_ridge(readout_values(chosen, "chosen_penalty")[0]));
        fit(given, rows, inputs, targets);
        assert_same_readout(given, chosen, 1e-8);
        mere_model_free(ideal);
        mere_model_free(chosen);
        mere_model_free(given);
        free(inputs);
        free(truth);
        free(targets);
    }
}

// The target is the slight difference of two inputs, so that any penalty near the difference's sum
// of squares spoils the fit. One wild row costs the exact fit more than all other rows gain by it.
static void one_burst_does_not_set_the_penalty(void **unused) {
    (void)unused;
    const size_t rows = 1000;
    double *inputs = noise(2 * rows, 3);
    double *targets = zeros(rows);
    double squares = 0;
    for (size_t t = 0; t < rows; t++) {
        targets[t] = inputs[2 * t + 1];
        inputs[2 * t + 1] = inputs[2 * t] + 0.01 * targets[t];
        squares += pow(0.01 * targets[t], 2);
    }
    inputs[2 * rows - 1] += 1.5 * sqrt(squares);
    mere_model *model = regression(2, 1, mere_ridge());
    fit(model, rows, inputs, targets);
    assert_that(readout_values(model, "chosen_penalty")[0] < 0.05 * squares);
    mere_model_free(model);
    free(inputs);
    free(targets);
}

static void refuses_values_whose_squares_overflow(void **unused) {
    (void)unused;
    const double values[] = {1e200, -1e200, 3e200, 0};
    for (int chosen = 0; chosen < 2; chosen++) {
        mere_model *model = regression(1, 1, chosen ? mere_ridge() : mere_ridge(1));
        assert_refused(mere_fit(model, NULL, &(mere_series){4, values, values}, 1, NULL),
                       MERE_ENUMERIC, "too large");
        mere_model_free(model);
    }
}

static void favoured_features_are_penalised_a_hundred_times_less(void **unused) {
    (void)unused;
    double *values = noise(200, 6);
    mere_model *model = regression(3, 1, mere_ridge(10, .favoured = 2));
    fit(model, 50, values, values + 150);
    assert_optimal(model, (mere_series){50, values, values + 150}, (double[]){0.1, 0.1, 10}, true);
    mere_model_free(model);
    assert_refused(
        mere_model_new(
            mere_network(mere_list(mere_identity(), mere_ridge(.favoured = 4)), .inputs = 3),
            &model),
        MERE_EINVAL, "favoured");
    free(values);
}

static void a_residual_readout_goes_from_the_exact_fit_to_persistence(void **unused) {
    (void)unused;
    const double inputs[] = {1, 50, 2, 70, 4, 10, 3, 30};
    const double targets[] = {3, 49, 5, 68, 9, 6, 7, 27};  // 2 a + 1 and b - a
    const double wanted[][2] = {{21, 90}, {10 + 3.5, 100 - 2.5}};
    for (size_t k = 0; k < 2; k++) {
        mere_spec *ridge = mere_ridge(k ? 1e15 : 0, .residual = true);
        mere_model *model = built(
            mere_network(mere_list(mere_identity(), ridge), .inputs = 2, .standardise = true));
        fit(model, 4, inputs, targets);
        double out[2];
        assert_ok(mere_run(model, NULL, 1, (double[]){10, 100}, out, NULL));
        assert_all_close(out, wanted[k], 2, 1e-9);
        mere_model_free(model);
    }
}

static void a_residual_readout_may_follow_a_later_feature(void **unused) {
    (void)unused;
    mere_spec *ridge = mere_ridge(1e15, .residual = true, .residual_from = 1);
    mere_model *model = built(mere_network(mere_list(mere_identity(), ridge), .inputs = 2,
                                           .outputs = 1, .standardise = true));
    fit(model, 4, (double[]){1, 50, 2, 70, 4, 10, 3, 30}, (double[]){49, 68, 6, 27});
    double out = 0;
    assert_ok(mere_run(model, NULL, 1, (double[]){10, 100}, &out, NULL));
    assert_close(out, 100 - 2.5, 1e-9);
    mere_model_free(model);
    ridge = mere_ridge(.residual = true, .residual_from = 1);
    assert_refused(
        mere_model_new(mere_network(mere_list(mere_identity(), ridge), .inputs = 2), &model),
        MERE_EINVAL, "needs 3 features");
}

static void a_bounded_readout_keeps_to_the_fitted_range(void **unused) {
    (void)unused;
    mere_model *model =
        built(mere_network(mere_list(mere_identity(), mere_ridge(0, .bounded = true)), .inputs = 1,
                           .outputs = 2, .standardise = true));
    fit(model, 3, (double[]){1, 2, 3}, (double[]){10, -1, 20, -2, 30, -3});
    double out[6];
    assert_ok(mere_run(model, NULL, 3, (double[]){-5, 2.5, 9}, out, NULL));
    assert_all_close(out, ((double[]){10, -1, 25, -2.5, 30, -3}), 6, 1e-12);
    assert_export_matches(model, 3, (double[]){-5, 2.5, 9}, 1e-12);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(minimises_the_penalised_error_at_any_shape),
        cmocka_unit_test(outputs_with_many_patterns_of_gaps_are_each_fitted_as_if_alone),
        cmocka_unit_test(a_target_without_noise_keeps_its_accuracy_among_noisy_ones),
        cmocka_unit_test(validation_scores_only_the_targets_that_are_known),
        cmocka_unit_test(shares_weight_among_duplicates_and_gives_none_to_constants),
        cmocka_unit_test(interpolates_few_rows_with_the_least_weights),
        cmocka_unit_test(keeps_its_digits_far_from_zero),
        cmocka_unit_test(chooses_a_penalty_nearly_as_good_as_the_ideal),
        cmocka_unit_test(one_burst_does_not_set_the_penalty),
        cmocka_unit_test(favoured_features_are_penalised_a_hundred_times_less),
        cmocka_unit_test(a_residual_readout_goes_from_the_exact_fit_to_persistence),
        cmocka_unit_test(a_residual_readout_may_follow_a_later_feature),
        test_in_folder(a_bounded_readout_keeps_to_the_fitted_range),
        cmocka_unit_test(refuses_values_whose_squares_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
