// Neurons, synapses and input spikes against closed forms.
#include "layers/spiking/fractional.h"
#include "layers/spiking/rig.h"

#include <math.h>

static double first_count(mere_spec *layer, mere_precision precision) {
    assert_ok(mere_spec_set_text(layer, "features", "spike_counts"));
    const rig r = rig_of(layer, precision);
    double *out = rig_run(r, 1, NULL);
    const double count = out[0];
    free(out);
    rig_free(r);
    return count;
}

static void only_discrete_neurons_must_pass_the_threshold(void **unused) {
    (void)unused;
    for (mere_precision p = MERE_F64; p <= MERE_F32; p++) {
        assert_close(first_count(LONE(1, 1, .neuron = MERE_LIF_DISCRETE), p), 0, 0);
        assert_close(first_count(LONE(1, 1.000001, .neuron = MERE_LIF_DISCRETE), p), 1, 0);
        assert_close(first_count(LONE(1, 0, .threshold = 0), p), 0, 0);
        assert_close(first_count(LONE(1, 0, .threshold = -1), p), 1, 0);
        assert_close(first_count(LONE(1, 0, .neuron = MERE_LIF_FIRE_FIRST, .leak = mere_constant(0),
                                      .initial_state = mere_constant(1)),
                                 p),
                     0, 0);
        assert_close(first_count(LONE(1, 1, .neuron = MERE_LIF_BIOPHYSICAL, .tau = 4), p), 1, 0);
        assert_close(first_count(LONE(1, 1, .neuron = MERE_LIF_RANDOM_WAIT, .tau = 4), p), 1, 0);
        assert_close(first_count(LONE(1, 1, .neuron = MERE_LIF_GRUNWALD), p), 1, 0);
        assert_close(first_count(LONE(1, 1, .neuron = MERE_LIF_CAPUTO, .order = 1), p), 1, 0);
    }
}

// D^0.7 V = 1 - V / 2 from V = 0, at t = 1, 5 and 10.
static void relax(mere_neuron neuron, size_t micro_steps, mere_precision precision, double *at) {
    mere_spec *layer = LONE(1, 1, .neuron = neuron, .threshold = 9, .micro_steps = micro_steps,
                            .memory = 11, .features = MERE_VOLTAGES);
    const bool caputo = neuron == MERE_LIF_CAPUTO;
    assert_ok(mere_spec_set_real(layer, caputo ? "conductance" : "tau", caputo ? 0.5 : 2));
    const rig r = rig_of(layer, precision);
    double *out = rig_run(r, 10, NULL);
    at[0] = out[0];
    at[1] = out[4];
    at[2] = out[9];
    free(out);
    rig_free(r);
}

static double mittag_leffler(double order, double x) {
    double sum = 0;
    for (int k = 0; k < 100; k++) {
        sum += pow(x, k) / tgamma(order * k + 1);
    }
    return sum;
}

static void fractional_neurons_converge_to_the_mittag_leffler_solution(void **unused) {
    (void)unused;
    const double times[] = {1, 5, 10};
    const double known[2][3] = {{0.8006868558, 1.4531672527, 1.6664063719},
                                {0.7948729258, 1.4538546935, 1.6670068476}};
    for (mere_neuron neuron = MERE_LIF_GRUNWALD; neuron <= MERE_LIF_CAPUTO; neuron++) {
        double coarse[3], fine[3], single[3];
        relax(neuron, 10, MERE_F64, coarse);
        assert_all_close(coarse, known[neuron - MERE_LIF_GRUNWALD], 3, 1e-10);
        relax(neuron, 800, MERE_F64, coarse);
        relax(neuron, 1600, MERE_F64, fine);
        relax(neuron, 1600, MERE_F32, single);
        for (size_t k = 0; k < 3; k++) {
            const double exact = 2 * (1 - mittag_leffler(0.7, -pow(times[k], 0.7) / 2));
            assert_close(fine[k], exact, 1e-4);
            assert_close((fine[k] - exact) / (coarse[k] - exact), 0.5, 0.1);
            assert_close(single[k], exact, 1e-3);
        }
    }
}

