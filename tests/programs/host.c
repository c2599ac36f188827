// A program with a locale and threads of its own. It fits a model in a team of the size given, or
// outside any for 0, and prints mere's thread count, a forecast's error and the model.
#include <locale.h>
#include <math.h>
#include <mere.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 1500 };

static void must(mere_status status) {
    if (status != MERE_OK) {
        fprintf(stderr, "%s\n", mere_last_error());
        exit(1);
    }
}

static void forecast(const mere_dataset *data) {
    const char *json = "{\"inputs\": 1, \"layers\": [{\"type\": \"esn\", \"neurons\": 300,"
                       "\"leak\": 0.5}, {\"type\": \"ridge\"}]}";
    const mere_series series = {ROWS, data->values, data->values + 1};
    mere_spec *network = NULL;
    mere_model *model = NULL;
    mere_state *state = NULL;
    char *description = NULL;
    double next = 0;
    must(mere_spec_parse(json, strlen(json), &network));
    must(mere_spec_print(network, &description));
    must(mere_model_new(network, &model));
    must(mere_state_new(model, &state));
    must(mere_fit(model, state, &series, 1, &(mere_fit_options){.warmup = 100}));
    must(mere_forecast(model, state, 1, &next, NULL));
    const double error = fabs(next - data->values[ROWS + 1]);
    printf("%zu threads; off by %.2f; %s\n", mere_threads(), error, description);
    free(description);
    mere_state_free(state);
    mere_model_free(model);
}

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    const int team = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    const int threads = omp_get_max_threads();
    const int dynamic = omp_get_dynamic();
    mere_dataset *data = NULL;
    must(mere_generate(mere_mackey_glass(), ROWS + 2, 0, &data));
    if (team == 0) {
        forecast(data);
    } else {
#pragma omp parallel num_threads(team)
        forecast(data);
    }
    mere_dataset_free(data);
    const char *spins = getenv("GOMP_SPINCOUNT");
    printf("GOMP_SPINCOUNT=%s\n", spins ? spins : "");
    return threads != omp_get_max_threads() || dynamic != omp_get_dynamic();
}
