// Intrinsic and local plasticity: against ReservoirPy, and as part of fitting.
#include "support/models.h"
#include "support/reference.h"

#include <math.h>
#include <stdio.h>

static const double *held(const mere_model *model, size_t layer, const char *name) {
    mere_array array;
    assert_ok(mere_model_weights(model, layer, name, &array));
    return array.values;
}

// Learns from the file's inputs, and checks what was learned and the states that follow.
static void check_learning(mere_spec *cell, vectors *file, size_t warmup,
                           const char *const (*learned)[2]) {
    const mere_array inputs = vectors_array(file, "inputs");
    const mere_array later = vectors_array(file, "test_inputs");
    assert_ok(mere_spec_set_real(cell, "leak", vectors_number(file, "params.leak")));
    assert_ok(mere_spec_set_real(cell, "epochs", vectors_number(file, "params.epochs")));
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
            const double tolerance = precision == MERE_F64 ? 1e-11 : 1e-4;
            mere_model *model =
                built(mere_network(mere_list(mere_spec_copy(cell)), .precision = precision));
            mere_state *state = rested(model);
            // the second fit must forget the first
            for (int fit = 0; fit < 2; fit++) {
                assert_ok(mere_fit_plasticity(model, state,
                                              &(mere_series){inputs.rows, inputs.values, NULL}, 1,
                                              &(mere_fit_options){.warmup = warmup}));
            }
            for (const char *const(*names)[2] = learned; (*names)[0]; names++) {
                assert_matches(held(model, 0, (*names)[0]), file, (*names)[1], tolerance);
            }
            double *states = outputs_of(model, state, later.rows, later.values);
            assert_matches(states, file, "test_states", tolerance);
            free(states);
            mere_state_free(state);
            mere_model_free(model);
        }
    }
    mere_spec_free(cell);
    vectors_close(file);
}

static void intrinsic_plasticity_matches(void **unused) {
    (void)unused;
    for (int sigmoid = 0; sigmoid <= 1; sigmoid++) {
        vectors *file = vectors_open(sigmoid ? "rate/py_ip_sigmoid" : "rate/py_ip_tanh");
        mere_spec *cell = reference_cell("intrinsic_plasticity", file, "");
        assert_ok(mere_spec_set_text(cell, "activation", vectors_text(file, "params.activation")));
        assert_ok(mere_spec_set_real(cell, "mu", vectors_number(file, "params.mu")));
        assert_ok(mere_spec_set_real(cell, "learning_rate", 0.005));
        assert_ok(sigmoid ? MERE_OK : mere_spec_set_real(cell, "sigma", 0.4));
        check_learning(cell, file, 5,
                       (const char *const[][2]){{"gain", "gain"}, {"shift", "shift"}, {NULL}});
    }
}

static void each_local_rule_matches(void **unused) {
    (void)unused;
    static const char *const rules[] = {"oja", "anti_oja", "hebbian", "anti_hebbian", "bcm"};
    for (mere_local_rule rule = MERE_OJA; rule <= MERE_BCM; rule++) {
        char name[40];
        snprintf(name, sizeof name, "rate/py_local_%s", rules[rule]);
        vectors *file = vectors_open(name);
        mere_spec *cell = reference_cell("local_plasticity", file, "");
        assert_ok(mere_spec_set_text(cell, "rule", rules[rule]));
        assert_ok(mere_spec_set_real(cell, "learning_rate", 0.01));
        assert_ok(mere_spec_set_real(cell, "theta", rule == MERE_BCM ? 0.1 : 0));
        assert_ok(
            mere_spec_set_flag(cell, "normalise", rule == MERE_ANTI_OJA || rule == MERE_HEBBIAN));
        check_learning(cell, file, 0, (const char *const[][2]){{"weights", "W_after"}, {NULL}});
    }
}

static void outputs_take_the_wanted_distribution(void **unused) {
    (void)unused;
    enum { N = 20, ROWS = 2000 };
    double *u = noise(ROWS, 1);
    mere_model *model = built(mere_network(mere_list(
        mere_intrinsic_plasticity(N, .inputs = 1, .input_weights = mere_constant(1), .mu = 0.2,
                                  .sigma = 0.1, .epochs = 5, .learning_rate = 1e-4))));
    assert_ok(mere_fit_plasticity(model, NULL, &(mere_series){ROWS, u, NULL}, 1, NULL));
    double *x = outputs_of(model, NULL, ROWS, u);
    for (size_t i = 0; i < N; i++) {
        double sum = 0;
        double squares = 0;
        for (size_t t = 0; t < ROWS; t++) {
            sum += x[t * N + i] / ROWS;
            squares += x[t * N + i] * x[t * N + i] / ROWS;
        }
        assert_close(sum, 0.2, 0.02);
        assert_close(sqrt(squares - sum * sum), 0.1, 0.02);
    }
    free(x);
    free(u);
    mere_model_free(model);
}

// Sparse weights with rows of unequal length, and noise that depends on the clock.
static mere_model *two_plastic_cells(size_t epochs) {
    return built(mere_network(
        mere_list(mere_local_plasticity(300, .weights = mere_sparse(0.9, .per_column = true),
                                        .learning_rate = 1e-3, .epochs = epochs,
                                        .state_noise = 0.01, .noise_when = MERE_ALWAYS),
                  mere_intrinsic_plasticity(9, .epochs = epochs), mere_ridge(1e-6)),
        .inputs = 1));
}

