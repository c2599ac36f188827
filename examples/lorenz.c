// Learns the Lorenz system, then forecasts it in closed loop. Usage: example_lorenz [SEED]
#include <mere.h>

#include <stdio.h>
#include <stdlib.h>

enum { TRAINING = 5000, AHEAD = 1250 };
static const double dt = 0.02, lyapunov_exponent = 0.906;

static void must(mere_status status) {
    if (status != MERE_OK) {
        fprintf(stderr, "%s\n", mere_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    const size_t seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    mere_dataset *lorenz = NULL;
    must(mere_generate(mere_lorenz(dt, .discard = 1000), TRAINING + 1 + AHEAD, 0, &lorenz));
    const double *now = lorenz->values;
    const double *next = now + 3;

    mere_spec *reservoir =
        mere_esn(300, .weights = mere_sparse(.radius = 1.2, .density = 6.0 / 300),
                 .input_weights = mere_uniform(0.03), .bias = mere_uniform(2));
    mere_spec *network =
        mere_network(mere_list(mere_extend(reservoir), mere_nlat2(), mere_ridge(.penalty = 1e-10)),
                     .inputs = 3, .seed = seed);

    mere_model *model = NULL;
    mere_state *state = NULL;
    must(mere_model_new(network, &model));
    must(mere_state_new(model, &state));

    const mere_series training = {.rows = TRAINING, .inputs = now, .targets = next};
    must(mere_fit(model, state, &training, 1, &(mere_fit_options){.warmup = 100}));

    static double forecast[3 * AHEAD];
    must(mere_forecast(model, state, AHEAD, forecast, NULL));

    size_t valid = 0;
    must(mere_valid_steps(AHEAD, 3, next + 3 * (size_t)TRAINING, forecast, 0.4, &valid));
    printf("valid for %.1f Lyapunov times\n", (double)valid * dt * lyapunov_exponent);

    mere_state_free(state);
    mere_model_free(model);
    mere_dataset_free(lorenz);
    return 0;
}
