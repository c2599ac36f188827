#include "support/check.h"

#include <math.h>

enum { COUNT = 60, LONGEST = 24 };

typedef struct {
    double *inputs;
    mere_series series[COUNT];
    const char *labels[COUNT];
    double values[COUNT];
    mere_sequences data;
} bumps;

// A bump in noise, whose place is the class. Half of the sequences are of one class.
static void make_bumps(bumps *b, uint64_t seed) {
    static const char *const names[] = {"10", "-2", "late", "10"};
    b->inputs = noise((size_t)COUNT * LONGEST, seed);
    for (size_t s = 0; s < COUNT; s++) {
        b->series[s] = (mere_series){LONGEST - s % 5, b->inputs + s * LONGEST, NULL};
        b->labels[s] = names[s % 4];
        b->values[s] = (double)(s % 4 % 3);
        b->inputs[s * LONGEST + 2 + 7 * (s % 4 % 3)] += 5;
    }
    b->data = (mere_sequences){b->series, COUNT, 1, .labels = b->labels};
}

static mere_model *fitted(const mere_sequences *data, mere_sequences_settings settings) {
    mere_model *model = NULL;
    assert_ok(mere_sequences_fit(data, &settings, &model));
    return model;
}

static void finds_the_place_of_a_shape(void **unused) {
    (void)unused;
    bumps training;
    bumps test;
    make_bumps(&training, 1);
    make_bumps(&test, 2);
    test.labels[0] = "new";
    test.inputs[LONGEST + 15] = NAN;
    mere_model *model = fitted(&training.data, (mere_sequences_settings){.neurons = 60});
    const char *const *classes = mere_model_task(model)->classes;
    assert_string_equal(classes[0], "-2");
    assert_string_equal(classes[1], "10");
    assert_int_equal(mere_model_about(model).neurons, 60);

    double probabilities[COUNT][3];
    size_t chosen[COUNT];
    assert_ok(mere_sequences_predict(model, &test.data, NULL, probabilities[0], chosen));
    for (size_t s = 1; s < COUNT; s++) {
        const double *p = probabilities[s];
        assert_string_equal(classes[chosen[s]], test.labels[s]);
        assert_that(p[chosen[s]] > 0.5 && p[chosen[s]] < 1);
        assert_close(p[0] + p[1] + p[2], 1, 1e-12);
    }
    mere_sequences_report report;
    assert_ok(mere_sequences_score(model, &test.data, NULL, &report));
    assert_that(report.scored == MERE_SCORED_OTHER && report.unknown == 1);
    assert_close(report.test.accuracy, 59.0 / 60, 1e-15);
    assert_memory_equal(report.confusion, ((size_t[]){15, 0, 0, 0, 29, 0, 0, 0, 15}),
                        9 * sizeof(size_t));
    mere_sequences_report_release(&report);
    mere_model_free(model);
    free(training.inputs);
    free(test.inputs);
}

static void holds_out_each_class_alike_and_learns_nothing_from_it(void **unused) {
    (void)unused;
    bumps b;
    make_bumps(&b, 3);
    const mere_sequences_settings settings = {.test_fraction = 0.2, .neurons = 20};
    mere_model *model = fitted(&b.data, settings);
    mere_sequences_report report;
    assert_ok(mere_sequences_score(model, &b.data, NULL, &report));
    assert_that(report.scored == MERE_SCORED_HELD_OUT && report.count == 12);
    size_t sizes[3] = {0};
    for (size_t i = 0; i < report.count; i++) {
        sizes[report.indices[i] % 4 % 3]++;
        b.inputs[report.indices[i] * LONGEST] = 1e6;
    }
    assert_memory_equal(sizes, ((size_t[]){6, 3, 3}), sizeof sizes);

    mere_model *other = fitted(&b.data, settings);
    double outputs[2][COUNT * 3];
    assert_ok(mere_sequences_predict(model, &b.data, NULL, outputs[0], NULL));
    assert_ok(mere_sequences_predict(other, &b.data, NULL, outputs[1], NULL));
    assert_all_close(outputs[0], outputs[1], (size_t)COUNT * 3, 1e-12);
    mere_sequences_report_release(&report);
    mere_model_free(model);
    mere_model_free(other);
    free(b.inputs);
}

static void validation_equals_refitting_without_each_sequence(void **unused) {
    (void)unused;
    bumps b;
    make_bumps(&b, 4);
    mere_spec *description =
        mere_network(mere_list(mere_pool(.segments = 4, .steps = 5), mere_ridge(.penalty = 0.5)),
                     .standardise = false);
    const mere_sequences_settings settings = {.description = description};
    mere_sequences data = {b.series, COUNT, 1, .values = b.values, .targets = 1};
    mere_model *whole = fitted(&data, settings);
    double estimates[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        bumps rest = b;
        rest.values[s] = NAN;
        data.values = rest.values;
        mere_model *model = fitted(&data, settings);
        assert_ok(mere_sequences_predict(model, &(mere_sequences){&b.series[s], 1, .channels = 1},
                                         NULL, &estimates[s], NULL));
        mere_model_free(model);
    }
    double nrmse = 0;
    assert_ok(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, COUNT, 1, b.values, estimates,
                           &nrmse));
    assert_close(mere_model_task(whole)->validation, nrmse, 1e-10);
    mere_model_free(whole);
    mere_spec_free(description);
    free(b.inputs);
}

static void refuses_what_cannot_be_fitted(void **unused) {
    (void)unused;
    bumps b;
    make_bumps(&b, 5);
    mere_model *model = NULL;
    assert_refused(
        mere_sequences_fit(&b.data, &(mere_sequences_settings){.test_fraction = 1}, &model),
        MERE_EINVAL, "fraction");
    assert_refused(
        mere_sequences_fit(&(mere_sequences){b.series, COUNT, .channels = 1}, NULL, &model),
        MERE_EINVAL, "labels or values");
    assert_refused(
        mere_sequences_fit(&(mere_sequences){b.series, 1, 1, .labels = b.labels}, NULL, &model),
        MERE_EINVAL, "one class");
    b.inputs[LONGEST + 3] = INFINITY;
    assert_refused(mere_sequences_fit(&b.data, NULL, &model), MERE_EINVAL, "step 3 of sequence 1");
    b.series[0].rows = 0;
    assert_refused(mere_sequences_fit(&b.data, NULL, &model), MERE_EINVAL, "sequence 0 is empty");
    assert_null(model);
    free(b.inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_place_of_a_shape),
        cmocka_unit_test(holds_out_each_class_alike_and_learns_nothing_from_it),
        cmocka_unit_test(validation_equals_refitting_without_each_sequence),
        cmocka_unit_test(refuses_what_cannot_be_fitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
