// Recursive least squares and the delta rule.
//
// py_rls, py_rls_forgetting and py_feedback_rls are not compared: ReservoirPy keeps its bias as a
// running mean outside P, so its result is not a least-squares fit. The `outputs` of the other
// files are left out too, since they have already seen their targets.
#include "base/memory.h"
#include "support/models.h"
#include "support/vectors.h"

#include <math.h>

static const double *held(const mere_model *model, const char *name) {
    mere_array array;
    assert_ok(mere_model_weights(model, mere_model_about(model).layer_count - 1, name, &array));
    return array.values;
}

static mere_model *learned_from(vectors *file, const char *key, mere_spec *readout) {
    const mere_array features = vectors_array(file, key);
    const mere_array targets = vectors_array(file, "targets");
    mere_model *model =
        built(mere_network(mere_list(readout), .inputs = features.cols, .outputs = targets.cols));
    assert_ok(mere_learn_features(
        model, &(mere_series){features.rows, features.values, targets.values}, NULL));
    return model;
}

static void check_weights(vectors *file, const char *key, mere_spec *readout, const char *path) {
    mere_model *model = learned_from(file, key, readout);
    assert_matches(held(model, "weights"), file, path, 1e-9);
    if (vectors_has(file, "bout")) {
        assert_matches(held(model, "bias"), file, "bout", 1e-9);
    }
    mere_model_free(model);
}

static void reference_vectors(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/py_rls_nobias");
    check_weights(file, "inputs", mere_rls(0.01, .intercept = false), "Wout");
    vectors_close(file);
    file = vectors_open("rate/py_lms");
    check_weights(file, "inputs", mere_lms(0.05), "Wout");
    vectors_close(file);
    file = vectors_open("rate/py_lms_nobias");
    check_weights(file, "inputs", mere_lms(0.03, .intercept = false), "Wout");
    vectors_close(file);

    file = vectors_open("spiking/readout_training");
    check_weights(file, "voltages",
                  mere_rls(vectors_number(file, "rls.1.delta"), .intercept = false,
                           .forgetting = vectors_number(file, "rls.1.lambda")),
                  "rls.1.W_out");
    check_weights(file, "voltages",
                  mere_lms(vectors_number(file, "delta_rule.lr"), .intercept = false,
                           .weights = vectors_weights(file, "delta_rule.W_out_start")),
                  "delta_rule.W_out");
    vectors_close(file);
}

enum { ROWS = 300, WIDTH = 7, AUGMENTED = WIDTH + 1 };

// The textbook recursion, with a constant feature.
static void plain_rls(const double *x, const double *y, double forgetting, double *predictions) {
    double p[AUGMENTED][AUGMENTED] = {{0}};
    double w[AUGMENTED] = {0};
    for (size_t i = 0; i < AUGMENTED; i++) {
        p[i][i] = 10;
    }
    for (size_t t = 0; t < ROWS; t++) {
        double z[AUGMENTED];
        double k[AUGMENTED] = {0};
        double spread = forgetting;
        predictions[t] = 0;
        for (size_t i = 0; i < AUGMENTED; i++) {
            z[i] = i < WIDTH ? x[t * WIDTH + i] : 1;
            predictions[t] += w[i] * z[i];
        }
        for (size_t e = 0; e < (size_t)AUGMENTED * AUGMENTED; e++) {
            const double term = p[e / AUGMENTED][e % AUGMENTED] * z[e % AUGMENTED];
            k[e / AUGMENTED] += term;
            spread += z[e / AUGMENTED] * term;
        }
        for (size_t i = 0; !isnan(y[t]) && i < AUGMENTED; i++) {
            w[i] += k[i] * (y[t] - predictions[t]) / spread;
            for (size_t j = 0; j < AUGMENTED; j++) {
                p[i][j] = (p[i][j] - k[i] * k[j] / spread) / forgetting;
            }
        }
    }
}

