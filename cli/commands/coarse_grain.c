#include "commands/commands.h"
#include "output/plot.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

static const option options[] = {
    {.name = "top",
     .type = OPTION_REAL,
     .value = "FRACTION",
     .max = 1,
     .excludes = "threshold",
     .help = "take as threshold what this share of the positive weights exceed (default: 0.01)"},
    {.name = "threshold",
     .type = OPTION_REAL,
     .value = "W",
     .help = "merge neurons that are joined by more than this weight"},
    {.name = "readout",
     .type = OPTION_CHOICE,
     .value = "retrained|distilled|summed",
     .help = "fitted to DATA's targets (the default with DATA), fitted to the original's outputs, "
             "or its weights summed"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "seeds the fresh reservoir, and generated inputs (default: 0)"},
    {0},
};

enum { MOST_ENTRIES = 5 };

// The models that there are. Without data, `scored` is NULL.
typedef struct {
    const mere_coarse_result *result;
    const dataset *scored;
    size_t count;
    const char *names[MOST_ENTRIES];
    const mere_coarse_entry *entries[MOST_ENTRIES];
} comparison;

static comparison compare(const mere_coarse_result *result, const dataset *scored) {
    static const char *const names[] = {"original", "inherited", "distilled", "retrained", "fresh"};
    const mere_coarse_entry *entries[] = {&result->original, &result->inherited, &result->distilled,
                                          &result->retrained, &result->fresh};
    comparison all = {.result = result, .scored = scored};
    for (size_t i = 0; i < MOST_ENTRIES; i++) {
        if (i == 0 || entries[i]->neurons > 0) {
            all.names[all.count] = names[i];
            all.entries[all.count++] = entries[i];
        }
    }
    return all;
}

// How many groups have 1, 2 ... `*largest` neurons. The caller frees the counts.
static double *count_sizes(const mere_coarse_result *result, size_t *largest) {
    const size_t neurons = result->original.neurons;
    size_t *sizes = allocate(neurons + 1, sizeof *sizes);
    double *counts = allocate(neurons + 1, sizeof *counts);
    for (size_t i = 0; i < neurons; i++) {
        sizes[result->groups[i]]++;
    }
    *largest = 0;
    for (const size_t *size = sizes; *size > 0; size++) {
        counts[*size - 1]++;
        *largest = *size > *largest ? *size : *largest;
    }
    free(sizes);
    return counts;
}

static bool plot_result(const char *path, const comparison *all) {
    double errors[MOST_ENTRIES];
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < all->count; i++) {
        errors[i] = all->entries[i]->test.nrmse;
        least = fmin(least, errors[i]);
        most = fmax(most, errors[i]);
    }
    size_t largest = 0;
    double *counts = count_sizes(all->result, &largest);
    const plot_panel panels[] = {
        {.title = "Error of each model",
         .y_label = "test NRMSE",
         .log_y = most > 20 * least,
         .categories = all->names,
         .series = {{.style = PLOT_BARS, .count = all->count, .y = errors}}},
        {.title = "Sizes of the groups",
         .x_label = "neurons in a group",
         .y_label = "groups",
         .series = {{.style = PLOT_BARS, .count = largest, .first_x = 1, .y = counts}}}};
    const bool ok = all->scored ? write_plot(path, panels, 2) : write_plot(path, panels + 1, 1);
    free(counts);
    return ok;
}

static json_t *entry_json(const comparison *all, const mere_coarse_entry *entry) {
    json_t *object = json_object();
    put_size(object, entry->neurons, entry->multiply_adds, entry->bytes);
    if (all->scored) {
        json_put(
            object, "test",
            test_json(&entry->test, MERE_SCORED_HELD_OUT, all->result->first_row, all->scored));
    }
    return object;
}

static bool print_as_json(const comparison *all) {
    const mere_coarse_result *result = all->result;
    json_t *object =
        entry_json(all, all->scored ? &result->retrained : all->entries[all->count - 1]);
    for (size_t i = 0; i < all->count; i++) {
        json_put(object, all->names[i], entry_json(all, all->entries[i]));
    }
    json_put(object, "threshold", json_number(result->threshold));
    json_put(object, "deviation", json_number(result->deviation));
    json_put(object, "worse", json_boolean(result->worse));
    json_put(object, "summary", json_string(result->summary));
    if (all->scored) {
        json_put(object, "refitted", json_boolean(result->refitted));
        json_put(object, "data", data_json(all->scored, horizon_of(result->model)));
    }
    json_t *groups = json_array();
    for (size_t i = 0; i < result->original.neurons; i++) {
        json_add(groups, json_count(result->groups[i]));
    }
    json_put(object, "groups", groups);
    return print_json(object);
}

