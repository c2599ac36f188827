// Configurations and assertions for the tests of spires.h.
#ifndef TESTS_SPIRES_CONFIGS_H
#define TESTS_SPIRES_CONFIGS_H

#include "spires.h"
#include "support/check.h"

#include <math.h>

enum { N = 30, ROWS = 60 };

#define assert_done(call)                                                                          \
    ((call) == SPIRES_OK ? (void)0 : fail_at(__FILE__, __LINE__, "%s", spires_last_error()))
#define assert_invalid(call) assert_int_equal(call, SPIRES_ERR_INVALID_ARG)

static inline spires_reservoir_config usual(void) {
    static double discrete[] = {0, 1, 0.2, 0.15};
    return (spires_reservoir_config){.num_neurons = N,
                                     .num_inputs = 1,
                                     .num_outputs = 1,
                                     .spectral_radius = 0.9,
                                     .ei_ratio = 0.8,
                                     .input_strength = 1,
                                     .connectivity = 0.2,
                                     .dt = 1,
                                     .neuron_params = discrete};
}

static inline spires_reservoir_config with_neuron(spires_neuron_type type, double *params) {
    spires_reservoir_config config = usual();
    config.neuron_type = type;
    config.neuron_params = params;
    return config;
}

static inline spires_reservoir_config with_stdp(void) {
    static double stdp[] = {17, 34, 0.01, 1.1, 1, 0.5, 20, 0.02, 0.3, 0.8};
    spires_reservoir_config config = usual();
    config.ei_mode = SPIRES_EI_PER_NEURON;
    config.plasticity_type = SPIRES_PLASTICITY_STDP;
    config.plasticity_params = stdp;
    return config;
}

static inline spires_reservoir *created(spires_reservoir_config config) {
    spires_reservoir *reservoir = NULL;
    assert_done(spires_reservoir_create(&config, &reservoir));
    return reservoir;
}

static inline spires_reservoir *unconnected(spires_reservoir_config config, double dt) {
    config.connectivity = 0;
    config.dt = dt;
    return created(config);
}

static inline void refused(spires_reservoir_config config) {
    spires_reservoir *reservoir = NULL;
    assert_invalid(spires_reservoir_create(&config, &reservoir));
    assert_null(reservoir);
}

// ROWS + 1 values, so that series() + 1 serves as targets.
static inline const double *series(void) {
    static double values[ROWS + 1];
    for (size_t t = 0; t <= ROWS; t++) {
        values[t] = 0.3 + sin(0.7 * (double)t) * cos(0.11 * (double)t * (double)t);
    }
    return values;
}

// Runs both on from where they are, and compares their outputs.
static inline void assert_run_alike(spires_reservoir *a, spires_reservoir *b, double tolerance) {
    double outputs[2][ROWS];
    assert_done(spires_run_into(a, series(), ROWS, outputs[0]));
    assert_done(spires_run_into(b, series(), ROWS, outputs[1]));
    assert_all_close(outputs[0], outputs[1], ROWS, tolerance);
}

#endif