static void predictions_come_before_their_targets_in_any_parts(void **unused) {
    (void)unused;
    double *x = noise((size_t)ROWS * WIDTH, 1);
    double *y = noise(ROWS, 2);
    y[0] = y[70] = y[71] = NAN;
    const double forgettings[] = {1, 0.97, 0.7};
    for (size_t f = 0; f < MERE_LENGTH(forgettings); f++) {
        double wanted[ROWS];
        plain_rls(x, y, forgettings[f], wanted);
        for (size_t part = 1; part < 1000; part *= 7) {
            mere_model *model =
                built(mere_network(mere_list(mere_rls(0.1, .forgetting = forgettings[f])),
                                   .inputs = WIDTH, .outputs = 1));
            double got[ROWS];
            for (size_t t = 0; t < ROWS; t += part) {
                const mere_series rows = {mere_min(part, ROWS - t), x + t * WIDTH, y + t};
                assert_ok(mere_learn(model, NULL, &rows, NULL, got + t));
            }
            assert_all_close(got, wanted, ROWS, 1e-9);
            mere_model_free(model);
        }
    }
    free(x);
    free(y);
}

// Forgetting this fast cuts every block to one row, and this width shares each among the threads.
static void single_rows_in_one_call_equal_separate_calls_on_any_processor(void **unused) {
    (void)unused;
    enum { WIDE = 517, FEW = 4 };
    double *x = noise((size_t)FEW * WIDE, 1);
    double *y = noise(FEW, 2);
    for (size_t i = 0; use_instruction_set(i); i++) {
        double predictions[2][FEW];
        for (size_t apart = 0; apart < 2; apart++) {
            mere_set_threads(apart ? 1 : 3);
            mere_model *model = built(mere_network(mere_list(mere_rls(1, .forgetting = 0.09)),
                                                   .inputs = WIDE, .outputs = 1));
            for (size_t t = 0, part = apart ? 1 : FEW; t < FEW; t += part) {
                assert_ok(mere_learn(model, NULL, &(mere_series){part, x + t * WIDE, y + t}, NULL,
                                     predictions[apart] + t));
            }
            mere_model_free(model);
        }
        assert_all_close(predictions[0], predictions[1], FEW, 1e-12);
    }
    mere_set_threads(0);
    free(x);
    free(y);
}

static double *wave(size_t rows) {
    double *values = zeros(rows);
    for (size_t t = 0; t < rows; t++) {
        values[t] = sin(0.2 * (double)t);
    }
    return values;
}

static mere_model *reservoir_with(mere_spec *readout) {
    return built(mere_network(mere_list(mere_esn(30), mere_pad(), readout), .inputs = 1,
                              .standardise = true));
}

static void fitting_equals_ridge_and_starts_afresh(void **unused) {
    (void)unused;
    double *u = noise(900, 3);
    double *y = noise(900, 4);
    const mere_series series[] = {{500, u, y}, {400, u + 500, y + 500}};
    const mere_fit_options options = {.warmup = 20};
    mere_model *ridge = reservoir_with(mere_ridge(1e-3, .intercept = false));
    mere_model *rls = reservoir_with(mere_rls(1e-3, .intercept = false));
    assert_refused(mere_learn(rls, NULL, series, NULL, NULL), MERE_EINVAL, "scaling");
    assert_ok(mere_fit(ridge, NULL, series, 2, &options));
    assert_refused(mere_learn(ridge, NULL, series, NULL, NULL), MERE_EINVAL, "rls or lms");
    for (size_t round = 0; round < 2; round++) {
        assert_ok(mere_fit(rls, NULL, series, 2, &options));
        assert_all_close(held(rls, "weights"), held(ridge, "weights"), 31, 1e-7);
        y[19] = y[519] = 50;  // inside the warm-up
    }
    mere_model_free(ridge);
    mere_model_free(rls);
    free(u);
    free(y);
}

// A sine excites few directions, and forgetting inflates all the others.
static void forgetting_on_a_weak_signal_stays_accurate(void **unused) {
    (void)unused;
    enum { LONG = 20000 };
    double *u = wave(LONG + 1);
    double *got = zeros(LONG);
    mere_model *model =
        built(mere_network(mere_list(mere_esn(30), mere_rls(.forgetting = 0.95)), .inputs = 1));
    assert_ok(mere_learn(model, NULL, &(mere_series){LONG, u, u + 1}, NULL, got));
    assert_all_close(got + 500, u + 501, LONG - 500, 1e-4);
    mere_model_free(model);
    free(u);
    free(got);
}

