#include "support/failure.h"
#include "table/sequences.h"

#include <math.h>

#undef fail  // cmocka has its own
#include "support/check.h"

#define TS_HEADER "#remark\r\n@problemName Tiny\r\n@classLabel true up down\r\n@data\r\n"
#define DOZEN "\t.1\t.2\t.3\t.4\t.5\t.6\t.7\t.8\t.9\t.1\t.2\t.3\n"

static const sequence_options labelled = {.labelled = true};

static void reads_ts_with_unequal_lengths(void **state) {
    (void)state;
    const span text = span_of(TS_HEADER "1,2,3:4,5,6:up\r\n\r\n7,?,NaN:8,9,?: down");
    sequence_set set;
    assert_that(is_ts(text) && sequences_parse(text, &labelled, &set));
    assert_that(set.count == 2 && set.channels == 2 && !set.regression);
    assert_int_equal(set.series[0].rows, 3);
    assert_memory_equal(set.series[0].inputs, ((double[]){1, 4, 2, 5, 3, 6}), 6 * sizeof(double));
    assert_int_equal(set.series[1].rows, 2);
    const double *second = set.series[1].inputs;
    assert_that(second[0] == 7 && second[1] == 8 && isnan(second[2]) && second[3] == 9);
    assert_string_equal(set.labels[0], "up");
    assert_string_equal(set.labels[1], "down");
    sequences_free(&set);
}

static void reads_ts_with_targets_or_no_labels(void **state) {
    (void)state;
    sequence_set set;
    assert_that(sequences_parse(span_of("@targetlabel TRUE\n@data\n1,2:0.25\n"), &labelled, &set));
    assert_that(set.regression && set.channels == 1);
    assert_string_equal(set.labels[0], "0.25");
    sequences_free(&set);
    // as sktime and aeon write them, and with a header that says nothing or promises too much
    const char *const bare[] = {"@classLabel false\n@data\n1,2:3,4\n",
                                "@dimension 2\n@targetlabel false\n@data\n1,2:3,4:\n",
                                "@univariate false\n@data\n1,2:3,4\n",
                                "@classLabel\ttrue\ta\n@data\n1,2:3,4\n"};
    for (size_t i = 0; i < sizeof bare / sizeof bare[0]; i++) {
        assert_that(sequences_parse(span_of(bare[i]), &(sequence_options){0}, &set));
        assert_that(!set.labels && set.channels == 2 && set.series[0].inputs[3] == 4);
        sequences_free(&set);
        assert_false(sequences_parse(span_of(bare[i]), &labelled, &set));
        sequences_free(&set);
    }
}

static void reads_a_header_in_any_order_and_spacing(void **state) {
    (void)state;
    const char *const texts[] = {"@dimension 1\n@classLabel\ttrue\t7\n@data\n1:7\n",
                                 "@source mine\n@CLASSLABEL   True 7\n@data \n1:7.0\n",
                                 "@missing\tfalse\n@data\n1:7\n",
                                 "@classLabel true 7\n@targetLabel false\n@data\n1:7\n"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        sequence_set set;
        assert_that(is_ts(span_of(texts[i])) &&
                    sequences_parse(span_of(texts[i]), &labelled, &set));
        assert_that(set.channels == 1 && !set.regression && set.series[0].inputs[0] == 1);
        assert_string_equal(set.labels[0], "7");
        sequences_free(&set);
    }
    assert_false(is_ts(span_of("@timestamp value\n1 2\n")));
}

static void reads_ucr_with_any_separator(void **state) {
    (void)state;
    const char *const texts[] = {"-1\t0.5\t2\n1\t3\tNaN\n", "-1,0.5,2\n1,3\n",
                                 "  -1.0000e+00  5.0e-01  2\n  1.0000e+00  3\n"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        sequence_set set;
        assert_that(sequences_parse(span_of(texts[i]), &labelled, &set));
        assert_that(set.count == 2 && set.series[0].rows == 2 && set.series[1].rows == 1);
        assert_that(set.series[0].inputs[0] == 0.5 && set.series[1].inputs[0] == 3);
        assert_string_equal(set.labels[0], "-1");
        assert_string_equal(set.labels[1], "1");
        sequences_free(&set);
    }
}

static void tells_ucr_from_a_table(void **state) {
    (void)state;
    assert_that(looks_like_ucr(span_of("1" DOZEN "-1" DOZEN "1" DOZEN)) == UCR_YES);
    assert_false(looks_like_ucr(span_of("1" DOZEN "2" DOZEN "3" DOZEN)));
    assert_false(looks_like_ucr(span_of("t" DOZEN "1" DOZEN "1" DOZEN)));
    assert_false(looks_like_ucr(span_of("1\t2\n1\t3\n")));
}

static void refuses_with_the_line(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {TS_HEADER "1,x:up\n", "line 5, column 2: \"x\" is not a number"},
        {TS_HEADER "1,2:3:up\n", "line 5: channel 2 has 1 values, but channel 1 has 2"},
        {TS_HEADER "1:2:up\n1:up\n", "line 6 has 1 channel, but the first sequence has 2"},
        {TS_HEADER "1,2\n", "line 5: the label is missing"},
        {TS_HEADER "?,?:up\n", "line 5: the sequence has no values"},
        {TS_HEADER, "it has no sequences"},
        {"@problemName x\n1,2:a\n", "line 2: the data starts without @data"},
        {"@timeStamps true\n@data\n", "line 1: sequences with time stamps cannot be read"},
        {"@dimensions 3\n@data\n1:2:a\n", "line 3 has 2 channels, but the header says 3"},
        {"@classLabel yes\n@data\n", "line 1: @classLabel must be followed by true or false"},
        {"@relation r\n@attribute a numeric\n@data\n",
         "line 1: this is ARFF or .tsf, which cannot be read; the archives also have .ts files"},
        {"1\t2\n1\tx\n", "line 2, column 2: \"x\" is not a number"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        sequence_set set;
        assert_false(sequences_parse(span_of(cases[i][0]), &labelled, &set));
        assert_string_equal(failure_message(), cases[i][1]);
        sequences_free(&set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_ts_with_unequal_lengths),
        cmocka_unit_test(reads_ts_with_targets_or_no_labels),
        cmocka_unit_test(reads_a_header_in_any_order_and_spacing),
        cmocka_unit_test(reads_ucr_with_any_separator),
        cmocka_unit_test(tells_ucr_from_a_table),
        cmocka_unit_test(refuses_with_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
