#include "support/vectors.h"

#include <math.h>
#include <stdio.h>

static double measured(mere_metric metric, size_t rows, size_t cols, const double *truth,
                       const double *predicted) {
    double score = NAN;
    assert_ok(mere_measure(metric, MERE_COLUMNS_AVERAGED, rows, cols, truth, predicted, &score));
    return score;
}

static void metrics_match_reservoirpy(void **state) {
    (void)state;
    static const char *const theirs[] = {NULL,        "mse",        "rmse",
                                         "mae",       "rsquare",    "nrmse_minmax",
                                         "nrmse_var", "nrmse_mean", "nrmse_q1q3"};
    vectors *file = vectors_open("rate/py_metrics");
    const double *truth = vectors_array(file, "targets").values;
    const double *predicted = vectors_array(file, "inputs").values;
    for (mere_metric m = MERE_METRIC_MSE; m <= MERE_METRIC_NRMSE_QUARTILES; m++) {
        double scores[3];
        char name[32];
        assert_ok(mere_measure(m, MERE_COLUMNS_POOLED, 40, 3, truth, predicted, scores));
        assert_matches(scores, file, theirs[m], 1e-12);
        snprintf(name, sizeof name, "%s_per_dim", theirs[m]);
        assert_ok(mere_measure(m, MERE_COLUMNS_APART, 40, 3, truth, predicted, scores));
        assert_matches(scores, file, name, 1e-12);
    }
    vectors_close(file);
}

static void small_cases_match_hand_arithmetic(void **state) {
    (void)state;
    assert_close(measured(MERE_METRIC_R2, 3, 1, (double[]){1, 2, 3}, (double[]){2, 3, 4}), -0.5,
                 1e-15);
    // the deviations are 1 and 10, and the errors 1 and 70
    assert_close(
        measured(MERE_METRIC_NRMSE, 2, 2, (double[]){0, 0, 2, 20}, (double[]){1, 70, 3, 90}), 5,
        1e-15);
    const double tied[] = {3, 1, 3, 1, 3, 1, 1, 3};
    assert_close(measured(MERE_METRIC_NRMSE_QUARTILES, 8, 1, tied, (double[8]){0}), sqrt(5) / 2,
                 1e-15);
}

static void missing_truths_are_left_out(void **state) {
    (void)state;
    enum { ROWS = 5000 };
    double *truth = noise(ROWS, 1);
    double *predicted = noise(ROWS, 2);
    double *kept_truth = zeros(ROWS);
    double *kept_predicted = zeros(ROWS);
    size_t kept = 0;
    for (size_t t = 0; t < ROWS; t++) {
        if (t % 2100 < 3) {
            truth[t] = predicted[t] = NAN;
        } else {
            kept_truth[kept] = truth[t];
            kept_predicted[kept++] = predicted[t];
        }
    }
    for (mere_metric m = 0; mere_metric_name(m); m++) {
        assert_close(measured(m, ROWS, 1, truth, predicted),
                     measured(m, kept, 1, kept_truth, kept_predicted), 1e-10);
    }
    const double plain = measured(MERE_METRIC_NRMSE, ROWS, 1, truth, predicted);
    for (size_t t = 0; t < ROWS; t++) {
        truth[t] += 1e8;
        predicted[t] += 1e8;
    }
    assert_close(measured(MERE_METRIC_NRMSE, ROWS, 1, truth, predicted), plain, 1e-7);
    free(truth);
    free(predicted);
    free(kept_truth);
    free(kept_predicted);
}

static void threads_change_no_score(void **state) {
    (void)state;
    enum { ROWS = 500000, COLUMNS = 3 };
    double *truth = noise((size_t)ROWS * COLUMNS, 1);
    double *predicted = noise((size_t)ROWS * COLUMNS, 2);
    truth[0] = truth[ROWS] = NAN;
    truth[2 * (size_t)ROWS] = 7;
    for (mere_metric m = MERE_METRIC_NRMSE; m < MERE_METRIC_NRMSE_QUARTILES; m++) {
        mere_set_threads(1);
        const double alone = measured(m, ROWS, COLUMNS, truth, predicted);
        mere_set_threads(3);
        assert_close(measured(m, ROWS, COLUMNS, truth, predicted), alone, 1e-9);
    }
    mere_set_threads(0);
    free(truth);
    free(predicted);
}

static void scores_that_do_not_exist_are_refused(void **state) {
    (void)state;
    const double truth[] = {1, 0.1, 2, 0.1};
    const double gaps[] = {1, NAN, 2, NAN};
    double scores[2];
    assert_refused(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_APART, 2, 2, truth, truth, scores),
                   MERE_EINVAL, "column 2 of the truth has no spread");
    assert_refused(mere_measure(MERE_METRIC_MSE, MERE_COLUMNS_APART, 2, 2, gaps, truth, scores),
                   MERE_EINVAL, "only missing");
    assert_refused(mere_measure(MERE_METRIC_MAE, MERE_COLUMNS_POOLED, 2, 2, truth, gaps, scores),
                   MERE_EINVAL, "prediction in row 1, column 2");
    assert_refused(mere_measure(MERE_METRIC_MAE, MERE_COLUMNS_POOLED, 0, 2, truth, truth, scores),
                   MERE_EINVAL, "nothing");
}

static void accuracy_takes_labels_or_scores(void **state) {
    (void)state;
    double share = 0;
    assert_ok(mere_accuracy(4, 1, (double[]){7, 2, NAN, 2}, (double[]){7, 7, 7, 2}, &share));
    assert_close(share, 2.0 / 3, 1e-15);
    assert_ok(mere_accuracy(2, 2, (double[]){1, 0, 0, 1}, (double[]){0.6, 0.4, 0.7, 0.3}, &share));
    assert_close(share, 0.5, 0);
}

static void validity_ends_at_the_first_large_error(void **state) {
    (void)state;
    const double truth[] = {2, -2, 2, -2};
    size_t steps = 0;
    assert_ok(mere_valid_steps(4, 1, truth, (double[]){2, -2.7, 2.9, -2}, 0.4, &steps));
    assert_int_equal(steps, 2);
    assert_ok(mere_valid_steps(4, 1, truth, (double[]){2, NAN, 2, -2}, 0.4, &steps));
    assert_int_equal(steps, 1);
    assert_ok(mere_valid_steps(4, 1, truth, truth, 0.4, &steps));
    assert_int_equal(steps, 4);
    assert_ok(mere_valid_steps(3, 3, (double[]){1, 7, NAN, 2, 7, NAN, 3, 7, NAN},
                               (double[]){1, 7.1, 0, 2, 7.1, 0, 4, 7.1, 0}, 0.4, &steps));
    assert_int_equal(steps, 2);
    assert_int_equal(mere_valid_steps(2, 1, (double[]){7, 7}, truth, 0.4, &steps), MERE_EINVAL);
    assert_int_equal(mere_valid_steps(2, 2, (double[]){1, 7, 2, INFINITY}, truth, 0.4, &steps),
                     MERE_EINVAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metrics_match_reservoirpy),
        cmocka_unit_test(small_cases_match_hand_arithmetic),
        cmocka_unit_test(missing_truths_are_left_out),
        cmocka_unit_test(threads_change_no_score),
        cmocka_unit_test(scores_that_do_not_exist_are_refused),
        cmocka_unit_test(accuracy_takes_labels_or_scores),
        cmocka_unit_test(validity_ends_at_the_first_large_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
