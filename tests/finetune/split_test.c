#include "finetune/split.h"
#include "support/check.h"

// The pieces cover each scored row once, in order, and start `lead` rows early where they can.
static void assert_covered(const mere_subset *subset, size_t lead) {
    size_t next = 0;
    for (size_t p = 0; p < subset->pieces.count; p++) {
        const mere_segment *piece = &subset->pieces.items[p];
        const size_t first = subset->rows[piece->first];
        assert_int_equal(piece->first, next);
        assert_int_equal(piece->start, first > lead ? first - lead : 0);
        assert_int_equal(piece->end, subset->rows[piece->stop - 1] + 1);
        next = piece->stop;
    }
    assert_int_equal(next, subset->count);
}

static void validation_is_the_last_fifth_of_the_known_targets(void **unused) {
    (void)unused;
    enum { ROWS = 1110, WARMUP = 100 };
    double *values = noise(ROWS, 1);
    for (size_t row = ROWS - 10; row < ROWS; row++) {
        values[row] = NAN;
    }
    mere_holdout holdout;
    const mere_series series = {ROWS, values, values};
    assert_ok(
        mere_holdout_init(&holdout, &(mere_holdout_options){&series, 1, 1, WARMUP, 30, 5000}));
    assert_int_equal(holdout.early->rows, 900);
    assert_int_equal(holdout.training.count, 800);
    assert_int_equal(holdout.training.rows[0], WARMUP);
    assert_int_equal(holdout.training.runs.count, 1);
    assert_int_equal(holdout.validation.count, 200);
    assert_int_equal(holdout.validation.rows[0], 900);
    assert_covered(&holdout.training, 30);
    assert_covered(&holdout.validation, 30);

    double *predicted = noise(200, 2);
    double *standardised = zeros(200);
    for (size_t i = 0; i < 200; i++) {
        standardised[i] = (predicted[i] - holdout.scaling[0]) / holdout.scaling[1];
    }
    double wanted = 0;
    assert_ok(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, 200, 1, values + 900,
                           predicted, &wanted));
    assert_close(mere_subset_error(&holdout.validation, standardised), wanted, 1e-12);
    mere_holdout_release(&holdout);
    free(standardised);
    free(predicted);
    free(values);
}

static void long_data_is_sampled_from_end_to_end(void **unused) {
    (void)unused;
    enum { ROWS = 200000, MOST = 4000 };
    double *values = noise(ROWS, 1);
    mere_holdout holdout;
    const mere_series series = {ROWS, values, values};
    assert_ok(mere_holdout_init(&holdout, &(mere_holdout_options){&series, 1, 1, 0, 100, MOST}));
    const mere_subset *training = &holdout.training;
    assert_in_range(training->count, MOST - 200, MOST + 200);
    assert_in_range(holdout.validation.count, MOST / 2 - 200, MOST / 2 + 200);
    assert_in_range(training->rows[training->count - 1], 150000, 159999);
    assert_int_equal(holdout.validation.rows[0], 160000);
    assert_covered(training, 100);
    mere_holdout_release(&holdout);
    free(values);
}

static void many_series_are_held_out_whole(void **unused) {
    (void)unused;
    enum { COUNT = 20, LENGTH = 12 };
    double *values = noise((size_t)COUNT * LENGTH, 1);
    mere_series series[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        series[s] = (mere_series){LENGTH, values + s * LENGTH, values + s * LENGTH};
    }
    mere_holdout holdout;
    assert_ok(mere_holdout_init(&holdout, &(mere_holdout_options){series, COUNT, 1, 2, 100, 5000}));
    size_t held = 0;
    for (size_t s = 0; s < COUNT; s++) {
        const bool out = fmod((double)s * (1 + sqrt(5)) / 2, 1) >= 0.8;
        assert_int_equal(holdout.early[s].rows, out ? 0 : LENGTH);
        held += out;
    }
    assert_int_equal(held, 3);
    assert_int_equal(holdout.validation.count, held * (LENGTH - 2));
    mere_holdout_release(&holdout);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validation_is_the_last_fifth_of_the_known_targets),
        cmocka_unit_test(long_data_is_sampled_from_end_to_end),
        cmocka_unit_test(many_series_are_held_out_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
