#include "base/random.h"
#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { ROWS = 400, SAMPLES = 20000 };

static mere_criticality_report measured(const mere_model *model, const double *inputs,
                                        size_t trials) {
    mere_criticality_options options = {MERE_CRITICALITY_DEFAULTS};
    options.trials = trials;
    options.longest = 30;
    mere_criticality_report report;
    assert_ok(mere_criticality(model, ROWS, inputs, &options, &report));
    return report;
}

// ---- The exponent

static void the_exponent_of_a_known_law_is_recovered(void **unused) {
    (void)unused;
    enum { MOST = 3000 };
    size_t *values = calloc(SAMPLES, sizeof *values);
    double *below = zeros(MOST + 1);
    mere_random random = mere_random_from(1);
    for (int tenths = 5; tenths <= 25; tenths += 10) {
        for (size_t x = 1; x <= MOST; x++) {
            below[x] = below[x - 1] + pow((double)x, -tenths / 10.0);
        }
        for (size_t i = 0; i < SAMPLES; i++) {
            const double drawn = mere_random_unit(&random) * below[MOST];
            for (values[i] = 1; below[values[i]] < drawn; values[i]++) {
            }
        }
        mere_power_law law;
        assert_ok(mere_fit_power_law(values, SAMPLES, 2, SIZE_MAX, &law));
        assert_that(law.error < 0.03 && fabs(law.exponent - tenths / 10.0) < 3 * law.error);
        assert_close(law.densities[0], 1 / below[MOST], 0.01);
        assert_close(law.law[3] / ((below[15] - below[7]) / 8 / below[MOST]), 1, 0.1);
    }
    free(below);
    free(values);
}

static void a_critical_branching_process_gives_three_halves(void **unused) {
    (void)unused;
    enum { MOST = 2000 };
    size_t *sizes = calloc(SAMPLES, sizeof *sizes);
    mere_random random = mere_random_from(2);
    for (size_t i = 0; i < SAMPLES; i++) {
        for (size_t waiting = 1; waiting > 0 && sizes[i] <= MOST; waiting--, sizes[i]++) {
            for (int child = 0; child < 8; child++) {
                waiting += mere_random_below(&random, 8) == 0;
            }
        }
    }
    mere_power_law law;
    assert_ok(mere_fit_power_law(sizes, SAMPLES, 2, MOST, &law));
    assert_close(law.exponent, 1.5, 0.02);

    assert_ok(mere_fit_power_law(sizes, 10, 2, MOST, &law));
    assert_that(isnan(law.exponent));
    assert_ok(mere_fit_power_law(NULL, 0, 1, MOST, &law));
    assert_that(isnan(law.exponent) && law.bins == 0);
    free(sizes);
}

// ---- Networks whose answer is known

// Silent neurons without memory, in which a spike of j makes i fire if parent(i) is j.
static mere_model *forest(size_t n, size_t (*parent)(size_t), mere_neuron neuron,
                          size_t micro_steps) {
    double *w = zeros(n * n);
    for (size_t i = 0; i < n; i++) {
        if (parent(i) < n) {
            w[i * n + parent(i)] = 4;
        }
    }
    mere_spec *weights = mere_weights_from(&(mere_array){.rows = n, .cols = n, .values = w});
    free(w);
    return built(mere_network(
        mere_list(mere_spiking(n, .weights = weights, .neuron = neuron, .micro_steps = micro_steps,
                               .bias = mere_constant(0), .leak = mere_constant(0.5))),
        .inputs = 1));
}

static size_t in_a_ring(size_t i) {
    return (i + 1) % 20;
}

static size_t in_chains_of_four(size_t i) {
    return i % 4 ? i - 1 : SIZE_MAX;
}

static void a_ring_is_exactly_critical(void **unused) {
    (void)unused;
    double *silence = zeros(ROWS);
    const mere_neuron kinds[] = {MERE_LIF_DISCRETE, MERE_LIF_FIRE_FIRST};
    for (size_t k = 0; k < 4; k++) {
        mere_model *model = forest(20, in_a_ring, kinds[k % 2], k < 2 ? 1 : 4);
        mere_criticality_report report = measured(model, silence, 50);
        assert_close(report.perturbation_ratio, 1, 1e-9);
        assert_that(report.regime == MERE_CRITICAL);
        assert_that(report.firing_rate == 0 && isnan(report.activity_ratio));
        assert_that(report.avalanches == 50 && report.unfinished == 50);
        assert_that((k >= 2 || report.sizes[0] == 31) && isnan(report.size_law.exponent));
        mere_criticality_release(&report);
        mere_model_free(model);
    }
    free(silence);
}

