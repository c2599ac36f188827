#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "support/check.h"

#include <math.h>
#include <string.h>

static mere_status parse(const char *json, mere_spec **spec) {
    return mere_spec_parse(json, strlen(json), spec);
}

static void assert_prints(const char *json, const char *wanted) {
    mere_spec *spec = NULL;
    char *printed = NULL;
    assert_ok(parse(json, &spec));
    assert_ok(mere_spec_print(spec, &printed));
    assert_string_equal(printed, wanted ? wanted : json);
    free(printed);
    mere_spec_free(spec);
}

static void prints_what_was_given_and_breaks_only_long_lines(void **unused) {
    (void)unused;
    assert_prints("{\n"
                  "  \"layers\": [\n"
                  "    {\"type\": \"extend\", \"layer\": {\"type\": \"esn\", \"neurons\": 300, "
                  "\"leak\": 0.3}},\n"
                  "    {\"type\": \"nlat2\"},\n"
                  "    {\"type\": \"ridge\", \"penalty\": 1e-6, \"intercept\": false}\n"
                  "  ],\n"
                  "  \"seed\": 9223372036854775807,\n"
                  "  \"precision\": \"f32\"\n"
                  "}",
                  NULL);
    assert_prints("\xef\xbb\xbf{\"layers\": [\"nlat1\"], \"seed\": null, \"inputs\": 1e2}\r\n",
                  "{\"layers\": [{\"type\": \"nlat1\"}], \"inputs\": 100}");
}

static void weights_take_every_form(void **unused) {
    (void)unused;
    assert_prints("{\"type\": \"esn\", \"neurons\": 2, \"weights\": [[1, 2], [3, 4.5]], \"bias\": "
                  "[0.1, -0.0]}",
                  NULL);
    assert_prints(
        "{\"type\": \"esn\", \"neurons\": 2, \"bias\": {\"type\": \"uniform\", \"scale\": 2}}",
        NULL);
    assert_prints("{\"type\": \"array\", \"values\": [[1, 2]]}", NULL);
    assert_prints("{\"type\": \"array\", \"rows\": 3, \"cols\": 2, \"entries\": [[2, 1, 5], [0, 1, "
                  "6], [2, 0, 7]]}",
                  "{\"type\": \"array\", \"rows\": 3, \"cols\": 2, \"entries\": [[0, 1, 6], [2, 1, "
                  "5], [2, 0, 7]]}");
}

static void large_arrays_are_exact_or_summarised(void **unused) {
    (void)unused;
    double *values = noise(900, 1);
    mere_spec *spec =
        mere_network(.layers = mere_list(mere_esn(30, .weights = mere_values(30, 30, values))),
                     .inputs = 1);
    char *json = NULL;
    assert_ok(mere_spec_summarise(spec, &json));
    assert_that(strstr(json, "\"weights\": \"(30 x 30 array)\""));
    assert_that(strstr(json, "\"bias\": {\"type\": \"uniform\", \"scale\": 0.5}"));
    assert_that(strstr(json, "\"seed\": 0") && !strstr(json, "leak"));
    free(json);
    assert_ok(mere_spec_print(spec, &json));
    mere_spec_free(spec);
    for (const char *line = json; *line; line += strcspn(line + 1, "\n") + 1) {
        assert_that(strcspn(line + 1, "\n") <= 100);
    }
    mere_model *model = NULL;
    mere_array weights;
    assert_ok(parse(json, &spec));
    assert_ok(mere_model_new(spec, &model));
    assert_ok(mere_model_weights(model, 0, "weights", &weights));
    assert_all_close(weights.values, values, 900, 0);
    mere_model_free(model);
    free(json);
    free(values);
}

