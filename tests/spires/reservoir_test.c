// The meaning of each parameter, and training against a recorded run of Spires.
#include "../../spires/reservoir.h"
#include "spires/configs.h"
#include "support/vectors.h"

static void parameters_reach_the_options_of_the_same_meaning(void **unused) {
    (void)unused;
    const struct {
        spires_synapse_type type;
        double *params;
        double wanted[6];  // tau, its least and most, order, memory, filters
    } cases[] = {
        {SPIRES_SYNAPSE_PSC_HOMOGENEOUS, NULL, {1, 1, 20, 0.5, 10, 8}},
        {SPIRES_SYNAPSE_PSC_HETEROGENEOUS, NULL, {2, 1, 1, 0.5, 10, 8}},
        {SPIRES_SYNAPSE_PSC_HETEROGENEOUS, (double[]){3, 4}, {2, 3, 4, 0.5, 10, 8}},
        {SPIRES_SYNAPSE_FRACTIONAL, (double[]){0.6, 3, 12}, {3, 1, 20, 0.6, 12, 8}},
        {SPIRES_SYNAPSE_FRACTIONAL, (double[]){0.6, 3, 0.01}, {3, 1, 20, 0.6, 0.25, 8}},
        {SPIRES_SYNAPSE_FRACTIONAL, (double[]){0.6, 3, 1e6}, {3, 1, 20, 0.6, 5000, 8}},
        {SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP, (double[]){0.7, 5, 3, 9, 3.6}, {5, 3, 9, 0.7, 10, 4}},
    };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        spires_reservoir_config config = usual();
        config.dt = 0.25;
        config.synapse_type = cases[c].type;
        config.synapse_params = cases[c].params;
        spires_reservoir *r = created(config);
        const mere_spiking_options *o = mere_spec_options(mere_model_layer(r->model, 0).spec);
        const double got[] = {o->synapse_tau,   o->synapse_tau_min, o->synapse_tau_max,
                              o->synapse_order, o->synapse_memory,  (double)o->synapse_filters};
        assert_all_close(got, cases[c].wanted, 6, 0);
        spires_reservoir_destroy(r);
    }
    spires_reservoir *r = created(with_stdp());
    const mere_spiking_options *o = mere_spec_options(mere_model_layer(r->model, 0).spec);
    const double got[] = {o->stdp_tau_plus,       o->stdp_tau_minus,       o->stdp_rate,
                          o->stdp_asymmetry,      o->stdp_mu_plus,         o->stdp_mu_minus,
                          o->stdp_inhibitory_tau, o->stdp_inhibitory_rate, o->stdp_target_rate,
                          o->stdp_max_weight};
    assert_all_close(got, with_stdp().plasticity_params, 10, 0);
    spires_reservoir_destroy(r);
}

static void a_biophysical_neuron_divides_its_current_by_tau(void **unused) {
    (void)unused;
    spires_reservoir *r = created(with_neuron(SPIRES_NEURON_LIF_BIO, (double[]){-0.2, 1, 4, 0.6}));
    assert_done(spires_step(r, NULL));
    double *voltages = spires_copy_reservoir_state(r);
    assert_close(voltages[N - 1], -0.2 + (0.2 + 0.6) / 4, 1e-15);
    free(voltages);
    spires_reservoir_destroy(r);
}

static void tiny_reservoirs_of_every_topology_run(void **unused) {
    (void)unused;
    for (size_t k = 0; k < 18; k++) {
        spires_reservoir_config config = k < 9 ? usual() : with_stdp();
        config.num_neurons = 1 + k % 3;
        config.connectivity_type = k / 3 % 3;
        spires_reservoir *r = created(config);
        assert_done(spires_train_ridge(r, series(), series() + 1, ROWS, 0.1));
        assert_int_equal(spires_num_neurons(r), 1 + k % 3);
        spires_reservoir_destroy(r);
    }
}

static spires_reservoir *recorded(vectors *file) {
    const double *params = vectors_array(file, "params.neuron_params").values;
    mere_spec *population = mere_spiking(
        13, .weights = vectors_weights(file, "W"), .input_weights = vectors_weights(file, "W_in"),
        .input_strength = vectors_number(file, "params.input_strength"), .reset = params[0],
        .threshold = params[1], .leak = mere_constant(params[2]), .bias = mere_constant(params[3]),
        .features = MERE_VOLTAGES);
    mere_spec *readout = mere_ridge(.weights = vectors_weights(file, "delta_rule.W_out_start"));
    mere_model *model = NULL;
    assert_ok(mere_model_new(
        mere_network(.layers = mere_list(population, readout), .inputs = 2, .outputs = 2), &model));
    spires_reservoir *r = NULL;
    assert_done(spires_wrap(model, 0, &r));
    return r;
}

