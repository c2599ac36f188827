// Times a step of exported code beside mere_step, on the kind of model that `mere fit` makes.
// Usage: bench_export [COMPILER AND FLAGS], by default "cc -O2". It prints a Markdown table.
#include "timing.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 1024, ROUNDS = 5, WORK = 500000 };

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s failed: %s\n", what, mere_last_error());
        exit(1);
    }
}

static mere_model *drawn(size_t neurons, mere_precision precision) {
    mere_spec *cell = mere_esn(neurons, .weights = mere_sparse(.radius = 0.9, .degree = 10),
                               .leak = mere_log_uniform(.low = 0.5, .high = 1));
    mere_spec *layers[] = {mere_parallel(mere_delay(23), cell),
                           mere_ridge(.weights = mere_uniform(1)), NULL};
    mere_model *model = NULL;
    require(mere_model_new(mere_network(layers, .inputs = 1, .precision = precision), &model) ==
                MERE_OK,
            "building");
    return model;
}

typedef struct {
    const mere_model *model;
    mere_state *state;
    void (*step)(void *state, const void *input, void *output);  // NULL to time the library
    void *exported_state;
    bool single;
} stepper;

static double nanoseconds_a_step(const stepper *run) {
    double inputs[ROWS];
    float narrow[ROWS];
    for (size_t t = 0; t < ROWS; t++) {
        narrow[t] = (float)(inputs[t] = sin(0.1 * (double)t));
    }
    const size_t steps = WORK / mere_model_about(run->model).neurons;
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = seconds_now();
        for (size_t t = 0; t < steps; t++) {
            double output = 0;
            if (run->step) {
                run->step(run->exported_state,
                          run->single ? (void *)&narrow[t % ROWS] : &inputs[t % ROWS], &output);
            } else {
                mere_step(run->model, run->state, &inputs[t % ROWS], &output);
            }
        }
        least = fmin(least, seconds_now() - start);
    }
    return 1e9 * least / (double)steps;
}

static void print_row(size_t neurons, mere_precision precision, const char *compiler) {
    mere_model *model = drawn(neurons, precision);
    stepper run = {.model = model, .single = precision == MERE_F32};
    mere_export_report report;
    char command[1024];
    snprintf(command, sizeof command, "%s -std=c99 -shared -fPIC model.c -o model.so -lm",
             compiler);
    require(mere_export(model, "model.c", NULL, &report) == MERE_OK && system(command) == 0,
            "exporting");
    void *library = dlopen("./model.so", RTLD_NOW);
    require(library && mere_state_new(model, &run.state) == MERE_OK, "loading");
    const double in_library = nanoseconds_a_step(&run);

    *(void **)&run.step = dlsym(library, "model_step");
    run.exported_state = calloc(1, report.state_bytes);  // this model is at rest at zero
    require(run.step && run.exported_state, "loading");
    printf("| %zu | %s | %zu | %zu | %.0f | %.0f |\n", neurons, run.single ? "f32" : "f64",
           report.constant_bytes, report.state_bytes, nanoseconds_a_step(&run), in_library);
    free(run.exported_state);
    dlclose(library);
    mere_state_free(run.state);
    mere_model_free(model);
}

int main(int count, char **words) {
    char folder[] = "/tmp/mere-bench-XXXXXX";
    require(mkdtemp(folder) && chdir(folder) == 0, "making a folder");
    printf("| Neurons | Precision | Constants, bytes | State, bytes | Exported step, ns | "
           "mere_step, ns |\n|---|---|---|---|---|---|\n");
    static const size_t sizes[] = {62, 500};
    for (size_t i = 0; i < 4; i++) {
        print_row(sizes[i / 2], i % 2 ? MERE_F32 : MERE_F64, count > 1 ? words[1] : "cc -O2");
    }
    return remove("model.c") || remove("model.h") || remove("model.so") || remove(folder);
}
