// What each readout of a coarse-grained model scores, right after a fit and with no further data.
#include "timing.h"

enum { NEURONS = 400, ROWS = 5000, SEEDS = 5 };
enum { GROUPS, ORIGINAL, SUMMED, DISTILLED, RETRAINED, FRESH, RATIO, FIGURES };

static void measure(const mere_data *data, size_t horizon, bool spiking, size_t seed,
                    double figures[FIGURES][SEEDS]) {
    mere_spec *description = mere_network(
        mere_list(spiking ? mere_spiking(NEURONS) : mere_esn(NEURONS), mere_ridge()), .seed = seed);
    const mere_task_settings settings = {
        .horizon = horizon, .test_fraction = 0.2, .description = description};
    mere_model *model = NULL;
    must(mere_task_fit(data, &settings, &model, NULL));
    const mere_coarse_options options = {MERE_COARSE_DEFAULTS, .force = true};
    mere_coarse_result blind;
    mere_coarse_result r;
    mere_task_report scored;
    must(mere_coarse_grain(model, NULL, &options, &blind));
    must(mere_task_score(blind.model, data, NULL, &scored));
    must(mere_task_coarse_grain(model, data, &options, &r));
    const double row[FIGURES] = {(double)r.retrained.neurons,
                                 r.original.test.nrmse,
                                 r.inherited.test.nrmse,
                                 scored.test.nrmse,
                                 r.retrained.test.nrmse,
                                 r.fresh.test.nrmse,
                                 scored.test.nrmse /
                                     fmax(r.original.test.nrmse, r.retrained.test.nrmse)};
    for (size_t f = 0; f < FIGURES; f++) {
        figures[f][seed] = row[f];
    }
    mere_coarse_release(&blind);
    mere_coarse_release(&r);
    mere_model_free(model);
    mere_spec_free(description);
}

static void print_row(const char *title, const mere_series *series, size_t horizon, bool spiking) {
    double figures[FIGURES][SEEDS];
    for (size_t seed = 0; seed < SEEDS; seed++) {
        measure(&(mere_data){series, 1, 1, .targets = 1}, horizon, spiking, seed, figures);
    }
    printf("| 400 %s, %s |", spiking ? "LIF" : "ESN", title);
    for (size_t f = 0; f < FIGURES; f++) {
        printf(" %.3g |", median_of(figures[f], SEEDS));
    }
    printf(" %.3g |\n", figures[RATIO][SEEDS - 1]);
}

int main(void) {
    mere_dataset *chaos = NULL;
    mere_dataset *narma = NULL;
    must(mere_generate(mere_mackey_glass(), ROWS, 0, &chaos));
    must(mere_generate(mere_narma10(), ROWS + 3, 0, &narma));
    double *noise = doubles(ROWS + 3);
    for (size_t t = 0; t < ROWS + 3; t++) {
        noise[t] = narma->values[2 * t];  // its input
    }
    puts("| Case | Neurons | Original | Summed | Distilled | Retrained | Fresh | Ratio | Worst "
         "ratio |\n|---|---|---|---|---|---|---|---|---|");
    for (int spiking = 1; spiking >= 0; spiking--) {
        print_row("Mackey-Glass 10 ahead", &(mere_series){ROWS, chaos->values, NULL}, 10, spiking);
        print_row("recall of lag 3", &(mere_series){ROWS, noise + 3, noise}, 0, spiking);
    }
    free(noise);
    mere_dataset_free(chaos);
    mere_dataset_free(narma);
    return 0;
}
