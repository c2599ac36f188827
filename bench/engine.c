// Times building, fitting, running and the closed loop of one echo state network, for peers.py.
// Usage: bench_engine NEURONS DEGREE f64|f32 RADIUS LEAK INPUT_SCALE PENALTY WARMUP LOOP_STEPS
// with the series as raw doubles on standard input. It prints seconds, as JSON.
#include "timing.h"

#include <string.h>

enum { MOST_ROWS = 1 << 21 };
static const double seconds = 0.5;  // for each task, as for the peers

struct job {
    size_t neurons, degree;
    mere_precision precision;
    double radius, leak, input_scale, penalty;
    size_t warmup, loop_steps, rows;
    double *series;
    mere_model *model;
    mere_state *state;
    double squared_error;
};

static void build(job *j) {
    mere_model_free(j->model);
    mere_spec *cell =
        mere_esn(j->neurons, .weights = mere_sparse(.radius = j->radius, .degree = j->degree),
                 .input_weights = mere_uniform(j->input_scale), .leak = mere_constant(j->leak));
    must(mere_model_new(mere_network(mere_list(cell, mere_ridge(j->penalty)), .inputs = 1,
                                     .precision = j->precision),
                        &j->model));
}

static void fit(job *j) {
    must(mere_fit(j->model, j->state, &(mere_series){j->rows, j->series, j->series + 1}, 1,
                  &(mere_fit_options){.warmup = j->warmup}));
}

static void run(job *j) {
    double *outputs = doubles(j->rows);
    must(mere_reset(j->model, j->state));
    must(mere_run(j->model, j->state, j->rows, j->series, outputs, NULL));
    j->squared_error = 0;
    for (size_t t = j->warmup; t < j->rows; t++) {
        j->squared_error += pow(outputs[t] - j->series[t + 1], 2);
    }
    free(outputs);
}

static void close_loop(job *j) {
    double *outputs = doubles(j->loop_steps);
    must(mere_forecast(j->model, j->state, j->loop_steps, outputs, NULL));
    free(outputs);
}

int main(int argc, char **argv) {
    if (argc != 10) {
        fprintf(stderr, "bench_engine is run by bench/peers.py\n");
        return 2;
    }
    job j = {.neurons = strtoul(argv[1], NULL, 10),
             .degree = strtoul(argv[2], NULL, 10),
             .precision = strcmp(argv[3], "f32") == 0 ? MERE_F32 : MERE_F64,
             .radius = strtod(argv[4], NULL),
             .leak = strtod(argv[5], NULL),
             .input_scale = strtod(argv[6], NULL),
             .penalty = strtod(argv[7], NULL),
             .warmup = strtoul(argv[8], NULL, 10),
             .loop_steps = strtoul(argv[9], NULL, 10),
             .series = doubles(MOST_ROWS)};
    j.rows = fread(j.series, sizeof *j.series, MOST_ROWS, stdin) - 1;
    printf("{\"build\": %g", best_time(build, &j, seconds));
    must(mere_state_new(j.model, &j.state));
    printf(", \"fit\": %g", best_time(fit, &j, seconds));
    printf(", \"run\": %g", best_time(run, &j, seconds));
    printf(", \"loop\": %g", best_time(close_loop, &j, seconds));
    printf(", \"rmse\": %g}\n", sqrt(j.squared_error / (double)(j.rows - j.warmup)));
    mere_state_free(j.state);
    mere_model_free(j.model);
    free(j.series);
    return 0;
}
