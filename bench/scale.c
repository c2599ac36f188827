// Measures time and peak memory on very long data and a very large reservoir.
#include "timing.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static void measure(const char *job_name, size_t neurons, size_t rows, bool fit) {
    mere_dataset *data = NULL;
    must(mere_generate(mere_mackey_glass(), rows + 1, 0, &data));
    const double before = peak_megabytes();
    const double start = seconds_now();
    mere_spec *readout = fit ? mere_ridge() : mere_ridge(.weights = mere_uniform());
    mere_model *model = NULL;
    must(mere_model_new(mere_network(mere_list(mere_esn(neurons), readout), .inputs = 1), &model));
    const double built = seconds_now();
    double *outputs = doubles(rows);
    const mere_series series = {rows, data->values, data->values + 1};
    must(fit ? mere_fit(model, NULL, &series, 1, &(mere_fit_options){.warmup = 100})
             : mere_run(model, NULL, rows, data->values, outputs, NULL));
    printf("| %s | %zu | %zu | %.3g | %.3g | %.0f |\n", job_name, neurons, rows, built - start,
           seconds_now() - built, peak_megabytes() - before);
    free(outputs);
    mere_model_free(model);
    mere_dataset_free(data);
}

int main(void) {
    const struct {
        size_t neurons, rows;
        bool fit;
    } jobs[] = {{1000, 100000, true}, {1000, 1000000, true}, {100000, 1000, false}};
    puts("| Job | Neurons | Rows | Build, s | Job, s | Peak MB beyond the data |");
    puts("|---|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        // a process of its own, so that each peak is that job's
        fflush(stdout);
        if (fork() == 0) {
            measure(jobs[i].fit ? "fit, choosing the penalty" : "run", jobs[i].neurons,
                    jobs[i].rows, jobs[i].fit);
            return 0;
        }
        int outcome = 0;
        if (wait(&outcome) < 0 || outcome != 0) {
            return 1;
        }
    }
    return 0;
}
