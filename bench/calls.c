// Times the calls on a saved model, for interfaces.py, which does the same from Python.
// Usage: bench_calls MODEL COPY SECONDS, with the series as raw doubles on standard input.
#include "timing.h"

enum { MOST_ROWS = 1 << 20 };

struct job {
    const char *path, *copy;
    mere_model *model;
    mere_state *state;
    size_t rows;
    double *series, *outputs;
};

static void load(job *j) {
    mere_state_free(j->state);
    mere_model_free(j->model);
    must(mere_load(j->path, &j->model, &j->state));
}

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

static void save(job *j) {
    must(mere_save(j->model, j->state, j->copy));
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "bench_calls is run by bench/interfaces.py\n");
        return 2;
    }
    const double seconds = strtod(argv[3], NULL);
    job j = {argv[1], argv[2], .series = doubles(MOST_ROWS), .outputs = doubles(MOST_ROWS)};
    j.rows = fread(j.series, sizeof *j.series, MOST_ROWS, stdin) - 1;
    void (*const tasks[])(job *) = {load, step, run, fit, close_loop, save};
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
        printf("%g\n", best_time(tasks[i], &j, seconds));
    }
    mere_state_free(j.state);
    mere_model_free(j.model);
    free(j.series);
    free(j.outputs);
    return 0;
}