static void check_readout(spires_reservoir *r, vectors *file, const char *path) {
    double *weights = spires_copy_readout(r);
    assert_matches(weights, file, path, 1e-9);
    free(weights);
}

static void training_matches_the_recorded_run(void **unused) {
    (void)unused;
    vectors *file = vectors_open("spiking/readout_training");
    const double *inputs = vectors_array(file, "inputs").values;
    const double *targets = vectors_array(file, "targets").values;
    spires_reservoir *r = recorded(file);

    for (size_t t = 0; t < 64; t++) {
        assert_done(spires_step(r, inputs + 2 * t));
        assert_done(spires_train_online(r, targets + 2 * t, vectors_number(file, "delta_rule.lr")));
    }
    check_readout(r, file, "delta_rule.W_out");
    assert_done(spires_train_rls(r, inputs, targets, 64, 0.01, 1));
    check_readout(r, file, "rls.0.W_out");
    assert_done(spires_train_rls(r, inputs, targets, 64, 0.5, 0.98));
    check_readout(r, file, "rls.1.W_out");

    assert_done(spires_train_ridge(r, inputs, targets, 64, vectors_number(file, "ridge.lambda")));
    check_readout(r, file, "ridge.W_out");
    double outputs[64][2];
    assert_done(spires_compute_output(r, outputs[0]));
    assert_all_close(outputs[0], vectors_array(file, "ridge.outputs").values + 126, 2, 1e-9);
    assert_done(spires_reservoir_reset(r));
    for (size_t t = 0; t < 64; t++) {
        assert_done(spires_step(r, inputs + 2 * t));
        assert_done(spires_compute_output(r, outputs[t]));
    }
    assert_matches(outputs[0], file, "ridge.outputs", 1e-9);
    spires_reservoir_destroy(r);
    vectors_close(file);
}

// The readout must solve the normal equations of the voltages that single steps give.
static void synapses_learn_during_training_but_the_readout_skips_the_washout(void **unused) {
    (void)unused;
    spires_reservoir_config config = with_stdp();
    config.use_washout = 1;
    config.washout = 7;
    spires_reservoir *trained = created(config);
    spires_reservoir *stepped = created(config);
    assert_done(spires_train_ridge(trained, series(), series() + 1, ROWS, 0.5));
    double readout[N], voltages[N], gradient[N] = {0};
    assert_done(spires_read_readout(trained, readout));
    for (size_t t = 0; t < ROWS; t++) {
        assert_done(spires_step(stepped, series() + t));
        assert_done(spires_read_reservoir_state(stepped, voltages));
        double error = series()[t + 1];
        for (size_t i = 0; i < N; i++) {
            error -= readout[i] * voltages[i];
        }
        for (size_t i = 0; t >= 7 && i < N; i++) {
            gradient[i] += error * voltages[i] / 0.5;
        }
    }
    assert_all_close(gradient, readout, N, 1e-9);
    double weights[2][N * N];
    assert_done(spires_read_weights(trained, weights[0]));
    assert_done(spires_read_weights(stepped, weights[1]));
    assert_all_close(weights[0], weights[1], (size_t)N * N, 0);
    spires_reservoir_destroy(trained);
    spires_reservoir_destroy(stepped);
}

static void the_delta_rule_waits_out_the_washout_and_takes_each_rate(void **unused) {
    (void)unused;
    spires_reservoir_config config = with_stdp();
    config.use_washout = 1;
    config.washout = 3;
    spires_reservoir *r = created(config);
    assert_done(spires_train_rls(r, series(), series() + 1, ROWS, 1, 1));
    assert_done(spires_reservoir_reset(r));
    for (size_t t = 0; t < 8; t++) {
        const double rate = 0.1 / (double)(t + 1);
        double voltages[N], before = 0, after = 0, squares = 0;
        assert_done(spires_step(r, series() + t));
        assert_done(spires_read_reservoir_state(r, voltages));
        assert_done(spires_compute_output(r, &before));
        assert_done(spires_train_online(r, (double[]){2}, rate));
        assert_done(spires_compute_output(r, &after));
        for (size_t i = 0; t >= 3 && i < N; i++) {
            squares += voltages[i] * voltages[i];
        }
        assert_close(after, before + rate * (2 - before) * squares, 1e-12);
    }
    spires_reservoir_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_reach_the_options_of_the_same_meaning),
        cmocka_unit_test(a_biophysical_neuron_divides_its_current_by_tau),
        cmocka_unit_test(tiny_reservoirs_of_every_topology_run),
        cmocka_unit_test(training_matches_the_recorded_run),
        cmocka_unit_test(synapses_learn_during_training_but_the_readout_skips_the_washout),
        cmocka_unit_test(the_delta_rule_waits_out_the_washout_and_takes_each_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
