// Times a saved model from C, for python_overhead.py, which does the same from Python.
// Usage: bench_python_overhead MODEL SECONDS, with the series as raw doubles on standard input.
#include "timing.h"

enum { MOST_ROWS = 1 << 20 };

struct job {
    mere_model *model;
    mere_state *state;
    size_t rows;
    double *series, *outputs;
};

static void step(job *j) {
    for (size_t t = 0; t < j->rows; t++) {
        must(mere_step(j->model, j->state, j->series + t, j->outputs));
    }
}

static void run(job *j) {
    must(mere_run(j->model, j->state, j->rows, j->series, j->outputs, NULL));
}

static void fit(job *j) {
    must(mere_fit(j->model, j->state, &(mere_series){j->rows, j->series, j->series + 1}, 1, NULL));
}

static void close_loop(job *j) {
    must(mere_forecast(j->model, j->state, j->rows, j->outputs, NULL));
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "bench_python_overhead is run by bench/python_overhead.py\n");
        return 2;
    }
    const double seconds = strtod(argv[2], NULL);
    job j = {.series = doubles(MOST_ROWS), .outputs = doubles(MOST_ROWS)};
    j.rows = fread(j.series, sizeof *j.series, MOST_ROWS, stdin) - 1;
    must(mere_load(argv[1], &j.model, &j.state));
    void (*const tasks[])(job *) = {step, run, fit, close_loop};
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
        printf("%g\n", best_time(tasks[i], &j, seconds));
    }
    mere_state_free(j.state);
    mere_model_free(j.model);
    free(j.series);
    free(j.outputs);
    return 0;
}
