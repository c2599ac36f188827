// The layer as a whole: its options, defaults, threads, learning and the state that it hands over.
#include "layers/spiking/rig.h"
#include "layers/spiking/spiking.h"
#include "model/state.h"

#include <math.h>

enum { NEURON_KINDS = 6, SYNAPSE_KINDS = 6 };

static void refused(mere_spec *layer, const char *words) {
    mere_model *model = NULL;
    assert_refused(mere_model_new(mere_network(.layers = mere_list(layer), .inputs = 1), &model),
                   MERE_EINVAL, words);
}

static void options_that_cannot_work_are_refused_by_name(void **unused) {
    (void)unused;
    refused(mere_spiking(5, .tau = 3), "\"tau\" has no effect where \"neuron\" is discrete");
    refused(mere_spiking(5, .synapse_tau = 3), "\"synapse_tau\" has no effect");
    refused(mere_spiking(5, .input_rate = 3), "poisson");
    refused(mere_spiking(5, .features = MERE_VOLTAGES, .feature_tau = 3), "feature_tau");
    refused(mere_spiking(5, .stdp_rate = 0.1), "stdp_rate");
    refused(mere_spiking(5, .stdp = true, .weights = mere_uniform(.scale = 1)), "Dale");
    refused(mere_spiking(5, .stdp = true, .synapse = MERE_SYNAPSE_HETEROGENEOUS), "heterogeneous");
    refused(mere_spiking(5, .neuron = MERE_LIF_BIOPHYSICAL, .tau = 0.5), "diverge");
    refused(mere_spiking(5, .neuron = MERE_LIF_GRUNWALD, .tau = 0.6), "diverge");
    refused(mere_spiking(5, .neuron = MERE_LIF_CAPUTO, .conductance = 2.1), "diverge");
    refused(mere_spiking(5, .synapse = MERE_SYNAPSE_FRACTIONAL, .synapse_tau = 0.6), "diverge");
    refused(mere_spiking(5, .neuron = MERE_LIF_GRUNWALD, .memory = 1.5), "memory");
    refused(mere_spiking(5, .neuron = MERE_LIF_GRUNWALD, .memory = 20001), "20000");
    refused(mere_spiking(5, .neuron = MERE_LIF_CAPUTO, .order = 0), "order");
    refused(mere_spiking(5, .refractory = 1e300), "refractory");
    refused(mere_spiking(5, .synapse = MERE_SYNAPSE_HETEROGENEOUS, .synapse_tau_min = 30), "above");
}

static double rate_of(mere_spec *layer, mere_precision precision, const double *inputs) {
    const rig r = rig_of(layer, precision);
    double rate = 0;
    assert_ok(mere_firing_rate(r.model, 0, 300, inputs, &rate));
    rig_free(r);
    return rate;
}

static void defaults_fire_neither_never_nor_always(void **unused) {
    (void)unused;
    double *inputs = noise(300, 2);
    for (size_t t = 0; t < 300; t++) {
        inputs[t] *= sqrt(3);
    }
    for (size_t k = 0; k < (size_t)2 * NEURON_KINDS * SYNAPSE_KINDS; k++) {
        mere_spec *layer = mere_spiking(60, .neuron = k / 2 % NEURON_KINDS, .encoding = k % 2,
                                        .synapse = k / 2 / NEURON_KINDS);
        const double rate = rate_of(layer, k / 3 % 2, inputs);
        assert_that(rate > 0.02 && rate < 0.5);
    }
    assert_close(rate_of(LONE(3, 2, .input_strength = 0, .micro_steps = 4, .refractory = 1),
                         MERE_F64, inputs),
                 0.2, 1e-15);
    free(inputs);
}

static void only_spiking_layers_have_spikes(void **unused) {
    (void)unused;
    const rig r = rig_of(mere_esn(4), MERE_F64);
    double values[4] = {0};
    assert_refused(mere_state_spikes(r.model, r.state, 0, values), MERE_EINVAL, "not a spiking");
    assert_refused(mere_firing_rate(r.model, 1, 4, values, values), MERE_EINVAL, "no layer 1");
    rig_free(r);
}

static void a_voltage_that_overflows_is_an_error_whatever_the_features(void **unused) {
    (void)unused;
    const rig r = rig_of(LONE(3, -1e308, .features = MERE_SPIKE_COUNTS), MERE_F64);
    double out[9];
    assert_refused(mere_run(r.model, r.state, 3, (double[3]){0}, out, NULL), MERE_ENUMERIC,
                   "step 1");
    rig_free(r);
}

