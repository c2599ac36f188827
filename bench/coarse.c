// Whether a coarse-grained layer can inherit its readout below, at and above criticality.
#include "timing.h"

enum { NEURONS = 400, ROWS = 5000, HORIZON = 10, SEEDS = 5 };
enum { RATE, RATIO, GROUPS, ORIGINAL, INHERITED, RETRAINED, FRESH, FIGURES };

static mere_model *fitted(const mere_data *data, double radius, size_t seed) {
    mere_spec *description = mere_network(
        mere_list(mere_spiking(NEURONS, .bias = mere_constant(0.1), .leak = mere_constant(0.2),
                               .features = MERE_FILTERED_SPIKES,
                               .weights = mere_erdos_renyi(.density = 0.1, .radius = radius,
                                                           .dale = true, .ei_ratio = 0.5)),
                  mere_ridge()),
        .seed = seed);
    const mere_task_settings settings = {
        .horizon = HORIZON, .test_fraction = 0.2, .description = description};
    mere_model *model = NULL;
    must(mere_task_fit(data, &settings, &model, NULL));
    mere_spec_free(description);
    return model;
}

static void print_medians(double radius, double top, double figures[FIGURES][SEEDS]) {
    printf("| %g | %g%% |", radius, 100 * top);
    for (size_t f = 0; f < FIGURES; f++) {
        printf(f == GROUPS ? " %.0f |" : " %.2f |", median_of(figures[f], SEEDS));
    }
    putchar('\n');
}

static void compare_at(const mere_data *data, double radius) {
    const double tops[] = {0.001, 0.01};
    double figures[2][FIGURES][SEEDS];
    for (size_t seed = 0; seed < SEEDS; seed++) {
        mere_model *model = fitted(data, radius, seed);
        mere_criticality_options briefly = {MERE_CRITICALITY_DEFAULTS};
        briefly.longest = 1;
        mere_criticality_report report;
        must(mere_criticality(model, ROWS, data->series->inputs, &briefly, &report));
        for (size_t k = 0; k < 2; k++) {
            const mere_coarse_options options = {
                .top = tops[k], .warmup = MERE_AUTO_WARMUP, .force = true};
            mere_coarse_result r;
            must(mere_task_coarse_grain(model, data, &options, &r));
            const double row[FIGURES] = {report.firing_rate,          report.perturbation_ratio,
                                         (double)r.retrained.neurons, r.original.test.nrmse,
                                         r.inherited.test.nrmse,      r.retrained.test.nrmse,
                                         r.fresh.test.nrmse};
            for (size_t f = 0; f < FIGURES; f++) {
                figures[k][f][seed] = row[f];
            }
            mere_coarse_release(&r);
        }
        mere_criticality_release(&report);
        mere_model_free(model);
    }
    for (size_t k = 0; k < 2; k++) {
        print_medians(radius, tops[k], figures[k]);
    }
}

static void compare(const mere_data *data) {
    puts("| Radius | Top | Firing rate | Perturbation ratio | Neurons | Original | "
         "Inherited | Retrained | Fresh |\n|---|---|---|---|---|---|---|---|---|");
    const double radii[] = {0.3, 0.6, 1.6};
    for (size_t i = 0; i < sizeof radii / sizeof *radii; i++) {
        compare_at(data, radii[i]);
    }
}

int main(void) {
    mere_dataset *series = NULL;
    must(mere_generate(mere_generator("mackey-glass"), ROWS, 0, &series));
    compare(&(mere_data){&(mere_series){ROWS, series->values, NULL}, 1, 1, .targets = 1});
    mere_dataset_free(series);
    return 0;
}
