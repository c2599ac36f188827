// Conceptors: their algebra, stored patterns, and filtering.
#include "support/exported.h"
#include "support/fitting.h"
#include "support/reference.h"

#include <math.h>

enum { N = 8, SIZE = N * N };

static void conceptor_of(size_t rows, size_t n, const double *states, double aperture, double *c) {
    assert_ok(mere_correlation(rows, n, states, c));
    assert_ok(mere_conceptor(n, c, aperture, c));
}

static void check_pair(vectors *file, double tolerance, double both[2][SIZE]) {
    static const char *const names[][2] = {{"inputs", "C_a"}, {"inputs_b", "C_b"}};
    for (size_t k = 0; k < 2; k++) {
        const mere_array states = vectors_array(file, names[k][0]);
        conceptor_of(states.rows, N, states.values, 3, both[k]);
        assert_matches(both[k], file, names[k][1], 1e-10);
    }
    double out[SIZE];
    assert_ok(mere_conceptor_and(N, both[0], both[1], tolerance, out));
    assert_matches(out, file, "a_and_b", 1e-8);
    assert_ok(mere_conceptor_or(N, both[0], both[1], tolerance, out));
    assert_matches(out, file, "a_or_b", 1e-8);
}

static void the_algebra_matches_the_reference(void **unused) {
    (void)unused;
    double both[2][SIZE];
    double out[SIZE];
    vectors *file = vectors_open("rate/jl_conceptor_ops");
    check_pair(file, 0, both);
    assert_ok(mere_correlation(30, N, vectors_array(file, "inputs").values, out));
    assert_matches(out, file, "R_a", 1e-12);
    assert_ok(mere_conceptor_singular_values(N, both[0], out));
    assert_matches(out, file, "singular_values_a", 1e-10);
    assert_ok(mere_conceptor_quota(N, both[0], out));
    assert_matches(out, file, "quota_a", 1e-10);
    assert_ok(mere_conceptor_adapt(N, both[0], 2.5, out));
    assert_matches(out, file, "adapted_a", 1e-10);
    assert_ok(mere_conceptor_not(N, both[0], out));
    assert_matches(out, file, "not_a", 1e-10);
    assert_ok(mere_conceptor_morph(N, 2, (double *)both, (double[]){0.3, 0.7}, out));
    assert_matches(out, file, "morphed", 1e-10);
    vectors_close(file);

    file = vectors_open("rate/jl_conceptor_singular");
    check_pair(file, 1e-10, both);
    check_pair(file, 0, both);
    vectors_close(file);
}

static double quota_after(size_t n, const double *c, double factor) {
    double *adapted = zeros(n * n);
    double quota = 0;
    assert_ok(mere_conceptor_adapt(n, c, factor, adapted));
    assert_ok(mere_conceptor_quota(n, adapted, &quota));
    free(adapted);
    return quota;
}

static void rounding_in_a_null_direction_never_opens(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < 50; seed++) {
        const size_t rank = 1 + seed % 7;
        double *states = noise(rank * N, seed);
        double c[SIZE];
        conceptor_of(rank, N, states, 1 + (double)seed, c);
        assert_close(quota_after(N, c, INFINITY), (double)rank / N, 1e-12);
        assert_close(quota_after(N, c, 0), 0, 1e-12);
        free(states);
    }
}

static double *sine(size_t rows, double period) {
    double *values = zeros(rows);
    for (size_t t = 0; t < rows; t++) {
        values[t] = sin(2 * M_PI * (double)t / period);
    }
    return values;
}

