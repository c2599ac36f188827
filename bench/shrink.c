// Shrinks strong reservoirs on standard tasks, and prints a Markdown table of test errors.
//
//   bench_shrink [--tasks NAME,...] [--from N] [--to K] [--seeds S] [--first-seed S]
//                [--laser FILE] [--no-control]
//
// FILE holds the Santa Fe laser series, one number a line; without it that task is left out.
// Sizes are 500 neurons, or 400 for the spiking task, and an eighth of that. All figures are
// medians over the seeds, but for the worst ratio of the shrunk error to the original's.
#include "timing.h"

#include <string.h>

enum { WARMUP = 200, FITTED = 5200, TESTED = 2000, MOST_SEEDS = 25, MOST_LASER_ROWS = 20000 };

typedef enum { MACKEY_GLASS, NARMA, LORENZ, LASER, SPIKING } source;

typedef struct {
    const char *name, *title;
    source source;
    size_t horizon;
    double radius, leak, input_scale, bias_scale;
} task;

static const task tasks[] = {
    {"mg10", "Mackey-Glass, 10 ahead", MACKEY_GLASS, 10, 0.98, 0.48, 0.59, 0.34},
    {"mg84", "Mackey-Glass, 84 ahead", MACKEY_GLASS, 84, 1.35, 0.32, 1.12, 0.69},
    {"narma10", "NARMA-10", NARMA, 1, 0.74, 0.87, 0.017, 0.10},
    {"laser", "Laser", LASER, 1, 0, 0, 0, 0},
    {"lorenz", "Lorenz, 10 ahead", LORENZ, 10, 0.51, 0.76, 1.46, 0.16},
    {"lif", "Mackey-Glass, 10 ahead, by LIF", SPIKING, 10, 0.15, 0.018, 1.3, 0},
};

typedef struct {
    const char *tasks, *laser;
    size_t from, to, seeds, first_seed;
    bool control;
} settings;

// What one seed gives, and a column of the table.
enum { ORIGINAL, SHRUNK, RATIO, FRESH, CONTROL, SECONDS, SPEEDUP, FIGURES };