static void any_memory_is_a_few_exponentials(void **unused) {
    (void)unused;
    const double orders[] = {MERE_LEAST_ORDER, 0.05, 0.5, 0.95, 1 - 1e-9};
    const size_t lengths[] = {49, 333, MERE_MOST_LAGS};
    for (size_t k = 0; k < 30; k++) {
        const mere_lag_weights weights = {k % 2, orders[k / 2 % 5], lengths[k / 10]};
        mere_recall recall;
        assert_ok(mere_recall_init(&recall, weights, 1, 1));
        const double lag = (double)weights.lags;
        const double a = weights.order;
        double last = 0;
        for (size_t m = 0; m < recall.modes; m++) {
            last += recall.mode[m].weight * recall.mode[m].leaving / (1 - recall.mode[m].loss);
        }
        const double truth = k % 2 ? pow(lag + 1, 1 - a) - pow(lag, 1 - a)
                                   : exp(lgamma(lag - a) - lgamma(lag + 1)) / tgamma(-a);
        assert_close(last, truth, k % 2 ? 1e-11 : 1e-13);
    }
}

static void refractory_times_are_whole_micro_steps(void **unused) {
    (void)unused;
    const double cases[][3] = {{0.3, 10, 3}, {2, 10, 20}, {1.6, 1, 2}, {0.4, 1, 0}};
    for (size_t c = 0; c < 4; c++) {
        const size_t period = (size_t)cases[c][2] + 1;
        double *out =
            run_layer(LONE(1, 50, .refractory = cases[c][0], .micro_steps = (size_t)cases[c][1],
                           .features = MERE_SPIKE_COUNTS),
                      5 * period, NULL);
        assert_close(mean_of(out, 5 * period), cases[c][1] / (double)period, 1e-12);
        free(out);
    }
}

// The neurons always want to fire, so the gaps between their spikes are their waits.
static void random_waits_have_the_stated_distribution(void **unused) {
    (void)unused;
    enum { NEURONS = 50, ROWS = 2000, LONGEST = 8 };
    const double orders[] = {0, 1.0 / 6, 0.5};
    for (size_t o = 0; o < 3; o++) {
        double *out = run_layer(LONE(NEURONS, 9, .neuron = MERE_LIF_RANDOM_WAIT, .order = orders[o],
                                     .longest_wait = LONGEST, .features = MERE_SPIKE_COUNTS),
                                ROWS, NULL);
        double up_to[LONGEST + 1] = {0};
        size_t last[NEURONS] = {0};
        for (size_t k = NEURONS; k < (size_t)ROWS * NEURONS; k++) {
            const size_t gap = k / NEURONS - last[k % NEURONS];
            assert_that(gap <= LONGEST);
            for (size_t g = gap; out[k] > 0 && g <= LONGEST; g++) {
                up_to[g]++;
                last[k % NEURONS] = k / NEURONS;
            }
        }
        const double power = 1 - 6 * orders[o];
        const double at_once = orders[o] * orders[o];
        for (int g = 1; g < LONGEST; g++) {
            const double share =
                o == 1 ? log(g) / log(LONGEST) : (pow(g, power) - 1) / (pow(LONGEST, power) - 1);
            assert_close(up_to[g] / up_to[LONGEST], at_once + (1 - at_once) * share, 0.012);
        }
        free(out);
    }
}

static void at_order_one_the_wait_is_fixed_and_the_voltage_runs_on(void **unused) {
    (void)unused;
    double *out = run_layer(LONE(1, 2, .neuron = MERE_LIF_RANDOM_WAIT, .order = 1, .tau = 2,
                                 .longest_wait = 2.5, .features = MERE_VOLTAGES),
                            7, NULL);
    assert_all_close(out, ((double[]){0, 2, 3, 0, 2, 3, 0}), 7, 1e-15);
    free(out);
}

