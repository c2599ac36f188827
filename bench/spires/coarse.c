// Coarse-graining through spires.h, below, at and above criticality. Only the measuring of
// criticality looks inside the reservoir.
#include "../../spires/reservoir.h"
#include "../timing.h"

enum { NEURONS = 400, FITTED = 4000, ROWS = 5000, HORIZON = 10, SEEDS = 5 };
enum { BRANCHING, GROUPS, ORIGINAL, SUMMED, DISTILLED, RETRAINED, RATIO, FIGURES };

static void need(spires_status status) {
    if (status != SPIRES_OK) {
        fprintf(stderr, "%s\n", spires_last_error());
        exit(EXIT_FAILURE);
    }
}

static double top_percent(const spires_reservoir *reservoir) {
    double *weights = doubles((size_t)NEURONS * NEURONS);
    need(spires_read_weights(reservoir, weights));
    size_t positive = 0;
    for (size_t k = 0; k < (size_t)NEURONS * NEURONS; k++) {
        weights[positive] = weights[k];
        positive += weights[k] > 0;
    }
    median_of(weights, positive);  // which sorts them
    const double threshold = weights[positive * 99 / 100];
    free(weights);
    return threshold;
}

static double test_error(spires_reservoir *reservoir, const double *values) {
    static double outputs[ROWS];
    double error = 0;
    need(spires_reservoir_reset(reservoir));
    need(spires_run_into(reservoir, values, ROWS, outputs));
    must(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, ROWS - FITTED, 1,
                      values + FITTED + HORIZON, outputs + FITTED, &error));
    return error;
}

static void measure(const double *values, double radius, size_t seed,
                    double figures[FIGURES][SEEDS]) {
    const spires_reservoir_config config = {.num_neurons = NEURONS,
                                            .num_inputs = 1,
                                            .num_outputs = 1,
                                            .spectral_radius = radius,
                                            .ei_ratio = 0.5,
                                            .input_strength = 1,
                                            .connectivity = 0.1,
                                            .dt = 1,
                                            .seed = seed + 1,
                                            .neuron_params = (double[]){0, 1, 0.2, 0.1}};
    spires_reservoir *large = NULL;
    spires_reservoir *summed = NULL;
    spires_reservoir *small = NULL;
    need(spires_reservoir_create(&config, &large));
    need(spires_train_ridge(large, values, values + HORIZON, FITTED, 1));
    need(spires_coarse_grain_summed(large, top_percent(large), &summed));
    need(spires_coarse_grain(large, top_percent(large), &small));
    mere_criticality_report report;
    must(mere_criticality(large->model, FITTED, values,
                          &(mere_criticality_options){.warmup = 100, .trials = 4000, .longest = 1},
                          &report));
    figures[BRANCHING][seed] = report.perturbation_ratio;
    figures[GROUPS][seed] = (double)spires_num_neurons(small);
    figures[ORIGINAL][seed] = test_error(large, values);
    figures[SUMMED][seed] = test_error(summed, values);
    figures[DISTILLED][seed] = test_error(small, values);
    need(spires_train_ridge(small, values, values + HORIZON, FITTED, 1));
    figures[RETRAINED][seed] = test_error(small, values);
    figures[RATIO][seed] =
        figures[DISTILLED][seed] / fmax(figures[ORIGINAL][seed], figures[RETRAINED][seed]);
    mere_criticality_release(&report);
    spires_reservoir_destroy(large);
    spires_reservoir_destroy(summed);
    spires_reservoir_destroy(small);
}

int main(void) {
    mere_dataset *series = NULL;
    must(mere_generate(mere_mackey_glass(), ROWS + HORIZON, 0, &series));
    puts("| Radius | Perturbation ratio | Neurons | Original | Summed | Distilled | Retrained | "
         "Ratio | Worst ratio |\n|---|---|---|---|---|---|---|---|---|");
    const double radii[] = {0.2, 0.38, 1.2};
    for (size_t i = 0; i < sizeof radii / sizeof *radii; i++) {
        double figures[FIGURES][SEEDS];
        for (size_t seed = 0; seed < SEEDS; seed++) {
            measure(series->values, radii[i], seed, figures);
        }
        printf("| %g |", radii[i]);
        for (size_t f = 0; f < FIGURES; f++) {
            printf(" %.3g |", median_of(figures[f], SEEDS));
        }
        printf(" %.3g |\n", figures[RATIO][SEEDS - 1]);
    }
    mere_dataset_free(series);
    return 0;
}
