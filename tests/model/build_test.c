// Describing and building: defaults, refusals, widths and seeds.
#include "base/memory.h"
#include "support/models.h"

#include <math.h>
#include <string.h>

static void check_unbuilt(mere_spec *const *layers, mere_status status, const char *words) {
    mere_model *model = NULL;
    assert_refused(mere_model_new(mere_network(layers, .inputs = 3), &model), status, words);
    assert_null(model);
}

#define REFUSED(words, ...) check_unbuilt(mere_list(__VA_ARGS__), MERE_EINVAL, words)

static void a_written_zero_is_not_a_default(void **unused) {
    (void)unused;
    const double none = 0;
    mere_spec *plain = mere_ridge(.bias = mere_constant(.value = 0), .weights = mere_uniform());
    mere_spec *zeroed = mere_ridge(.weights = mere_values(1, 2, ((double[]){1, 2})),
                                   .penalty = none, .intercept = false);
    assert_false(mere_spec_has(plain, "penalty"));
    assert_true(((const mere_ridge_options *)mere_spec_options(plain))->intercept);
    assert_true(mere_spec_has(zeroed, "penalty"));
    assert_false(((const mere_ridge_options *)mere_spec_options(zeroed))->intercept);
    mere_spec_free(plain);
    mere_spec_free(zeroed);
}