// A driven reservoir's conceptors have eigenvalues all the way down to rounding.
static void the_laws_hold_for_ill_conditioned_conceptors(void **unused) {
    (void)unused;
    enum { NEURONS = 40, AREA = NEURONS * NEURONS, ROWS = 500, WARMUP = 200 };
    static double r[2][AREA], c[2][AREA], got[AREA], wanted[AREA];
    mere_model *model = built(mere_network(mere_list(mere_esn(NEURONS)), .inputs = 1));
    for (size_t k = 0; k < 2; k++) {
        double *inputs = sine(ROWS, 8.83 + (double)k);
        double *states = outputs_of(model, NULL, ROWS, inputs);
        assert_ok(
            mere_correlation(ROWS - WARMUP, NEURONS, states + (size_t)WARMUP * NEURONS, r[k]));
        assert_ok(mere_conceptor(NEURONS, r[k], 10, c[k]));
        free(states);
        free(inputs);
    }
    assert_ok(mere_conceptor_and(NEURONS, c[0], c[0], 0, got));
    assert_ok(mere_conceptor(NEURONS, r[0], 10 * M_SQRT1_2, wanted));
    assert_all_close(got, wanted, AREA, 1e-9);

    assert_ok(mere_conceptor_or(NEURONS, c[0], c[1], 0, got));
    assert_ok(mere_conceptor_morph(NEURONS, 2, (double *)r, (double[]){1, 1}, wanted));
    assert_ok(mere_conceptor(NEURONS, wanted, 10, wanted));
    assert_all_close(got, wanted, AREA, 1e-9);
    mere_model_free(model);
}

static void bad_matrices_are_refused(void **unused) {
    (void)unused;
    const double half[] = {0.5, 0, 0, 0.5};
    double out[4];
    assert_refused(mere_conceptor_not(2, (double[]){1, 1, 0, 1}, out), MERE_EINVAL, "symmetric");
    assert_refused(mere_conceptor_not(1, (double[]){NAN}, out), MERE_EINVAL, "nan");
    assert_refused(mere_conceptor_or(2, half, (double[]){2, 0, 0, 1}, 0, out), MERE_EINVAL,
                   "from 1 to 2");
    assert_refused(mere_conceptor(2, half, 0, out), MERE_EINVAL, "aperture");
    assert_refused(mere_conceptor_adapt(2, half, -1, out), MERE_EINVAL, "factor");
    assert_refused(mere_correlation(0, 2, half, out), MERE_EINVAL, "empty");
}

static void stored_patterns_match_the_reference(void **unused) {
    (void)unused;
    enum { NEURONS = 10, AREA = NEURONS * NEURONS, DISCARD = 5, STEPS = 25 };
    vectors *file = vectors_open("rate/jl_conceptor_load");
    mere_model *model =
        built(mere_network(mere_list(reference_cell("esn", file, "")), .inputs = 1));
    const mere_series patterns[] = {{60, vectors_array(file, "inputs").values, NULL},
                                    {60, vectors_array(file, "inputs_b").values, NULL}};
    mere_patterns_options options = {MERE_PATTERNS_DEFAULTS};
    double conceptors[2 * AREA];
    mere_model *loaded = NULL;
    assert_refused(mere_store_patterns(model, patterns, 2, NULL, &loaded, conceptors), MERE_EINVAL,
                   "warmup of 500");
    options.warmup = 15;
    options.start = vectors_array(file, "x_start").values;
    assert_ok(mere_store_patterns(model, patterns, 2, &options, &loaded, conceptors));
    assert_matches(conceptors, file, "C_a", 1e-8);
    assert_matches(conceptors + AREA, file, "C_b", 1e-8);
    mere_array weights;
    assert_ok(mere_model_weights(loaded, 0, "weights", &weights));
    assert_matches(weights.values, file, "W_loaded", 1e-8);
    assert_matches(readout_values(loaded, "weights"), file, "Wout", 1e-8);

    double *ignored = noise(DISCARD + STEPS, 1);
    double out[(DISCARD + STEPS) * NEURONS];
    assert_ok(mere_features(loaded, NULL, DISCARD + STEPS, ignored, out, NULL));
    assert_matches(out + (size_t)DISCARD * NEURONS, file, "generated_states", 1e-8);
    assert_ok(mere_run(loaded, NULL, DISCARD + STEPS, ignored, out, NULL));
    assert_matches(out + DISCARD, file, "generated", 1e-8);
    assert_export_matches(loaded, DISCARD + STEPS, ignored, 1e-9);
    assert_ok(mere_attenuation(loaded, DISCARD, STEPS, out));
    assert_matches(out, file, "attenuation", 1e-8);

    // a conceptor of zeros removes everything
    size_t best = 0;
    assert_ok(mere_compare_apertures(loaded, DISCARD, STEPS, 3, (double[]){0, 1, 0.1}, out, &best));
    assert_close(out[0], 1, 1e-12);
    assert_matches(out + 1, file, "attenuation", 1e-8);
    assert_int_equal(best, 1);

    assert_refused(mere_set_conceptor(model, conceptors), MERE_EINVAL, "has no conceptor");
    free(ignored);
    mere_model_free(loaded);
    mere_model_free(model);
    vectors_close(file);
}