static void poisson_counts_have_the_stated_mean_and_variance(void **unused) {
    (void)unused;
    enum { ROWS = 20000 };
    const double inputs[] = {-1, 0.1, 3, 400};
    double *series = zeros(ROWS);
    for (size_t c = 0; c < 4; c++) {
        for (size_t t = 0; t < ROWS; t++) {
            series[t] = inputs[c];
        }
        // with all of its voltage leaking, the neuron shows each step's input spikes
        double *out = run_layer(LONE(1, 0, .encoding = MERE_AS_POISSON, .input_rate = 2.5,
                                     .input_weights = mere_constant(1), .leak = mere_constant(1),
                                     .threshold = 1e9, .features = MERE_VOLTAGES),
                                ROWS, series);
        const double mean = 2.5 * fmax(inputs[c], 0);
        assert_that(fabs(mean_of(out, ROWS) - mean) <= 4 * sqrt(mean / ROWS));
        for (size_t t = 0; t < ROWS; t++) {
            assert_that(out[t] == floor(out[t]));
            out[t] = (out[t] - mean) * (out[t] - mean);
        }
        assert_that(fabs(mean_of(out, ROWS) - mean) <= 0.07 * mean);
        free(out);
    }
    free(series);
}

// Neuron 0 fires once and reaches all the others, whose voltages are their currents.
static void each_connection_decays_with_its_own_time_constant(void **unused) {
    (void)unused;
    enum { N = 400 };
    double *weights = zeros((size_t)N * N);
    double start[N] = {2};
    for (size_t i = 1; i < N; i++) {
        weights[i * N] = 0.5;
    }
    double *out = run_layer(
        mere_spiking(N, .weights = mere_values(N, N, weights),
                     .input_weights = mere_values(N, 1, start), .bias = mere_constant(0),
                     .leak = mere_constant(1), .synapse = MERE_SYNAPSE_HETEROGENEOUS,
                     .synapse_tau_min = 2, .synapse_tau_max = 32, .features = MERE_VOLTAGES),
        4, (double[]){1, 0, 0, 0});
    double quarters[4] = {0};
    for (size_t i = 1; i < N; i++) {
        const double d = 1 - out[N + i] / 0.5;
        assert_close(out[(size_t)3 * N + i], out[N + i] * d * d, 1e-14);
        const double octave = log2(-1 / log(d)) - 1;
        assert_that(octave >= 0 && octave < 4);
        quarters[(size_t)octave] += 1.0 / (N - 1);
    }
    assert_all_close(quarters, ((double[]){0.25, 0.25, 0.25, 0.25}), 4, 0.07);
    free(out);
    free(weights);
}

// The liquid state machine of ReservoirComputing.jl, in continuous time. Neuron 0 has a constant
// current and fires at t = 2 log 2; neuron 1 shows the potential that this spike causes.
static void micro_steps_approach_the_continuous_liquid(void **unused) {
    (void)unused;
    const double fired = 2 * log(2);
    double *out = run_layer(
        mere_spiking(2, .weights = mere_values(2, 2, ((double[]){0, 0, 0.8, 0})),
                     .bias = mere_values(2, 1, ((double[]){2, 0})), .neuron = MERE_LIF_BIOPHYSICAL,
                     .tau = 2, .resistance = 1, .refractory = 3, .synapse = MERE_SYNAPSE_JUMP,
                     .synapse_tau = 0.5, .micro_steps = 2000, .features = MERE_VOLTAGES),
        5, NULL);
    for (size_t t = 2; t <= 5; t++) {
        const double since = (double)t - fired;
        const double potential = 0.8 / 3 * (exp(-since / 2) - exp(-since / 0.5));
        assert_close(out[2 * t - 1], potential, 2e-4);
        assert_close(out[2 * t - 2], since < 3 ? 0 : 2 * (1 - exp(-(since - 3) / 2)), 1e-3);
    }
    free(out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_discrete_neurons_must_pass_the_threshold),
        cmocka_unit_test(fractional_neurons_converge_to_the_mittag_leffler_solution),
        cmocka_unit_test(any_memory_is_a_few_exponentials),
        cmocka_unit_test(refractory_times_are_whole_micro_steps),
        cmocka_unit_test(random_waits_have_the_stated_distribution),
        cmocka_unit_test(at_order_one_the_wait_is_fixed_and_the_voltage_runs_on),
        cmocka_unit_test(poisson_counts_have_the_stated_mean_and_variance),
        cmocka_unit_test(each_connection_decays_with_its_own_time_constant),
        cmocka_unit_test(micro_steps_approach_the_continuous_liquid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
