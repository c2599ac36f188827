// One test for each way in which Spires departs from its documents or from the mathematics.
#include "spires/configs.h"

#include <string.h>

static double first_voltage(spires_reservoir *reservoir) {
    double voltages[N];
    assert_done(spires_read_reservoir_state(reservoir, voltages));
    return voltages[0];
}

// The spikes of neuron 0 without input. It destroys the reservoir.
static double count_spikes(spires_reservoir *reservoir, size_t steps,
                           spires_status (*read)(spires_reservoir *, double *)) {
    double spikes[N];
    double total = 0;
    for (size_t t = 0; t < steps; t++) {
        assert_done(spires_step(reservoir, NULL));
        assert_done(read(reservoir, spikes));
        total += spikes[0];
    }
    spires_reservoir_destroy(reservoir);
    return total;
}

static void caputo_sums_increments(void **unused) {
    (void)unused;
    spires_reservoir *r = unconnected(
        with_neuron(SPIRES_NEURON_FLIF_CAPUTO, (double[]){2, 1, 2, 9, 0, 7, 0.7, 0, 0}), 0.1);
    for (size_t t = 0; t < 10; t++) {
        assert_done(spires_step(r, NULL));
    }
    assert_close(first_voltage(r), 1.6670068476, 1e-10);
    spires_reservoir_destroy(r);
}

static void reset_clears_every_synapse(void **unused) {
    (void)unused;
    for (int type = 0; type <= SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP; type++) {
        spires_reservoir_config config = usual();
        config.synapse_type = type;
        spires_reservoir *used = created(config);
        spires_reservoir *fresh = created(config);
        free(spires_run(used, series(), ROWS));
        assert_done(spires_reservoir_reset(used));
        assert_run_alike(used, fresh, 0);
        spires_reservoir_destroy(used);
        spires_reservoir_destroy(fresh);
    }
}

static void merging_nothing_changes_nothing(void **unused) {
    (void)unused;
    double params[] = {1, -0.25, 0, 12, 0.7, 70, 0.3, 1};
    spires_reservoir_config config = with_neuron(SPIRES_NEURON_FLIF_GL, params);
    for (int type = 0; type <= SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP; type++) {
        config.synapse_type = type;
        config.synapse_params = type == SPIRES_SYNAPSE_PSC_HETEROGENEOUS ? (double[]){1, 9} : NULL;
        config.seed = 7;
        spires_reservoir *r = created(config);
        spires_reservoir *same = NULL;
        free(spires_run(r, series(), ROWS));
        assert_invalid(spires_coarse_grain(r, -0.1, &same));
        assert_invalid(spires_coarse_grain(r, NAN, &same));
        assert_done(spires_coarse_grain(r, type ? 100 : INFINITY, &same));
        assert_run_alike(r, same, 1e-12);
        spires_reservoir_destroy(r);
        spires_reservoir_destroy(same);
    }
}

static double distance_between(spires_reservoir *a, spires_reservoir *b, const double *inputs,
                               size_t rows) {
    assert_done(spires_reservoir_reset(a));
    assert_done(spires_reservoir_reset(b));
    double *first = spires_run(a, inputs, rows);
    double *second = spires_run(b, inputs, rows);
    double squares = 0;
    for (size_t t = 0; t < rows; t++) {
        squares += pow(first[t] - second[t], 2);
    }
    free(first);
    free(second);
    return sqrt(squares);
}

static void a_merged_readout_follows_the_original_however_that_was_trained(void **unused) {
    (void)unused;
    enum { LONG = 1000 };
    double wave[LONG + 2];
    for (size_t t = 0; t < LONG + 2; t++) {
        wave[t] = 0.3 * sin(0.2 * (double)t);
    }
    for (int online = 0; online < 2; online++) {
        spires_reservoir *r = created(usual());
        assert_done(online ? SPIRES_OK : spires_train_ridge(r, wave, wave + 2, LONG, 0.01));
        for (size_t t = 0; online && t < LONG; t++) {
            assert_done(spires_step(r, wave + t));
            assert_done(spires_train_online(r, wave + t + 2, 0.02));
        }
        double *w = spires_copy_weights(r);
        double threshold = 0;
        for (size_t k = 0; k < (size_t)N * N; k++) {
            threshold = fmax(threshold, 0.85 * w[k]);
        }
        free(w);
        spires_reservoir *distilled = NULL;
        spires_reservoir *summed = NULL;
        assert_done(spires_coarse_grain(r, threshold, &distilled));
        assert_done(spires_coarse_grain_summed(r, threshold, &summed));
        assert_that(spires_num_neurons(distilled) < N);
        assert_that(distance_between(r, distilled, wave, LONG) <
                    0.8 * distance_between(r, summed, wave, LONG));
        spires_reservoir_destroy(r);
        spires_reservoir_destroy(distilled);
        spires_reservoir_destroy(summed);
    }
}

