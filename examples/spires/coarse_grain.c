// Trains a spiking reservoir to predict a signal, merges its most strongly joined neurons, and
// scores the smaller one before and after training it again. It builds unchanged with Spires:
//
//   cc coarse_grain.c $(pkg-config --cflags --libs mere-spires)
#include <spires.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NEURONS = 400, TRAINING = 3000, ROWS = 4000, HORIZON = 5 };

static double signal_values[ROWS + HORIZON];
static const double *const targets = signal_values + HORIZON;

static void need(int success, const char *what) {
    if (!success) {
        fprintf(stderr, "could not %s\n", what);
        exit(1);
    }
}

static int ascending(const void *a, const void *b) {
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

// The weight that only the top 1% of the positive weights exceed.
static double top_percent(const spires_reservoir *reservoir) {
    double *weights = spires_copy_weights(reservoir);
    need(weights != NULL, "copy the weights");
    size_t positive = 0;
    for (size_t k = 0; k < (size_t)NEURONS * NEURONS; k++) {
        if (weights[k] > 0) {
            weights[positive++] = weights[k];
        }
    }
    qsort(weights, positive, sizeof *weights, ascending);
    const double threshold = weights[positive * 99 / 100];
    free(weights);
    return threshold;
}

static void train(spires_reservoir *reservoir) {
    need(spires_train_ridge(reservoir, signal_values, targets, TRAINING, 1) == SPIRES_OK, "train");
}

// The root mean square error on the rows after the training ones.
static double test_error(spires_reservoir *reservoir) {
    double squares = 0;
    need(spires_reservoir_reset(reservoir) == SPIRES_OK, "reset");
    for (size_t t = 0; t < ROWS; t++) {
        double output = 0;
        need(spires_step(reservoir, &signal_values[t]) == SPIRES_OK, "step");
        need(spires_compute_output(reservoir, &output) == SPIRES_OK, "read the output");
        squares += t < TRAINING ? 0 : (output - targets[t]) * (output - targets[t]);
    }
    return sqrt(squares / (ROWS - TRAINING));
}

int main(void) {
    for (size_t t = 0; t < ROWS + HORIZON; t++) {
        signal_values[t] = 1 + 0.5 * sin(0.2 * (double)t) + 0.3 * sin(0.311 * (double)t);
    }
    double neuron_params[] = {0, 1, 0.2, 0.05};  // start and reset, threshold, leak, bias
    const spires_reservoir_config config = {
        .num_neurons = NEURONS,
        .num_inputs = 1,
        .num_outputs = 1,
        .spectral_radius = 0.9,
        .ei_ratio = 0.8,
        .input_strength = 0.3,
        .connectivity = 0.1,
        .dt = 1,
        .connectivity_type = SPIRES_CONN_RANDOM,
        .neuron_type = SPIRES_NEURON_LIF_DISCRETE,
        .neuron_params = neuron_params,
    };
    spires_reservoir *large = NULL;
    need(spires_reservoir_create(&config, &large) == SPIRES_OK, "create the reservoir");
    train(large);

    spires_reservoir *small = NULL;
    need(spires_coarse_grain(large, top_percent(large), &small) == SPIRES_OK, "coarse-grain");
    printf("neurons: %zu -> %zu\n", spires_num_neurons(large), spires_num_neurons(small));
    printf("error of the original:  %.3f\n", test_error(large));
    printf("coarse-grained:         %.3f\n", test_error(small));
    train(small);
    printf("after training again:   %.3f\n", test_error(small));

    spires_reservoir_destroy(small);
    spires_reservoir_destroy(large);
    return 0;
}