static void force_learns_to_make_a_wave_without_input(void **unused) {
    (void)unused;
    enum { TAUGHT = 2000, FREE = 200 };
    double *y = wave(TAUGHT + FREE);
    double *silence = zeros(TAUGHT);
    mere_model *model = built(mere_network(
        mere_list(mere_esn(100, .weights = mere_sparse(.radius = 1.3), .leak = mere_constant(0.3),
                           .feedback_weights = mere_uniform(1)),
                  mere_rls(0.1)),
        .inputs = 1));
    mere_state *state = rested(model);
    assert_ok(mere_learn(model, state, &(mere_series){TAUGHT, silence, y}, NULL, NULL));
    double *got = outputs_of(model, state, FREE, silence);
    assert_all_close(got, y + TAUGHT, FREE, 0.05);
    mere_state_free(state);
    mere_model_free(model);
    free(y);
    free(silence);
    free(got);
}

static void the_default_rate_suits_any_scale_and_a_wild_one_changes_nothing(void **unused) {
    (void)unused;
    double *x = noise((size_t)ROWS * 2, 5);
    double y[ROWS];
    for (size_t t = 0; t < ROWS; t++) {
        x[2 * t] *= 1e6;
        x[2 * t + 1] *= 1e6;
        y[t] = 3 * x[2 * t] - x[2 * t + 1];
    }
    const mere_series series = {ROWS, x, y};
    mere_model *model = built(mere_network(mere_list(mere_lms()), .inputs = 2, .outputs = 1));
    assert_ok(mere_fit(model, NULL, &series, 1, NULL));
    assert_all_close(held(model, "weights"), ((double[]){3, -1}), 2, 1e-9);
    mere_model_free(model);

    model = built(mere_network(mere_list(mere_lms(1, .weights = mere_constant(2))), .inputs = 2,
                               .outputs = 1));
    assert_refused(mere_learn(model, NULL, &series, NULL, NULL), MERE_ENUMERIC, "\"rate\"");
    const mere_series huge = {1, (double[]){1e200, 0}, y};
    assert_refused(mere_learn(model, NULL, &huge, NULL, NULL), MERE_ENUMERIC, "row 0");
    assert_all_close(held(model, "weights"), ((double[]){2, 2}), 2, 0);
    mere_model_free(model);
    free(x);
}

// The file has learned the first 20 of these rows, and holds the left root of P.
static void a_saved_readout_goes_on_learning(void **unused) {
    (void)unused;
    enum { LEARNED = 20, ALL = 40 };
    double x[ALL][3];
    double y[ALL];
    for (int t = 0; t < ALL; t++) {
        x[t][0] = t % 7;
        x[t][1] = t * t % 11;
        x[t][2] = t % 7 + t % 2;
        y[t] = t % 5;
    }
    mere_model *saved = NULL;
    assert_ok(mere_load(MERE_TESTS_FOLDER "/io/version1_rls.mere", &saved, NULL));
    assert_ok(
        mere_learn_features(saved, &(mere_series){ALL - LEARNED, x[LEARNED], y + LEARNED}, NULL));
    mere_model *fresh = built(mere_network(mere_list(mere_rls(0.1)), .inputs = 3, .outputs = 1));
    assert_ok(mere_learn_features(fresh, &(mere_series){ALL, x[0], y}, NULL));
    assert_all_close(held(saved, "weights"), held(fresh, "weights"), 3, 1e-10);
    mere_model_free(saved);
    mere_model_free(fresh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_vectors),
        cmocka_unit_test(predictions_come_before_their_targets_in_any_parts),
        cmocka_unit_test(single_rows_in_one_call_equal_separate_calls_on_any_processor),
        cmocka_unit_test(a_saved_readout_goes_on_learning),
        cmocka_unit_test(fitting_equals_ridge_and_starts_afresh),
        cmocka_unit_test(forgetting_on_a_weak_signal_stays_accurate),
        cmocka_unit_test(force_learns_to_make_a_wave_without_input),
        cmocka_unit_test(the_default_rate_suits_any_scale_and_a_wild_one_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
