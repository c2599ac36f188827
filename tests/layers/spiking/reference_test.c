// Recorded runs of Spires and ReservoirPy: spikes must match exactly, and voltages to 1e-10.
#include "support/vectors.h"

#include <stdio.h>
#include <string.h>

static void set_reals(mere_spec *layer, const char *const *names, const double *values) {
    for (size_t i = 0; names[i]; i++) {
        assert_ok(mere_spec_set_real(layer, names[i], values[i]));
    }
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void set_neuron(mere_spec *layer, vectors *file) {
    const char *model = vectors_text(file, "model");
    if (strcmp(model, "RESERVOIRPY_LIF") == 0) {
        assert_ok(mere_spec_set_text(layer, "neuron", "fire_first"));
        set_reals(layer, NAMES("leak", "threshold", "bias"),
                  (double[]){vectors_number(file, "params.lr"),
                             vectors_number(file, "params.threshold"), 0});
        return;
    }
    const double *values = vectors_array(file, "params.neuron_params").values;
    if (strcmp(model, "LIF_DISCRETE") == 0) {
        set_reals(layer, NAMES("reset", "threshold", "leak", "bias"), values);
    } else if (strcmp(model, "LIF_BIO") == 0) {
        assert_ok(mere_spec_set_text(layer, "neuron", "biophysical"));
        assert_ok(mere_spec_set_real(layer, "resistance", 1));
        set_reals(layer, NAMES("reset", "threshold", "tau", "bias"), values);
    } else {
        assert_ok(mere_spec_set_text(layer, "neuron", "grunwald"));
        set_reals(
            layer,
            NAMES("threshold", "reset", "rest", "tau", "order", "memory", "bias", "refractory"),
            values);
    }
    assert_ok(
        mere_spec_set_real(layer, "input_strength", vectors_number(file, "params.input_strength")));
    assert_ok(mere_spec_set_count(layer, "micro_steps",
                                  (size_t)(1.001 / vectors_number(file, "params.dt"))));
}

static void set_synapse(mere_spec *layer, vectors *file) {
    const struct {
        const char *theirs, *ours, *const *names;
    } synapses[] = {
        {"PSC_HOMOGENEOUS", "exponential", NAMES("synapse_tau")},
        {"PSC_HETEROGENEOUS", "heterogeneous", NAMES("synapse_tau_min", "synapse_tau_max")},
        {"FRACTIONAL", "fractional", NAMES("synapse_order", "synapse_tau", "synapse_memory")},
        {"FRACTIONAL_MULTIEXP", "multi_exponential",
         NAMES("synapse_order", "synapse_tau", "synapse_tau_min", "synapse_tau_max")},
    };
    for (size_t s = 0; s < 4 && vectors_has(file, "params.synapse_type"); s++) {
        if (strcmp(vectors_text(file, "params.synapse_type"), synapses[s].theirs) == 0) {
            const mere_array given = vectors_array(file, "params.synapse_params");
            assert_ok(mere_spec_set_text(layer, "synapse", synapses[s].ours));
            set_reals(layer, synapses[s].names, given.values);
            if (given.cols == 5) {
                assert_ok(mere_spec_set_count(layer, "synapse_filters", (size_t)given.values[4]));
            }
        }
    }
}

static void check_file(vectors *file, mere_precision precision, double tolerance) {
    const mere_array inputs = vectors_array(file, "inputs");
    const size_t n = vectors_array(file, "W").rows;
    mere_spec *layer =
        mere_spiking(n, .weights = vectors_weights(file, "W"),
                     .input_weights = vectors_weights(file, "W_in"), .features = MERE_VOLTAGES);
    set_neuron(layer, file);
    set_synapse(layer, file);
    mere_model *model = NULL;
    mere_state *state = NULL;
    assert_ok(
        mere_model_new(mere_network(.layers = mere_list(layer), .precision = precision), &model));
    assert_ok(mere_state_new(model, &state));
    double *voltages = zeros(inputs.rows * n);
    double *flags = zeros(inputs.rows * n);
    double *counts = zeros(inputs.rows * n);
    for (size_t t = 0; t < inputs.rows; t++) {
        assert_ok(mere_step(model, state, inputs.values + t * inputs.cols, voltages + t * n));
        assert_ok(mere_state_spikes(model, state, 0, flags + t * n));
        assert_ok(mere_state_spike_counts(model, state, 0, counts + t * n));
    }
    assert_matches(flags, file, "spikes", 0);
    assert_matches(counts, file, "spike_counts", 0);
    assert_matches(voltages, file, "voltages", tolerance);

    assert_ok(mere_reset(model, state));
    assert_ok(mere_run(model, state, inputs.rows, inputs.values, flags, NULL));
    assert_all_close(flags, voltages, inputs.rows * n, 0);
    free(voltages);
    free(flags);
    free(counts);
    mere_state_free(state);
    mere_model_free(model);
}

static void matches_the_recorded_run(void **name) {
    char path[64];
    snprintf(path, sizeof path, "spiking/%s", (const char *)*name);
    vectors *file = vectors_open(path);
    for (size_t i = 0; use_instruction_set(i); i++) {
        check_file(file, MERE_F64, 1e-10);
        check_file(file, MERE_F32, 1e-5);
    }
    vectors_close(file);
}

#define RECORDED(name)                                                                             \
    { #name, matches_the_recorded_run, NULL, NULL, #name }

int main(void) {
    const struct CMUnitTest tests[] = {
        RECORDED(lif_discrete_dt1),
        RECORDED(lif_discrete_dt025),
        RECORDED(lif_bio_dt1),
        RECORDED(lif_bio_dt01),
        RECORDED(flif_gl_dt1),
        RECORDED(flif_gl_dt01),
        RECORDED(flif_gl_refractory_dt1),
        RECORDED(flif_gl_refractory_dt025),
        RECORDED(syn_psc_homogeneous_dt1),
        RECORDED(syn_psc_homogeneous_dt025),
        RECORDED(syn_psc_heterogeneous_equal_dt025),
        RECORDED(syn_fractional_dt1),
        RECORDED(syn_fractional_dt025),
        RECORDED(syn_multiexp_dt1),
        RECORDED(syn_multiexp_dt025),
        RECORDED(reservoirpy_lif),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