static size_t read_laser(const char *path, double *values) {
    FILE *file = fopen(path, "r");
    char line[64];
    size_t rows = 0;
    while (file && rows < MOST_LASER_ROWS && fgets(line, sizeof line, file)) {
        values[rows++] = strtod(line, NULL);
    }
    if (!file || fclose(file) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return rows;
}

// Returns the block that the series points into.
static double *make_data(const task *t, const settings *s, size_t seed, mere_series *series,
                         mere_data *data) {
    *data = (mere_data){series, 1, 1, .targets = 1};
    if (t->source == LASER) {
        double *values = doubles(MOST_LASER_ROWS);
        *series = (mere_series){read_laser(s->laser, values), values, NULL};
        return values;
    }
    const size_t rows = FITTED + TESTED + t->horizon;
    mere_spec *generator = t->source == NARMA    ? mere_narma10()
                           : t->source == LORENZ ? mere_lorenz(.dt = 0.02, .discard = 500)
                                                 : mere_mackey_glass(.discard = 500);
    mere_dataset *made = NULL;
    must(mere_generate(generator, rows, seed, &made));
    double *values = doubles(rows * made->cols);
    *series = (mere_series){rows, values, made->inputs ? values + rows : NULL};
    for (size_t k = 0; k < rows * made->cols; k++) {
        values[made->inputs ? k % 2 * rows + k / 2 : k] = made->values[k];
    }
    data->inputs = data->targets = made->inputs ? 1 : made->cols;
    mere_dataset_free(made);
    return values;
}

// NULL stands for the settings that a fit chooses by itself.
static mere_spec *describe(const task *t, size_t neurons) {
    if (t->source == LASER) {
        return NULL;
    }
    if (t->source == SPIKING) {
        mere_spec *layer = mere_spiking(
            neurons, .weights = mere_sparse(.radius = t->radius, .density = 0.1, .ei_ratio = 0.78),
            .input_weights = mere_sparse(.density = 1, .scale = 1, .ei_ratio = 0.78),
            .input_strength = t->input_scale, .leak = mere_constant(t->leak),
            .bias = mere_constant(0.44), .features = MERE_VOLTAGES);
        return mere_network(mere_list(layer, mere_ridge(.penalty = 1)), .standardise = false);
    }
    mere_spec *cell =
        mere_esn(neurons, .weights = mere_sparse(.radius = t->radius, .degree = 10),
                 .input_weights = mere_uniform(.scale = t->input_scale),
                 .bias = mere_uniform(.scale = t->bias_scale), .leak = mere_constant(t->leak));
    return mere_network(mere_list(cell, mere_ridge()));
}

// The best of several rounds of single steps.
static double step_seconds(const mere_model *model, const mere_series *series) {
    const mere_model_info info = mere_model_about(model);
    double *output = doubles(info.outputs);
    mere_state *state = NULL;
    must(mere_state_new(model, &state));
    double best = INFINITY;
    for (int round = 0; round < 5; round++) {
        const double start = seconds_now();
        for (size_t row = 0; row < series->rows; row++) {
            must(mere_step(model, state, series->inputs + row * info.inputs, output));
        }
        best = fmin(best, seconds_now() - start);
    }
    mere_state_free(state);
    free(output);
    return best / (double)series->rows;
}

static void measure(const task *t, const settings *s, size_t seed, double *figures) {
    mere_series series;
    mere_data data;
    double *values = make_data(t, s, seed, &series, &data);
    mere_spec *description = describe(t, s->from);
    mere_task_settings fitting = {MERE_TASK_DEFAULTS, .description = description, .seed = seed,
                                  .has_seed = true};
    fitting.horizon = t->horizon;
    fitting.neurons = description ? 0 : s->from;
    fitting.test_fraction = description ? TESTED / (double)series.rows : fitting.test_fraction;
    mere_model *model = NULL;
    must(mere_task_fit(&data, &fitting, &model, NULL));

    mere_shrink_options options = {MERE_SHRINK_DEFAULTS, .neurons = s->to, .seed = seed,
                                   .force = true};
    mere_shrink_report report;
    mere_model *small = NULL;
    const double start = seconds_now();
    must(mere_task_shrink(model, &data, &options, &small, &report));
    figures[SECONDS] = seconds_now() - start;
    figures[ORIGINAL] = report.original.test.nrmse;
    figures[SHRUNK] = report.shrunk.test.nrmse;
    figures[RATIO] = figures[SHRUNK] / figures[ORIGINAL];
    figures[FRESH] = report.fresh.test.nrmse;
    fprintf(stderr, "%s, seed %zu: test NRMSE %.3g -> %.3g. %s\n", t->name, seed, figures[ORIGINAL],
            figures[SHRUNK], report.summary);
    figures[SPEEDUP] = step_seconds(model, &series) / step_seconds(small, &series);
    mere_model_free(small);

    figures[CONTROL] = NAN;
    if (s->control && t->source != SPIKING) {
        options.from_fresh = true;
        must(mere_task_shrink(model, &data, &options, &small, &report));
        figures[CONTROL] = report.shrunk.test.nrmse;
        mere_model_free(small);
    }
    mere_model_free(model);
    mere_spec_free(description);
    free(values);
}

static void print_row(const task *t, settings s) {
    const bool spiking = t->source == SPIKING;
    s.from = s.from ? s.from : (spiking ? 400 : 500);
    s.to = s.to ? s.to : s.from / 8;
    double columns[FIGURES][MOST_SEEDS];
    for (size_t i = 0; i < s.seeds; i++) {
        double figures[FIGURES];
        measure(t, &s, s.first_seed + i, figures);
        for (size_t f = 0; f < FIGURES; f++) {
            columns[f][i] = figures[f];
        }
    }
    printf("| %s | %zu -> %zu |", t->title, s.from, s.to);
    for (size_t f = 0; f < FIGURES; f++) {
        const double median = median_of(columns[f], s.seeds);
        printf(isnan(median) ? " |" : " %.3g |", f == RATIO ? columns[f][s.seeds - 1] : median);
    }
    printf("\n");
    fflush(stdout);
}

static bool read_settings(int count, char **words, settings *s) {
    const struct {
        const char *name;
        size_t *number;
        const char **text;
    } known[] = {{"--tasks", NULL, &s->tasks}, {"--laser", NULL, &s->laser},
                 {"--from", &s->from, NULL},   {"--to", &s->to, NULL},
                 {"--seeds", &s->seeds, NULL}, {"--first-seed", &s->first_seed, NULL}};
    const size_t known_count = sizeof known / sizeof *known;
    for (int i = 1; i < count; i++) {
        size_t k = 0;
        while (k < known_count && strcmp(words[i], known[k].name) != 0) {
            k++;
        }
        if (strcmp(words[i], "--no-control") == 0) {
            s->control = false;
        } else if (k == known_count || ++i == count) {
            return false;
        } else if (known[k].text) {
            *known[k].text = words[i];
        } else {
            *known[k].number = strtoul(words[i], NULL, 10);
        }
    }
    return s->seeds > 0 && s->seeds <= MOST_SEEDS;
}

int main(int count, char **words) {
    settings s = {.seeds = 5, .control = true};
    if (!read_settings(count, words, &s)) {
        fprintf(stderr, "usage: bench_shrink [--tasks mg10,mg84,narma10,laser,lorenz,lif] "
                        "[--from N] [--to K] [--seeds S] [--first-seed S] [--laser FILE] "
                        "[--no-control]\n");
        return 2;
    }
    printf("| Task | Neurons | Original | Shrunk | Worst ratio | Fresh | Fresh, fine-tuned "
           "| Seconds | Step speed-up |\n|---|---|---|---|---|---|---|---|---|\n");
    for (const task *t = tasks; t < tasks + sizeof tasks / sizeof *tasks; t++) {
        // a stated size is meant for the rate tasks, unless the spiking one is named
        const bool wanted =
            s.tasks ? strstr(s.tasks, t->name) != NULL : t->source != SPIKING || !s.to;
        if (wanted && (t->source != LASER || s.laser)) {
            print_row(t, s);
        }
    }
    return 0;
}
