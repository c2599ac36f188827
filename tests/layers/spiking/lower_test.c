// Exported spiking layers follow the library spike for spike.
#include "layers/spiking/rig.h"
#include "support/exported.h"

enum { N = 12 };

static void check(mere_spec *layer, mere_precision precision, size_t rows, double tolerance) {
    const rig r = rig_of(layer, precision);
    double *inputs = noise(rows, 1);
    assert_export_matches(r.model, rows, inputs, tolerance);
    free(inputs);
    rig_free(r);
}

static mere_spec *all_kinds(void) {
    return mere_parallel(
        mere_spiking(N, .leak = mere_uniform(.low = 0, .high = 0.4), .refractory = 1,
                     .initial_state = mere_uniform(.scale = 1), .reset = -0.1),
        mere_spiking(N, .neuron = MERE_LIF_BIOPHYSICAL, .synapse = MERE_SYNAPSE_HETEROGENEOUS,
                     .micro_steps = 3, .rest = -0.1, .features = MERE_SPIKE_COUNTS),
        mere_spiking(N, .neuron = MERE_LIF_GRUNWALD, .synapse = MERE_SYNAPSE_FRACTIONAL,
                     .synapse_memory = 60, .rest = -0.2, .features = MERE_VOLTAGES),
        mere_spiking(N, .neuron = MERE_LIF_CAPUTO, .synapse = MERE_SYNAPSE_MULTI_EXPONENTIAL,
                     .memory = 8, .micro_steps = 2, .input_strength = 2),
        mere_spiking(N, .neuron = MERE_LIF_RANDOM_WAIT, .order = 0.3, .synapse = MERE_SYNAPSE_JUMP,
                     .encoding = MERE_AS_POISSON, .micro_steps = 2),
        mere_spiking(N, .neuron = MERE_LIF_FIRE_FIRST, .synapse = MERE_SYNAPSE_FRACTIONAL,
                     .synapse_memory = 1, .encoding = MERE_AS_POISSON, .input_rate = 900,
                     .input_strength = 0.002, .features = MERE_VOLTAGES),
        mere_spiking(N, .stdp = true, .synapse = MERE_SYNAPSE_EXPONENTIAL,
                     .weights = mere_uniform(.low = 0, .high = 0.05)));
}

static void every_kind_matches_over_ten_thousand_steps(void **unused) {
    (void)unused;
    check(all_kinds(), MERE_F64, 10000, 1e-10);
}

// Sooner or later, rounding in single precision decides a spike, and the runs part.
static void single_precision_matches_at_first(void **unused) {
    (void)unused;
    check(all_kinds(), MERE_F32, 100, 1e-4);
}

static void a_lone_neuron_is_exported(void **unused) {
    (void)unused;
    check(LONE(1, 0.3, .synapse = MERE_SYNAPSE_HETEROGENEOUS), MERE_F64, 50, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_matches_over_ten_thousand_steps),
        cmocka_unit_test(single_precision_matches_at_first),
        cmocka_unit_test(a_lone_neuron_is_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
