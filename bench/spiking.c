// Times the kinds of spiking layer that Spires's cases leave out, and a very large one.
#include "timing.h"

#include <sys/resource.h>

enum { ROWS = 300 };

struct job {
    mere_model *model;
    mere_state *state;
    double inputs[ROWS], outputs[ROWS];
};

static void run(job *j) {
    must(mere_run(j->model, j->state, ROWS, j->inputs, j->outputs, NULL));
}

static void step(job *j) {
    for (size_t t = 0; t < ROWS; t++) {
        must(mere_step(j->model, j->state, j->inputs + t, j->outputs + t));
    }
}

static void adapt(job *j) {
    must(mere_adapt(j->model, j->state, ROWS, j->inputs, NULL, j->outputs));
}

static void adapt_by_steps(job *j) {
    for (size_t t = 0; t < ROWS; t++) {
        must(mere_adapt(j->model, j->state, 1, j->inputs + t, NULL, j->outputs + t));
    }
}

static void measure(const char *name, mere_spec *layer, mere_precision precision) {
    const bool learns = mere_spec_has(layer, "stdp");
    must(mere_spec_set_spec(layer, "weights", mere_erdos_renyi(.degree = 100, .dale = true)));
    job j = {0};
    for (size_t t = 0; t < ROWS; t++) {
        j.inputs[t] = 0.3 * sin(0.31 * (double)t);
    }
    const double start = seconds_now();
    must(mere_model_new(
        mere_network(.layers = mere_list(layer, mere_ridge(.weights = mere_uniform(.scale = 1))),
                     .inputs = 1, .precision = precision),
        &j.model));
    must(mere_state_new(j.model, &j.state));
    const double creation = seconds_now() - start;
    const double series = best_time(learns ? adapt : run, &j, 0.1);
    const double steps = best_time(learns ? adapt_by_steps : step, &j, 0.1);
    double rate = 0;
    must(mere_firing_rate(j.model, 0, ROWS, j.inputs, &rate));
    printf("| %s | %zu | %.0f%% | %.0f | %.1f | %.1f |\n", name, mere_model_about(j.model).neurons,
           100 * rate, 1e3 * creation, 1e6 * series / ROWS, 1e6 * steps / ROWS);
    mere_state_free(j.state);
    mere_model_free(j.model);
}

int main(void) {
    enum { N = 1000 };
    puts("100 synapses a neuron.\n\n"
         "| Layer | Neurons | Firing | Creation, ms | Series, us a step | Single steps, us |\n"
         "|---|--:|--:|--:|--:|--:|");
    measure("discrete", mere_spiking(N), MERE_F64);
    measure("discrete, f32", mere_spiking(N), MERE_F32);
    measure("Poisson input", mere_spiking(N, .encoding = MERE_AS_POISSON), MERE_F64);
    measure("random wait", mere_spiking(N, .neuron = MERE_LIF_RANDOM_WAIT), MERE_F64);
    measure("Caputo, 1000 lags", mere_spiking(N, .neuron = MERE_LIF_CAPUTO, .memory = 1000),
            MERE_F64);
    measure("multi-exponential synapses",
            mere_spiking(N, .synapse = MERE_SYNAPSE_MULTI_EXPONENTIAL), MERE_F64);
    measure("heterogeneous synapses", mere_spiking(N, .synapse = MERE_SYNAPSE_HETEROGENEOUS),
            MERE_F64);
    measure("learning by STDP", mere_spiking(N, .stdp = true, .stdp_max_weight = 0.03), MERE_F64);
    measure("discrete", mere_spiking(100000), MERE_F64);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("\nPeak memory: %ld MB.\n", usage.ru_maxrss / 1024);
    return 0;
}