static void assert_same_features(const mere_model *a, const mere_model *b, const double *u) {
    double first[20 * 9];
    double second[20 * 9];
    assert_ok(mere_features(a, NULL, 20, u, first, NULL));
    assert_ok(mere_features(b, NULL, 20, u, second, NULL));
    assert_all_close(first, second, sizeof first / sizeof *first, 1e-12);
}

static void adapting_by_rows_equals_adapting_at_once_and_is_saved(void **unused) {
    (void)unused;
    enum { ROWS = 100 };
    double *u = noise(ROWS, 2);
    mere_model *at_once = two_plastic_cells(0);
    mere_model *by_rows = two_plastic_cells(0);
    mere_model *before = NULL;
    assert_ok(mere_model_copy(by_rows, &before));
    mere_state *state = rested(by_rows);
    assert_ok(mere_adapt(at_once, NULL, ROWS, u, NULL, NULL));
    for (size_t t = 0; t < ROWS; t++) {
        assert_ok(mere_adapt(by_rows, state, 1, u + t, NULL, NULL));
    }
    assert_same_features(at_once, by_rows, u);
    assert_that(held(before, 0, "weights")[0] != held(by_rows, 0, "weights")[0]);
    assert_that(held(before, 1, "gain")[0] == 1 && held(by_rows, 1, "gain")[0] != 1);

    void *bytes = NULL;
    size_t size = 0;
    mere_model *loaded = NULL;
    assert_ok(mere_save_bytes(by_rows, NULL, &bytes, &size));
    assert_ok(mere_load_bytes(bytes, size, &loaded, NULL));
    assert_same_features(loaded, by_rows, u);
    free(bytes);
    free(u);
    mere_state_free(state);
    mere_model_free(loaded);
    mere_model_free(before);
    mere_model_free(by_rows);
    mere_model_free(at_once);
}

static void fitting_teaches_the_cells_first(void **unused) {
    (void)unused;
    double *u = noise(81, 3);
    const mere_series series = {80, u + 1, u};
    const mere_fit_options options = {.warmup = 10};
    mere_model *fitted = two_plastic_cells(2);
    mere_model *taught = two_plastic_cells(2);
    mere_model *frozen = two_plastic_cells(0);
    assert_ok(mere_fit(fitted, NULL, &series, 1, &options));
    assert_ok(mere_fit(fitted, NULL, &series, 1, &options));
    assert_ok(mere_fit_plasticity(taught, NULL, &series, 1, &options));
    assert_ok(mere_fit(frozen, NULL, &series, 1, &options));
    assert_same_features(fitted, taught, u);
    assert_that(held(fitted, 1, "gain")[0] != 1 && held(frozen, 1, "gain")[0] == 1);
    assert_refused(mere_fit_plasticity(frozen, NULL, &series, 1, NULL), MERE_EINVAL, "epochs");
    assert_refused(mere_fit_plasticity(taught, NULL, &series, 1, &(mere_fit_options){.warmup = 80}),
                   MERE_EINVAL, "warmup");
    free(u);
    mere_model_free(frozen);
    mere_model_free(taught);
    mere_model_free(fitted);
}

static void divergence_is_an_error_that_changes_nothing(void **unused) {
    (void)unused;
    double *u = noise(20, 4);
    mere_model *model = built(mere_network(mere_list(
        mere_local_plasticity(9, .inputs = 1, .rule = MERE_BCM, .learning_rate = 1e200))));
    mere_model *before = NULL;
    assert_ok(mere_model_copy(model, &before));
    assert_refused(mere_adapt(model, NULL, 20, u, NULL, NULL), MERE_ENUMERIC, "learning_rate");
    mere_state *state = rested(model);
    double out[9];
    assert_ok(mere_step(model, state, u, out));
    assert_refused(mere_adapt(model, state, 1, u, NULL, out), MERE_ENUMERIC, "after step 1");
    assert_same_features(model, before, u);
    free(u);
    mere_state_free(state);
    mere_model_free(before);
    mere_model_free(model);
}

static void options_that_do_not_apply_are_refused(void **unused) {
    (void)unused;
    const struct {
        mere_spec *spec;
        const char *words;
    } cases[] = {
        {mere_intrinsic_plasticity(5, .activation = MERE_RELU), "tanh or sigmoid"},
        {mere_intrinsic_plasticity(5, .activation = MERE_SIGMOID, .mu = 0), "above 0"},
        {mere_intrinsic_plasticity(5, .activation = MERE_SIGMOID, .sigma = 1), "sigma"},
        {mere_local_plasticity(5, .theta = 0.1), "bcm"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(mere_spec_check(cases[i].spec), MERE_EINVAL, cases[i].words);
        mere_spec_free(cases[i].spec);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intrinsic_plasticity_matches),
        cmocka_unit_test(each_local_rule_matches),
        cmocka_unit_test(outputs_take_the_wanted_distribution),
        cmocka_unit_test(adapting_by_rows_equals_adapting_at_once_and_is_saved),
        cmocka_unit_test(fitting_teaches_the_cells_first),
        cmocka_unit_test(divergence_is_an_error_that_changes_nothing),
        cmocka_unit_test(options_that_do_not_apply_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
