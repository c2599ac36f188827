// Times running and fitting through spires.h alone, so that it can be linked with either library.
// It takes one case, and prints its firing rate and its microseconds a row; compare.py draws the
// cases. The libraries draw different networks, so each scales its input to fire alike.
#include <spires.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ROWS = 20000, MOST_NEURONS = 10000, PROBE_ROWS = 200 };

typedef struct {
    const char *kind;  // discrete, exponential or fractional
    size_t neurons;
    double density, rate;
    size_t run_rows, fit_rows;
} bench_case;

static double inputs[MOST_ROWS + 1];
static double flags[MOST_NEURONS];

static void need(int success) {
    if (!success) {
        fputs("a call failed\n", stderr);
        exit(1);
    }
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void scale_inputs(double scale) {
    for (size_t t = 0; t <= MOST_ROWS; t++) {
        inputs[t] = scale * (1 + 0.5 * sin(0.31 * (double)t) * cos(0.073 * (double)t));
    }
}

// The share of the neurons that fire in a micro step.
static double firing_rate(spires_reservoir *reservoir, size_t neurons) {
    double spikes = 0;
    need(spires_reservoir_reset(reservoir) == SPIRES_OK);
    for (size_t t = 0; t < PROBE_ROWS; t++) {
        need(spires_step(reservoir, inputs + t) == SPIRES_OK);
        need(spires_read_spike_state(reservoir, flags) == SPIRES_OK);
        for (size_t i = 0; i < neurons; i++) {
            spikes += flags[i];
        }
    }
    return spikes / (double)(PROBE_ROWS * neurons);
}

// Bisects the scale of the input.
static double calibrate(spires_reservoir *reservoir, size_t neurons, double wanted_rate) {
    double low = 0.05;
    double high = 20;
    double rate = 0;
    for (int round = 0; round < 12 && fabs(rate - wanted_rate) > 0.002; round++) {
        const double scale = sqrt(low * high);
        scale_inputs(scale);
        rate = firing_rate(reservoir, neurons);
        *(rate < wanted_rate ? &low : &high) = scale;
    }
    return rate;
}

// The best of three, in microseconds a row. The state runs on, so the memories are full.
static double time_run(spires_reservoir *reservoir, size_t rows) {
    double best = INFINITY;
    for (int round = 0; round < 3; round++) {
        const double start = now();
        double *outputs = spires_run(reservoir, inputs, rows);
        best = fmin(best, now() - start);
        need(outputs != NULL);
        free(outputs);
    }
    return 1e6 * best / (double)rows;
}

static double time_fit(spires_reservoir *reservoir, size_t rows) {
    const double start = now();
    need(spires_train_ridge(reservoir, inputs, inputs + 1, rows, 1e-3) == SPIRES_OK);
    return 1e6 * (now() - start) / (double)rows;
}

static void measure(const bench_case *c) {
    const int fractional = strcmp(c->kind, "fractional") == 0;
    const int exponential = strcmp(c->kind, "exponential") == 0;
    double discrete_params[] = {0, 1, 0.2, 0};
    double fractional_params[] = {1, 0, 0, 20, 0.7, 100, 0, 0};
    double synapse_params[] = {3};
    const spires_reservoir_config config = {
        .num_neurons = c->neurons,
        .num_inputs = 1,
        .num_outputs = 1,
        .spectral_radius = 0.9,
        .ei_ratio = 0.8,
        .input_strength = 1,
        .connectivity = c->density,
        .dt = fractional ? 0.1 : 1,
        .neuron_type = fractional ? SPIRES_NEURON_FLIF_GL : SPIRES_NEURON_LIF_DISCRETE,
        .neuron_params = fractional ? fractional_params : discrete_params,
        .synapse_type = exponential ? SPIRES_SYNAPSE_PSC_HOMOGENEOUS : SPIRES_SYNAPSE_SIMPLE,
        .synapse_params = synapse_params,
    };
    spires_reservoir *reservoir = NULL;
    need(spires_reservoir_create(&config, &reservoir) == SPIRES_OK);
    const double rate = calibrate(reservoir, c->neurons, c->rate);
    const double run = time_run(reservoir, c->run_rows);
    const double fit = c->fit_rows ? time_fit(reservoir, c->fit_rows) : 0;
    printf("%.4f %.3f %.3f\n", rate, run, fit);
    spires_reservoir_destroy(reservoir);
}

int main(int argc, char **argv) {
    if (argc != 7) {
        fputs("usage: KIND NEURONS DENSITY FIRING_RATE RUN_ROWS FIT_ROWS\n", stderr);
        return 2;
    }
    const bench_case c = {argv[1],
                          strtoul(argv[2], NULL, 10),
                          strtod(argv[3], NULL),
                          strtod(argv[4], NULL),
                          strtoul(argv[5], NULL, 10),
                          strtoul(argv[6], NULL, 10)};
    need(c.neurons <= MOST_NEURONS && c.run_rows <= MOST_ROWS && c.fit_rows <= MOST_ROWS);
    measure(&c);
    return 0;
}