static void errors_name_the_place_and_the_cause(void **unused) {
    (void)unused;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"[1]", "is an object"},
        {"{\n\"seed\": 1,\n}", "line 3, column 1"},
        {"{\"seed\": 1, \"seed\": 2}", "duplicate"},
        {"{}", "\"layers\" is required"},
        {"{\"layers\": [\"pad\", {\"neurons\": 2}]}", "at layers[1]: the object needs a \"type\""},
        {"{\"layers\": [3]}", "not a number"},
        {"{\"layers\": {\"type\": \"pad\"}}", "a list of layers, not an object"},
        {"{\"layers\": [\"ens\"]}", "there is no type \"ens\""},
        {"{\"layers\": [{\"type\": \"extend\", \"layer\": {\"type\": \"esn\", \"neurons\": 2, "
         "\"leak\": 5}}]}",
         "at layers[0].layer.leak: "},
        {"{\"type\": \"esn\", \"nuerons\": 2}", "the nearest is \"neurons\""},
        {"{\"type\": \"esn\", \"neurons\": 2.5}", "a whole number"},
        {"{\"type\": \"esn\", \"neurons\": -2}", "a whole number"},
        {"{\"type\": \"esn\", \"neurons\": \"2\"}", "not a text"},
        {"{\"type\": \"esn\", \"bias\": [[1, 2], [3]]}", "row 1"},
        {"{\"type\": \"esn\", \"bias\": [1, null]}", "entry [1]"},
        {"{\"type\": \"esn\", \"bias\": []}", "empty"},
        {"{\"type\": \"array\", \"rows\": 1, \"cols\": 1, \"entries\": [[0, 1, 2]]}", "entries[0]"},
        {"{\"type\": \"array\", \"rows\": 1, \"cols\": 1, \"entries\": [[0, 0, 2], [0, 0, 3]]}",
         "twice"},
        {"{\"task\": {}}", "noted by fitting"},
    };
    for (size_t i = 0; i < MERE_LENGTH(cases); i++) {
        mere_spec *spec = NULL;
        assert_refused(parse(cases[i][0], &spec), MERE_EINVAL, cases[i][1]);
        assert_null(spec);
    }
}

static void deep_nesting_is_refused(void **unused) {
    (void)unused;
    mere_text json = {0};
    for (int i = 0; i < 2000; i++) {
        mere_text_add(&json, "%s",
                      i < 1000    ? "{\"type\": \"extend\", \"layer\": "
                      : i == 1000 ? "\"pad\"}"
                                  : "}");
    }
    mere_spec *spec = NULL;
    assert_refused(parse(json.data, &spec), MERE_EINVAL, "nested at most");
    mere_text_cut(&json, 0);
    for (int i = 0; i < 5000; i++) {
        mere_text_add(&json, "{\"layers\": [");
    }
    assert_refused(parse(json.data, &spec), MERE_EINVAL, "nested at most");
    free(json.data);
}

static void no_option_takes_a_reserved_name(void **unused) {
    (void)unused;
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i)); i++) {
        assert_that(!mere_option_named(kind, "type") && !mere_option_named(kind, "defaults") &&
                    !mere_option_named(kind, "held"));
    }
}

static void numbers_are_short_and_exact(void **unused) {
    (void)unused;
    static const char *const texts[] = {"0",
                                        "-0.0",
                                        "0.1",
                                        "-2.5",
                                        "100000",
                                        "1e6",
                                        "0.0001",
                                        "1.5e-5",
                                        "5e-324",
                                        "0.30000000000000004",
                                        "1.7976931348623157e308",
                                        "1234567"};
    for (size_t i = 0; i < MERE_LENGTH(texts); i++) {
        assert_string_equal(mere_shortest(strtod(texts[i], NULL), MERE_F64).text, texts[i]);
    }
    assert_string_equal(mere_shortest(1.0 / 3, MERE_F32).text, "0.33333334");
    mere_random random = mere_random_from(1);
    for (int i = 0; i < 5000; i++) {
        const double value =
            ldexp(mere_random_normal(&random), (int)mere_random_below(&random, 240) - 140);
        assert_that(strtod(mere_shortest(value, MERE_F64).text, NULL) == value);
        assert_that(strtof(mere_shortest(value, MERE_F32).text, NULL) == (float)value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_what_was_given_and_breaks_only_long_lines),
        cmocka_unit_test(weights_take_every_form),
        cmocka_unit_test(large_arrays_are_exact_or_summarised),
        cmocka_unit_test(errors_name_the_place_and_the_cause),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(no_option_takes_a_reserved_name),
        cmocka_unit_test(numbers_are_short_and_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