// Only the strongest link merges, into the place of its lower end.
static void merging_keeps_the_direction_of_weights(void **unused) {
    (void)unused;
    spires_reservoir_config config = with_stdp();
    config.connectivity = 0.5;
    spires_reservoir *r = created(config);
    double *w = spires_copy_weights(r);
    size_t strongest = 0;
    for (size_t k = 0; k < (size_t)N * N; k++) {
        strongest = w[k] > w[strongest] ? k : strongest;
    }
    const size_t i = strongest / N < strongest % N ? strongest / N : strongest % N;
    const size_t j = strongest / N + strongest % N - i;
    spires_reservoir *merged = NULL;
    assert_done(spires_coarse_grain(r, nextafter(w[strongest], 0), &merged));
    assert_int_equal(spires_num_neurons(merged), N - 1);
    free(spires_run(merged, series(), ROWS));  // which must not go on learning
    double *small = spires_copy_weights(merged);
    for (size_t k = 0; k < N; k++) {
        const size_t place = k - (k > j);
        if (k != i && k != j) {
            assert_close(small[place * (N - 1) + i], w[k * N + i] + w[k * N + j], 1e-15);
            assert_close(small[i * (N - 1) + place], (w[i * N + k] + w[j * N + k]) / 2, 1e-15);
        }
    }
    assert_done(spires_train_ridge(merged, series(), series() + 1, ROWS, 0.1));
    free(w);
    free(small);
    spires_reservoir_destroy(r);
    spires_reservoir_destroy(merged);
}

static void grunwald_shifts_with_its_voltages(void **unused) {
    (void)unused;
    spires_reservoir *plain =
        created(with_neuron(SPIRES_NEURON_FLIF_GL, (double[]){1, -0.25, 0, 12, 0.7, 0, 0.3, 1}));
    spires_reservoir *shifted = created(
        with_neuron(SPIRES_NEURON_FLIF_GL, (double[]){-64, -65.25, -65, 12, 0.7, 0, 0.3, 1}));
    for (size_t t = 0; t < ROWS; t++) {
        assert_done(spires_step(plain, series() + t));
        assert_done(spires_step(shifted, series() + t));
        assert_close(first_voltage(shifted) + 65, first_voltage(plain), 1e-10);
    }
    spires_reservoir_destroy(plain);
    spires_reservoir_destroy(shifted);
}

// By Gelfand's formula, from the growth of W^(2^40).
static double radius_of(double *w) {
    double logarithm = 0;
    for (int power = 0; power < 40; power++) {
        double square[N * N] = {0};
        double size = 0;
        for (size_t k = 0; k < (size_t)N * N; k++) {
            size = hypot(size, w[k]);
        }
        for (size_t k = 0; k < (size_t)N * N * N; k++) {
            square[k / N] += w[k / N / N * N + k % N] * w[k % N * N + k / N % N] / (size * size);
        }
        logarithm += ldexp(log(size), -power);
        memcpy(w, square, sizeof square);
    }
    return exp(logarithm);
}

static void the_spectral_radius_is_met(void **unused) {
    (void)unused;
    spires_reservoir_config config = usual();
    config.ei_ratio = 0.5;
    for (config.seed = 0; config.seed < 9; config.seed++) {
        config.connectivity_type = config.seed % 3;
        spires_reservoir *r = created(config);
        double *w = spires_copy_weights(r);
        assert_close(radius_of(w), 0.9, 1e-6);
        free(w);
        spires_reservoir_destroy(r);
    }
}

static void a_small_world_has_the_density_asked_for(void **unused) {
    (void)unused;
    spires_reservoir_config config = usual();
    config.connectivity_type = SPIRES_CONN_SMALL_WORLD;
    spires_reservoir *r = created(config);
    double *w = spires_copy_weights(r);
    double edges = 0;
    double ahead = 0;
    for (size_t k = 0; k < (size_t)N * N; k++) {
        edges += w[k] != 0;
        ahead += w[k] != 0 && (k % N + N - k / N) % N <= 6;
    }
    assert_close(edges, 6 * N, 0);
    assert_close(ahead / edges, 0.9, 0.07);
    free(w);
    spires_reservoir_destroy(r);
}

static void times_are_whole_micro_steps(void **unused) {
    (void)unused;
    double params[] = {1, 0, 0, 10, 1, 0, 100, 0.3};
    const spires_reservoir_config config = with_neuron(SPIRES_NEURON_FLIF_GL, params);
    assert_close(count_spikes(unconnected(config, 0.1), 12, spires_read_spike_counts), 120.0 / 4,
                 0);
    params[7] = 1.6;
    assert_close(count_spikes(unconnected(config, 1), 12, spires_read_spike_counts), 12.0 / 3, 0);
    params[5] = 0.5;
    refused(config);
}