static void print_as_text(const comparison *all) {
    const mere_coarse_result *result = all->result;
    if (all->scored) {
        print_data(all->scored, horizon_of(result->model));
        print_scored(MERE_SCORED_HELD_OUT, result->first_row, all->scored);
    }
    if (result->refitted) {
        print_field("", "each readout was fitted to the rows before; the result's, to all");
    }
    if (!isnan(result->threshold)) {
        print_field("Threshold", "%.6g", result->threshold);
    }
    putchar('\n');
    print_field("", "%-8s %-14s %-9s %s", "neurons", "multiply-adds", "bytes", "test NRMSE");
    for (size_t i = 0; i < all->count; i++) {
        const mere_coarse_entry *entry = all->entries[i];
        print_field(all->names[i], "%-8zu %-14zu %-9zu %s", entry->neurons, entry->multiply_adds,
                    entry->bytes, figure_of(entry->test.nrmse).text);
    }
    putchar('\n');
    print_wrapped(result->summary, 0);
}

static bool report(const arguments *given, const comparison *all) {
    clear_progress();
    if (option_given(given, "plot") && !plot_result(option_text(given, "plot"), all)) {
        return false;
    }
    if (!option_given(given, "json")) {
        print_as_text(all);
        return true;
    }
    if (all->result->worse || !all->scored) {
        note("%s", all->result->summary);
    }
    return print_as_json(all);
}

static bool run(const arguments *given) {
    mere_coarse_options wanted = {MERE_COARSE_DEFAULTS, .progress = terminal_progress()};
    wanted.top = option_real(given, "top", wanted.top);
    wanted.by_threshold = option_given(given, "threshold");
    wanted.threshold = option_real(given, "threshold", 0);
    wanted.seed = option_count(given, "seed", 0);
    // with nothing to save, the comparison is all that was asked for
    wanted.force = option_given(given, "force") || !option_given(given, "output");
    const char *readout = option_text(given, "readout");
    const bool retrains = readout ? strcmp(readout, "retrained") == 0 : given->operands[1] != NULL;
    if (retrains && !given->operands[1]) {
        return fail("a retrained readout needs DATA");
    }
    wanted.summed = readout && strcmp(readout, "summed") == 0;
    job work;
    mere_coarse_result result = {0};
    bool ok = job_open(given, retrains ? WITH_TARGETS : WITHOUT_TARGETS, &work);
    const bool sequences = ok && takes_sequences(work.model);
    if (sequences && retrains && readout) {
        ok = fail("a model of whole sequences takes a distilled or a summed readout");
    }
    const dataset *data = retrains && !sequences ? &work.data : NULL;
    if (ok && given->operands[1]) {
        wanted.inputs = job_data(&work)->series;
        wanted.input_count = job_data(&work)->count;
    }
    ok = ok &&
         check(data ? mere_task_coarse_grain(work.model, &data->data, &wanted, &result)
                    : mere_coarse_grain(work.model, NULL, &wanted, &result)) &&
         save_model(given, result.model);
    const comparison all = compare(&result, data);
    ok = ok && report(given, &all);
    mere_coarse_release(&result);
    job_close(&work);
    return ok;
}

const command coarse_grain_command = {
    .name = "coarse-grain",
    .summary = "merge the neurons that the strongest weights join",
    .details = "With DATA, it trains the readout again, and scores the result beside the original, "
               "the merged "
               "model with its summed (inherited) and distilled readouts, and a fresh reservoir of "
               "that size. "
               "A distilled readout is fitted to the original's outputs, so it needs no targets. "
               "Without DATA "
               "it is fitted on generated inputs, if those can be trusted. Saving a result with "
               "over twice the "
               "error takes --force. --json also lists each neuron's group, and --plot draws the "
               "errors and the "
               "groups' sizes.",
    .operands = {"MODEL", "[DATA]"},
    .options = {options, model_option, force_option, matching_options, reading_options, plot_option,
                json_option, threads_option},
    .run = run,
};