static void check_reads(mere_spec *spec, const char *json) {
    mere_spec *expected = NULL;
    char *texts[2] = {NULL};
    assert_ok(mere_spec_parse(json, strlen(json), &expected));
    assert_ok(mere_spec_print(spec, &texts[0]));
    assert_ok(mere_spec_print(expected, &texts[1]));
    assert_string_equal(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
    mere_spec_free(spec);
    mere_spec_free(expected);
}

#define DENSITY .density = 0.1
#define NO_INTERCEPT .intercept = false
#define NOTHING

static void spelling_does_not_matter(void **unused) {
    (void)unused;
    const char *const plain_ridge = "{\"type\": \"ridge\", \"intercept\": false}";
    const char *const no_delays = "{\"type\": \"delay\", \"delays\": 0, \"stride\": 40}";
    size_t calls = 0;
    check_reads(mere_sparse(DENSITY), "{\"type\": \"sparse\", \"density\": 0.1}");
    check_reads(mere_sparse(NOTHING), "{\"type\": \"sparse\"}");
    check_reads(mere_ridge(NO_INTERCEPT), plain_ridge);
    // clang-format off
    check_reads(mere_ridge(. intercept = false), plain_ridge);
    check_reads(mere_ridge(.intercept /* , .penalty = */
                           = 0, .bias = NULL,), plain_ridge);
    // clang-format on
    check_reads(mere_delay(.stride = '(', .delays = 0), no_delays);
    check_reads(mere_delay(calls++, 40), no_delays);
    assert_int_equal(calls, 1);
    check_reads(mere_polynomial(3, 0),
                "{\"type\": \"polynomial\", \"degree\": 3, \"min_degree\": 0}");
    check_reads(mere_ridge(.bounded = calls << 8, .penalty = (double[]){1, 0}[calls]),
                "{\"type\": \"ridge\", \"bounded\": true, \"penalty\": 0}");
}

static void bad_options_are_named(void **unused) {
    (void)unused;
    REFUSED("\"leak\" must be at most 1, not 5", mere_esn(10, .leak = mere_constant(5)));
    REFUSED("\"leak\" must be above 0", mere_esn(10, .leak = mere_uniform(1)));
    REFUSED("\"penalty\" must be at least 0", mere_ridge(.penalty = -1));
    REFUSED("\"penalty\" must be finite", mere_ridge(NAN));
    REFUSED("\"neurons\" must be at least 1", mere_extend(mere_esn(0, .bias = mere_uniform())));
    REFUSED("\"neurons\" is required", mere_esn());
    REFUSED("must be a number, an array or an initialiser", mere_esn(5, .bias = mere_nlat1()));
    REFUSED("must be a list of layers, not uniform", mere_uniform());
    REFUSED("the nearest is \"nlat2\"", mere_spec_new("nlatt2"));
    REFUSED("holds inf", mere_esn(1, .bias = mere_values(1, 1, &(double){INFINITY})));
    REFUSED("is 1 x 2, but 2 x 2", mere_esn(2, .weights = mere_values(1, 2, (double[2]){0})));
    REFUSED("last layer", mere_ridge(), mere_nlat1());
    REFUSED("needs a readout", mere_esn(5, .feedback_weights = mere_uniform()));

    mere_spec *spec = mere_esn(10);
    assert_refused(mere_spec_set_real(spec, "leek", 0.5), MERE_EINVAL, "nearest is \"leak\"");
    assert_refused(mere_spec_set_real(spec, "neurons", 2.5), MERE_EINVAL, "whole number");
    assert_refused(mere_spec_set_text(spec, "activation", "elu"), MERE_EINVAL, "one of tanh");
    assert_refused(mere_spec_set_spec(spec, "neurons", mere_values(1, 2, (double[2]){0})),
                   MERE_EINVAL, "not a list");
    assert_int_equal(((const mere_esn_options *)mere_spec_options(spec))->neurons, 10);
    mere_spec_free(spec);
}

static void absurd_sizes_are_refused(void **unused) {
    (void)unused;
    check_unbuilt(mere_list(mere_esn(5000000, .weights = mere_uniform())), MERE_ENOMEM, "MB");
    check_unbuilt(mere_list(mere_delay(1000000, .stride = 1000000)), MERE_ENOMEM, "MB");
    REFUSED("the limit is", mere_delay(100000), mere_delay(100000));
    mere_spec *deep = mere_identity();
    for (size_t depth = 0; depth < 1000; depth++) {
        deep = mere_extend(deep);
    }
    REFUSED("nested at most", deep);
}

static void widths_are_worked_out_and_checked(void **unused) {
    (void)unused;
    mere_model *model = built(mere_network(
        mere_list(mere_extend(mere_esn(30, .inputs = 3, .modifiers = mere_list(mere_pad()))),
                  mere_extended_square(), mere_ridge(.inputs = 68, .outputs = 2))));
    const mere_model_info info = mere_model_about(model);
    assert_int_equal(info.inputs, 3);
    assert_int_equal(info.features, 68);
    assert_int_equal(info.outputs, 2);
    assert_int_equal(info.neurons, 30);
    assert_int_equal(info.layer_count, 5);
    const size_t depths[] = {0, 1, 2, 0, 0};
    const size_t outputs[] = {34, 30, 31, 68, 2};
    for (size_t i = 0; i < info.layer_count; i++) {
        assert_int_equal(mere_model_layer(model, i).depth, depths[i]);
        assert_int_equal(mere_model_layer(model, i).outputs, outputs[i]);
    }
    assert_null(mere_model_layer(model, 5).spec);
    mere_model_free(model);
    REFUSED("\"inputs\" is 10, but 11 values", mere_esn(10), mere_pad(), mere_ridge(.inputs = 10));
}

static double first_weight(mere_spec *const *layers, size_t seed, size_t layer) {
    mere_model *model = built(mere_network(layers, .inputs = 1, .seed = seed));
    mere_array weights;
    assert_ok(mere_model_weights(model, layer, "weights", &weights));
    const double first = weights.values[0];
    mere_model_free(model);
    return first;
}

static void the_seed_alone_decides_the_weights(void **unused) {
    (void)unused;
    const double weight = first_weight(mere_list(mere_esn(20)), 1, 0);
    assert_true(first_weight(mere_list(mere_nlat1(), mere_extend(mere_esn(20))), 1, 2) == weight);
    assert_true(first_weight(mere_list(mere_esn(20)), 2, 0) != weight);
    assert_true(first_weight(mere_list(mere_esn(20), mere_esn(20)), 1, 1) != weight);

    // a model's own description, given another seed, draws afresh
    mere_model *model = built(mere_network(mere_list(mere_esn(20)), .inputs = 1, .seed = 7));
    mere_spec *again = mere_spec_copy(mere_model_spec(model));
    mere_model_free(model);
    assert_ok(mere_spec_set_count(again, "seed", 1));
    model = built(again);
    mere_array weights;
    assert_ok(mere_model_weights(model, 0, "weights", &weights));
    assert_true(weights.values[0] == weight);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_written_zero_is_not_a_default),
        cmocka_unit_test(spelling_does_not_matter),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(absurd_sizes_are_refused),
        cmocka_unit_test(widths_are_worked_out_and_checked),
        cmocka_unit_test(the_seed_alone_decides_the_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