static void counts_hold_the_spikes_that_flags_miss(void **unused) {
    (void)unused;
    const spires_reservoir_config config = with_neuron(0, (double[]){0, 1, 0.2, 2});
    assert_close(count_spikes(unconnected(config, 0.1), 5, spires_read_spike_state), 5, 0);
    assert_close(count_spikes(unconnected(config, 0.1), 5, spires_read_spike_counts), 50, 0);
}

static void the_diffusive_neuron_reads_seven_values_and_repeats(void **unused) {
    (void)unused;
    double *params = zeros(7);
    memcpy(params, (double[]){1, 0, 0, 2, 0.3, 10, 3}, 7 * sizeof *params);
    const spires_reservoir_config config =
        with_neuron(SPIRES_NEURON_LIF_POWERLAW_REFRACTORY, params);
    spires_reservoir *a = created(config);
    spires_reservoir *b = created(config);
    assert_run_alike(a, b, 0);
    params[4] = 1.5;
    assert_close(count_spikes(unconnected(config, 1), 100, spires_read_spike_state), 10, 0);
    spires_reservoir_destroy(a);
    spires_reservoir_destroy(b);
    free(params);
}

static void a_whole_order_makes_one_exponential(void **unused) {
    (void)unused;
    spires_reservoir_config config = usual();
    config.synapse_type = SPIRES_SYNAPSE_PSC_HOMOGENEOUS;
    config.synapse_params = (double[]){3};
    spires_reservoir *single = created(config);
    config.synapse_type = SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP;
    config.synapse_params = (double[]){0, 3, 1, 20, 8};
    spires_reservoir *whole = created(config);
    config.synapse_params = (double[]){0.6, 7, 3, 20, 0.2};
    spires_reservoir *only = created(config);
    assert_run_alike(single, whole, 0);
    assert_done(spires_reservoir_reset(single));
    assert_run_alike(single, only, 0);
    spires_reservoir_destroy(single);
    spires_reservoir_destroy(whole);
    spires_reservoir_destroy(only);
}

static void the_threshold_is_strict_and_the_seed_is_all_the_chance(void **unused) {
    (void)unused;
    const spires_reservoir_config tie = with_neuron(0, (double[]){0, 1, 1, 1});
    assert_close(count_spikes(unconnected(tie, 1), 3, spires_read_spike_state), 0, 0);

    spires_reservoir_config config = usual();
    spires_reservoir *a = created(config);
    spires_reservoir *b = created(config);
    double output = 1;
    assert_done(spires_compute_output(a, &output));
    assert_close(output, 0, 0);  // the readout has no bias
    assert_run_alike(a, b, 0);
    config.seed = spires_random_seed();
    assert_that(config.seed != spires_random_seed());
    config.seed = (uint64_t)1 << 63;
    spires_reservoir *other = created(config);
    double weights[2][N];
    assert_done(spires_read_readout(a, weights[0]));
    assert_done(spires_read_readout(other, weights[1]));
    assert_that(weights[0][0] != weights[1][0]);
    spires_reservoir_destroy(a);
    spires_reservoir_destroy(b);
    spires_reservoir_destroy(other);
}

static void a_weight_regrows_from_zero_under_both_backends(void **unused) {
    (void)unused;
    spires_reservoir_config config = with_stdp();
    config.spectral_radius = 0;
    for (int backend = 0; backend <= SPIRES_SYNAPSE_DENSE; backend++) {
        config.synapse_backend = backend;
        spires_reservoir *r = created(config);
        free(spires_run(r, series(), ROWS));
        double *w = spires_copy_weights(r);
        double grown = 0;
        for (size_t k = 0; k < (size_t)N * N; k++) {
            grown += w[k] != 0;
        }
        assert_that(grown > 0.05 * N * N && grown < 0.25 * N * N);
        free(w);
        spires_reservoir_destroy(r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(caputo_sums_increments),
        cmocka_unit_test(reset_clears_every_synapse),
        cmocka_unit_test(merging_nothing_changes_nothing),
        cmocka_unit_test(a_merged_readout_follows_the_original_however_that_was_trained),
        cmocka_unit_test(merging_keeps_the_direction_of_weights),
        cmocka_unit_test(grunwald_shifts_with_its_voltages),
        cmocka_unit_test(the_spectral_radius_is_met),
        cmocka_unit_test(a_small_world_has_the_density_asked_for),
        cmocka_unit_test(times_are_whole_micro_steps),
        cmocka_unit_test(counts_hold_the_spikes_that_flags_miss),
        cmocka_unit_test(the_diffusive_neuron_reads_seven_values_and_repeats),
        cmocka_unit_test(a_whole_order_makes_one_exponential),
        cmocka_unit_test(the_threshold_is_strict_and_the_seed_is_all_the_chance),
        cmocka_unit_test(a_weight_regrows_from_zero_under_both_backends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