static double *run_on_threads(size_t threads, size_t kind, const double *inputs) {
    const mere_synapse synapses[] = {MERE_SYNAPSE_SIMPLE, MERE_SYNAPSE_HETEROGENEOUS,
                                     MERE_SYNAPSE_FRACTIONAL};
    mere_set_threads(threads);
    double *out = run_layer(
        mere_spiking(1500, .weights = mere_sparse(.degree = 400, .scale = 0.006, .dale = true),
                     .neuron = kind == 1 ? MERE_LIF_RANDOM_WAIT : MERE_LIF_DISCRETE,
                     .synapse = synapses[kind], .encoding = kind > 0, .stdp = kind == 2,
                     .micro_steps = 3, .features = MERE_VOLTAGES),
        10, inputs);
    mere_set_threads(0);
    return out;
}

static void many_inputs_give_the_same_in_a_run_as_step_by_step(void **unused) {
    (void)unused;
    enum { NEURONS = 45, INPUTS = 19, ROWS = 150 };
    double *inputs = noise((size_t)ROWS * INPUTS, 1);
    double *whole = zeros((size_t)ROWS * NEURONS);
    rig r = {0};
    assert_ok(mere_model_new(
        mere_network(mere_list(mere_spiking(NEURONS, .micro_steps = 2)), .inputs = INPUTS),
        &r.model));
    assert_ok(mere_state_new(r.model, &r.state));
    assert_ok(mere_run(r.model, NULL, ROWS, inputs, whole, NULL));
    for (size_t t = 0; t < ROWS; t++) {
        double row[NEURONS];
        assert_ok(mere_step(r.model, r.state, inputs + t * INPUTS, row));
        assert_all_close(row, whole + t * NEURONS, NEURONS, 0);
    }
    rig_free(r);
    free(inputs);
    free(whole);
}

static void threads_change_nothing(void **unused) {
    (void)unused;
    double *inputs = noise(10, 3);
    for (size_t kind = 0; kind < 3; kind++) {
        double *alone = run_on_threads(1, kind, inputs);
        double *shared = run_on_threads(3, kind, inputs);
        assert_all_close(shared, alone, (size_t)10 * 1500, 0);
        free(alone);
        free(shared);
    }
    free(inputs);
}

// A chain too long for 16-bit places: each neuron makes the one before it fire.
static void a_spike_travels_past_the_last_narrow_index(void **unused) {
    (void)unused;
    enum { N = 65540 };
    size_t *starts = (size_t *)zeros(N + 1);
    uint32_t *columns = (uint32_t *)zeros(N);
    double *values = zeros(N);
    double *start = zeros(N);
    for (uint32_t i = 0; i < N; i++) {
        starts[i + 1] = i + 1;
        columns[i] = (i + 1) % N;
        values[i] = 2;
    }
    start[0] = 5;
    mere_set_threads(1);
    double *out = run_layer(
        mere_spiking(N, .weights = mere_weights_from(&(mere_array){N, N, values, starts, columns}),
                     .bias = mere_constant(0), .initial_state = mere_values(N, 1, start),
                     .features = MERE_SPIKE_COUNTS),
        7, NULL);
    mere_set_threads(0);
    for (size_t t = 0; t < 7; t++) {
        assert_close(out[t * N + (N - t) % N], 1, 0);
        assert_close(mean_of(out + t * N, N) * N, 1, 1e-9);
    }
    free(out);
    free(start);
    free(values);
    free(columns);
    free(starts);
}

// ---- Learning

// Neuron 0 fires on a positive input and neuron 1 on a negative one.
static rig pair(double weight) {
    return rig_of(mere_spiking(2, .weights = mere_values(2, 2, ((double[]){0, 0, weight, 0})),
                               .input_weights = mere_values(2, 1, ((double[]){2, -2})),
                               .bias = mere_constant(0), .leak = mere_constant(1), .stdp = true),
                  MERE_F64);
}

static double weight_of(const mere_model *model) {
    mere_array held;
    assert_ok(mere_model_weights(model, 0, "weights", &held));
    return held.values[0];
}

static void only_adapting_learns_and_only_in_its_own_model(void **unused) {
    (void)unused;
    const double inputs[11] = {1, [10] = -1};
    const rig r = pair(0.1);
    mere_model *copy = NULL;
    assert_ok(mere_model_copy(r.model, &copy));
    free(rig_run(r, 11, inputs));
    assert_close(weight_of(r.model), 0.1, 0);
    assert_ok(mere_reset(r.model, r.state));
    for (size_t t = 0; t < 11; t++) {
        assert_ok(mere_adapt(r.model, r.state, 1, inputs + t, NULL, NULL));
    }
    assert_close(weight_of(r.model), 0.104998, 5e-7);
    assert_close(weight_of(copy), 0.1, 0);
    assert_ok(mere_adapt(copy, NULL, 11, inputs, NULL, NULL));
    assert_close(weight_of(copy), weight_of(r.model), 0);
    mere_model_free(copy);
    rig_free(r);
}