static void a_state_runs_on_into_another_pattern(void **unused) {
    (void)unused;
    enum { NEURONS = 60, ROWS = 900, STEPS = 200 };
    const size_t periods[] = {5, 8};
    double *waves[] = {sine(ROWS, 5), sine(ROWS, 8)};
    const mere_series patterns[] = {{ROWS, waves[0], NULL}, {ROWS, waves[1], NULL}};
    mere_model *model = built(
        mere_network(mere_list(mere_esn(NEURONS, .input_weights = mere_normal(1.5))), .inputs = 1));
    mere_model *loaded = NULL;
    double *conceptors = zeros((size_t)2 * NEURONS * NEURONS);
    assert_ok(mere_store_patterns(model, patterns, 2, NULL, &loaded, conceptors));
    mere_state *state = rested(loaded);
    for (size_t k = 0; k < 2; k++) {
        double out[STEPS];
        assert_ok(mere_set_conceptor(loaded, conceptors + k * NEURONS * NEURONS));
        assert_ok(mere_forecast(loaded, state, STEPS, out, NULL));
        double energy = 0;
        for (size_t t = STEPS - 40; t < STEPS; t++) {
            assert_close(out[t], out[t - periods[k]], 0.05);
            energy += out[t] * out[t] / 40;
        }
        assert_close(energy, 0.5, 0.05);
        free(waves[k]);
    }
    mere_state_free(state);
    free(conceptors);
    mere_model_free(loaded);
    mere_model_free(model);
}

// With one feature, a conceptor is a number, and the fit has a closed form.
static void filtering_has_its_closed_form(void **unused) {
    (void)unused;
    const mere_series series[] = {{2, (double[]){1, -1}, (double[]){1, 0}},
                                  {2, (double[]){2, 2}, (double[]){3, 1}}};
    mere_model *model =
        built(mere_network(mere_list(mere_ridge(0.1, .intercept = false)), .inputs = 1));
    double conceptors[2];
    assert_ok(mere_fit_filtered(model, series, 2, 1, NULL, conceptors));
    assert_all_close(conceptors, ((double[]){0.5, 0.8}), 2, 1e-12);
    const double weight = (0.5 * 1 + 1.6 * (3 + 1)) / (2 * 0.5 * 0.5 + 2 * 1.6 * 1.6 + 0.1);
    mere_model *filtered = NULL;
    double out = 0;
    assert_ok(mere_filter_features(model, &conceptors[1], &filtered));
    assert_ok(mere_run(filtered, NULL, 1, (double[]){3}, &out, NULL));
    assert_close(out, weight * 0.8 * 3, 1e-12);
    assert_refused(mere_attenuation(model, 0, 1, &out), MERE_EINVAL, "one esn");
    mere_model_free(filtered);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_algebra_matches_the_reference),
        cmocka_unit_test(rounding_in_a_null_direction_never_opens),
        cmocka_unit_test(the_laws_hold_for_ill_conditioned_conceptors),
        cmocka_unit_test(bad_matrices_are_refused),
        cmocka_unit_test(stored_patterns_match_the_reference),
        cmocka_unit_test(a_state_runs_on_into_another_pattern),
        cmocka_unit_test(filtering_has_its_closed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