static void avalanches_in_chains_reach_their_ends(void **unused) {
    (void)unused;
    double *silence = zeros(ROWS);
    mere_model *model = forest(20, in_chains_of_four, MERE_LIF_DISCRETE, 1);
    mere_criticality_report report = measured(model, silence, 4000);
    assert_close(report.perturbation_ratio, 0.75, 0.025);
    assert_close(report.perturbation_error / sqrt(0.75 * 0.25 / 4000), 1, 0.05);
    assert_that(report.regime == MERE_SUBCRITICAL && report.unfinished == 0);
    double shares[4] = {0};
    for (size_t i = 0; i < report.avalanches; i++) {
        assert_that(report.sizes[i] == report.durations[i] && report.sizes[i] <= 4);
        shares[report.sizes[i] - 1] += 1.0 / 4000;
    }
    assert_all_close(shares, ((double[]){0.25, 0.25, 0.25, 0.25}), 4, 0.025);
    mere_criticality_release(&report);
    mere_model_free(model);
    free(silence);
}

static mere_model *unconnected(double bias) {
    return built(mere_network(
        mere_list(mere_spiking(50, .weights = mere_constant(0), .bias = mere_constant(bias),
                               .leak = mere_constant(1), .input_weights = mere_constant(2))),
        .inputs = 1));
}

static void only_the_perturbation_ratio_sees_that_there_are_no_weights(void **unused) {
    (void)unused;
    double *inputs = zeros(ROWS);
    for (size_t t = 0; t < ROWS; t++) {
        inputs[t] = t % 8 < 4;  // all fire for four steps, of which three are followed by spikes
    }
    mere_model *model = unconnected(0);
    mere_criticality_report report = measured(model, inputs, 200);
    assert_that(report.perturbation_ratio == 0 && report.firing_rate == 0.5);
    assert_close(report.activity_ratio, 0.75, 1e-12);
    mere_criticality_release(&report);

    mere_model *tuned = model;
    mere_strength_report search;
    assert_ok(mere_tune_input_strength(model, ROWS, inputs, NULL, &tuned, &search));
    assert_that(!search.found && !tuned && strstr(search.summary, "stays below 1"));
    mere_model_free(model);

    model = unconnected(2);
    report = measured(model, inputs, 20);
    assert_that(report.regime == MERE_SATURATED && report.activity_ratio == 1);
    mere_criticality_release(&report);
    mere_model_free(model);
    free(inputs);
}

// ---- Tuning

// Two neurons hear each spike with weight 0.3, and rest at the input strength. So the ratio jumps
// from 0 to 2 at a strength of 0.7, and falls again past 1, where they fire anyway.
static void tuning_takes_the_lower_crossing(void **unused) {
    (void)unused;
    enum { N = 12 };
    double w[N][N] = {{0}};
    double ones[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        w[(i + 1) % N][i % N] = w[(i + 2) % N][i % N] = 0.3;
        ones[i] = 1;
    }
    mere_spec *weights = mere_weights_from(&(mere_array){.rows = N, .cols = N, .values = w[0]});
    mere_model *model = built(mere_network(
        mere_list(mere_spiking(N, .weights = weights, .bias = mere_constant(0),
                               .leak = mere_constant(1), .input_weights = mere_constant(1)),
                  mere_ridge(1)),
        .inputs = 1));
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, ones, ones}, 1, NULL));
    mere_model *tuned = NULL;
    mere_strength_report search;
    assert_ok(mere_tune_input_strength(model, ROWS, ones, NULL, &tuned, &search));
    assert_that(search.found && !mere_model_about(tuned).ready);
    assert_close(search.input_strength, 0.7, 0.005);
    const mere_spiking_options *given = mere_spec_options(mere_model_layer(tuned, 0).spec);
    assert_that(given->input_strength == search.input_strength);
    for (size_t i = 1; i < search.count; i++) {
        assert_that(search.strengths[i] > search.strengths[i - 1]);
        assert_that(search.ratios[i] == (search.strengths[i] > 0.7 ? 2 : 0));
    }
    mere_model_free(tuned);
    mere_model_free(model);
}