static void a_failed_call_learns_nothing(void **unused) {
    (void)unused;
    const rig r = pair(0.1);
    double out[6];
    assert_ok(mere_adapt(r.model, r.state, 1, (double[]){1}, NULL, out));
    assert_refused(mere_adapt(r.model, r.state, 3, (double[]){-1, -1, INFINITY}, NULL, out),
                   MERE_EINVAL, "row 2");
    assert_refused(mere_adapt(r.model, r.state, 1, (double[]){-1e308}, NULL, out), MERE_ENUMERIC,
                   "diverged");
    assert_close(weight_of(r.model), 0.1, 0);
    assert_ok(mere_adapt(r.model, r.state, 1, (double[]){-1}, NULL, out));
    assert_close(weight_of(r.model), 0.1 + 0.009 * exp(-1.0 / 17), 1e-15);
    rig_free(r);
}

static void a_silenced_inhibitory_weight_regrows_after_saving(void **unused) {
    (void)unused;
    const rig r = pair(-0.001);
    assert_ok(mere_adapt(r.model, NULL, 1, (double[]){1}, NULL, NULL));
    assert_close(weight_of(r.model), 0, 0);
    void *bytes = NULL;
    size_t size = 0;
    mere_model *loaded = NULL;
    assert_ok(mere_save_bytes(r.model, NULL, &bytes, &size));
    assert_ok(mere_load_bytes(bytes, size, &loaded, NULL));
    assert_ok(mere_adapt(loaded, NULL, 2, (double[]){1, -1}, NULL, NULL));
    assert_close(weight_of(loaded), -0.001 * exp(-1.0 / 20), 1e-15);
    free(bytes);
    mere_model_free(loaded);
    rig_free(r);
}

// ---- For analysis

static void an_added_spike_reaches_its_targets(void **unused) {
    (void)unused;
    for (size_t first = 0; first < 2; first++) {
        const rig r =
            rig_of(mere_spiking(2, .weights = mere_values(2, 2, ((double[]){0, 0, 0.25, 0})),
                                .neuron = first ? MERE_LIF_FIRE_FIRST : MERE_LIF_DISCRETE,
                                .bias = mere_constant(0), .leak = mere_constant(0.2)),
                   MERE_F64);
        const mere_layer *layer = mere_model_find_layer(r.model, 0);
        assert_true(mere_spiking_add_spike(layer, &r.state->memory, 0));
        assert_false(mere_spiking_add_spike(layer, &r.state->memory, 0));
        double *out = rig_run(r, 1, NULL);
        assert_all_close(out, ((double[]){0, 0.25}), 2, 0);
        assert_close(mere_spiking_time_scales(layer).membrane, 5, 1e-12);
        free(out);
        rig_free(r);
    }
}

// Even where the new layer has lost STDP, and so filters after its weights instead of before.
static void a_state_that_is_carried_over_whole_goes_on_alike(void **unused) {
    (void)unused;
    enum { N = 20, ROWS = 40 };
    double *inputs = noise(ROWS, 4);
    size_t groups[N];
    for (size_t i = 0; i < N; i++) {
        groups[i] = i;
    }
    for (size_t k = 0; k < (size_t)4 * SYNAPSE_KINDS; k++) {
        rig both[2];
        for (size_t side = 0; side < 2; side++) {
            const bool stdp = side == 0 && k % 2 && k / 4 != MERE_SYNAPSE_HETEROGENEOUS;
            both[side] = rig_of(mere_spiking(N, .neuron = MERE_LIF_GRUNWALD, .refractory = 1,
                                             .synapse = k / 4, .stdp = stdp, .encoding = k / 2 % 2,
                                             .features = MERE_VOLTAGES),
                                MERE_F64);
        }
        free(rig_run(both[0], ROWS, inputs));
        assert_ok(mere_spiking_carry_state(
            mere_model_find_layer(both[1].model, 0), &both[1].state->memory,
            mere_model_find_layer(both[0].model, 0), &both[0].state->memory, groups));
        both[1].state->memory.clock[0] = ROWS;
        double *wanted = rig_run(both[0], ROWS, inputs);
        double *got = rig_run(both[1], ROWS, inputs);
        assert_all_close(got, wanted, (size_t)N * ROWS, 1e-12);
        free(wanted);
        free(got);
        rig_free(both[0]);
        rig_free(both[1]);
    }
    free(inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_that_cannot_work_are_refused_by_name),
        cmocka_unit_test(defaults_fire_neither_never_nor_always),
        cmocka_unit_test(only_spiking_layers_have_spikes),
        cmocka_unit_test(a_voltage_that_overflows_is_an_error_whatever_the_features),
        cmocka_unit_test(many_inputs_give_the_same_in_a_run_as_step_by_step),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(a_spike_travels_past_the_last_narrow_index),
        cmocka_unit_test(only_adapting_learns_and_only_in_its_own_model),
        cmocka_unit_test(a_failed_call_learns_nothing),
        cmocka_unit_test(a_silenced_inhibitory_weight_regrows_after_saving),
        cmocka_unit_test(an_added_spike_reaches_its_targets),
        cmocka_unit_test(a_state_that_is_carried_over_whole_goes_on_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