// Silent neurons without memory, with two links each whose weights are spread evenly in logarithm.
// So the ratio is the share of weights above 1, times 2, whatever the input strength.
static mere_model *graded(double scale) {
    enum { N = 200 };
    double *w = zeros((size_t)N * N);
    for (size_t j = 0; j < N; j++) {
        w[(j + 1) % N * N + j] = scale * exp2(((double)j + 0.25) / N * 2 - 1);
        w[(j + 101) % N * N + j] = scale * exp2(((double)j + 0.75) / N * 2 - 1);
    }
    mere_spec *weights = mere_weights_from(&(mere_array){.rows = N, .cols = N, .values = w});
    free(w);
    return built(
        mere_network(mere_list(mere_spiking(N, .weights = weights, .bias = mere_constant(0),
                                            .leak = mere_constant(1))),
                     .inputs = 1));
}

static void trials_go_on_until_the_regime_is_clear(void **unused) {
    (void)unused;
    double *silence = zeros(ROWS);
    const struct {
        double ratio;
        mere_regime regime;
        size_t least, most;
    } cases[] = {{0.5, MERE_SUBCRITICAL, 1, 2000},
                 {0.87, MERE_SUBCRITICAL, 4000, 32000},
                 {0.9, MERE_UNDECIDED, 100000, SIZE_MAX}};
    for (size_t i = 0; i < 3; i++) {
        mere_model *model = graded(exp2(cases[i].ratio - 1));
        mere_criticality_options options = {MERE_CRITICALITY_DEFAULTS};
        options.longest = 1;
        mere_criticality_report report;
        assert_ok(mere_criticality(model, ROWS, silence, &options, &report));
        assert_int_equal(report.regime, cases[i].regime);
        assert_in_range(report.trials, cases[i].least, cases[i].most);
        assert_that(fabs(report.perturbation_ratio - cases[i].ratio) <
                    4 * report.perturbation_error);
        mere_criticality_release(&report);
        mere_model_free(model);
    }
    free(silence);
}

static void a_flat_curve_names_no_strength_and_the_gain_moves_instead(void **unused) {
    (void)unused;
    double *silence = zeros(ROWS);
    mere_model *model = graded(1);
    mere_criticality_options options = {MERE_CRITICALITY_DEFAULTS, .moves = MERE_MOVE_STRENGTH};
    options.trials = 1000;
    mere_strength_report search;
    assert_ok(mere_tune_input_strength(model, 20, silence, &options, NULL, &search));
    assert_that(!search.found && strstr(search.summary, "No input strength stands out"));
    mere_model_free(model);

    model = graded(0.25);
    options.moves = MERE_MOVE_EITHER;
    options.trials = 4000;
    assert_ok(mere_tune_input_strength(model, 20, silence, &options, NULL, &search));
    assert_that(search.found && search.input_strength == 1);
    assert_close(search.recurrent_gain / 4, 1, 0.05);
    mere_model_free(model);
    free(silence);
}

static void bad_arguments_are_refused(void **unused) {
    (void)unused;
    double *inputs = noise(ROWS, 0);
    mere_model *rate = built(mere_network(mere_list(mere_esn(10)), .inputs = 1));
    mere_model *two =
        built(mere_network(mere_list(mere_spiking(20), mere_spiking(20)), .inputs = 1));
    mere_criticality_report report;
    mere_criticality_options options = {MERE_CRITICALITY_DEFAULTS};
    assert_refused(mere_criticality(rate, ROWS, inputs, NULL, &report), MERE_EINVAL, "no spiking");
    assert_refused(mere_criticality(two, ROWS, inputs, NULL, &report), MERE_EINVAL, "choose");
    options.layer = 1;
    assert_refused(mere_criticality(two, 1, inputs, &options, &report), MERE_EINVAL, "2 rows");
    options.progress = &cancelling;
    assert_refused(mere_criticality(two, ROWS, inputs, &options, &report), MERE_ECANCELLED, "");
    inputs[7] = INFINITY;
    assert_refused(mere_criticality(two, ROWS, inputs, &options, &report), MERE_EINVAL, "row 7");
    options.trials = 0;
    assert_refused(mere_criticality(two, ROWS, inputs, &options, &report), MERE_EINVAL, "trials");
    mere_model_free(two);
    mere_model_free(rate);
    free(inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exponent_of_a_known_law_is_recovered),
        cmocka_unit_test(a_critical_branching_process_gives_three_halves),
        cmocka_unit_test(a_ring_is_exactly_critical),
        cmocka_unit_test(avalanches_in_chains_reach_their_ends),
        cmocka_unit_test(only_the_perturbation_ratio_sees_that_there_are_no_weights),
        cmocka_unit_test(tuning_takes_the_lower_crossing),
        cmocka_unit_test(trials_go_on_until_the_regime_is_clear),
        cmocka_unit_test(a_flat_curve_names_no_strength_and_the_gain_moves_instead),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
