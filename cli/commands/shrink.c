#include "commands/commands.h"
#include "output/plot.h"
#include "shared/budget.h"
#include "shared/common_options.h"
#include "shared/job_report.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/terminal.h"

#include <math.h>

static const option options[] = {
    {.name = "neurons",
     .type = OPTION_COUNT,
     .value = "K",
     .min = 1,
     .help = "the size to reach (default: the smallest within the tolerance)"},
    {.name = "tolerance",
     .type = OPTION_REAL,
     .value = "FRACTION",
     .help = "how far the validation error may exceed the original's (default: 0.05)"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "seeds the retries and the fresh reservoir (default: 0)"},
    {0},
};

static bool plot_sizes(const char *path, const mere_shrink_report *report, double tolerance) {
    const size_t count = report->point_count;
    double sizes[MERE_MOST_SHRINK_POINTS + 1];
    double shrunk[MERE_MOST_SHRINK_POINTS + 1];
    double fresh[MERE_MOST_SHRINK_POINTS + 1];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = (double)report->points[i].neurons;
        shrunk[i] = report->points[i].shrunk;
        fresh[i] = report->points[i].fresh;
    }
    sizes[count] = (double)report->original.neurons;
    shrunk[count] = fresh[count] = report->original.validation;
    const double ends[] = {sizes[0], sizes[count]};
    const double limit[] = {(1 + tolerance) * shrunk[count], (1 + tolerance) * shrunk[count]};
    const plot_panel panel = {
        .title = "Error against size",
        .x_label = "neurons",
        .y_label = "validation NRMSE",
        .log_x = true,
        .log_y = true,
        .series = {{"shrunk", PLOT_LINE, count + 1, sizes, .y = shrunk},
                   {"fresh reservoir", PLOT_LINE, count + 1, sizes, .y = fresh},
                   {"tolerance", PLOT_DASHED, 2, ends, .y = limit},
                   {"sizes tried", PLOT_POINTS, count, sizes, .y = shrunk}}};
    return !path || write_plot(path, &panel, 1);
}

static json_t *entry_json(const mere_shrink_entry *entry, const mere_shrink_report *report,
                          const job *work) {
    json_t *validation = json_object();
    json_put(validation, "rows", json_count(report->validation_rows));
    json_put(validation, "nrmse", json_number(entry->validation));
    json_t *object = json_object();
    put_size(object, entry->neurons, entry->multiply_adds, entry->bytes);
    json_put(object, "validation", validation);
    put_firing(object, entry->firing_rate);
    json_put(object, "test", job_test_json(work, &entry->test, report->scored, report->first_row));
    return object;
}

static bool print_as_json(const mere_shrink_report *report, const job *work) {
    static const char *const outcomes[] = {[MERE_SHRUNK] = "shrunk",
                                           [MERE_SHRUNK_WORSE] = "worse",
                                           [MERE_SHRINK_NO_SIZE] = "no_size",
                                           [MERE_SHRINK_NO_NEURONS] = "no_neurons"};
    json_t *object = entry_json(&report->shrunk, report, work);
    json_put(object, "original", entry_json(&report->original, report, work));
    if (report->fresh.neurons > 0) {
        json_put(object, "fresh", entry_json(&report->fresh, report, work));
    }
    json_t *sizes = json_array();
    for (size_t i = 0; i < report->point_count; i++) {
        json_t *point = json_object();
        json_put(point, "neurons", json_count(report->points[i].neurons));
        json_put(point, "shrunk", json_number(report->points[i].shrunk));
        json_put(point, "fresh", json_number(report->points[i].fresh));
        json_add(sizes, point);
    }
    json_put(object, "sizes", sizes);
    json_put(object, "outcome", json_string(outcomes[report->outcome]));
    json_put(object, "worse", json_boolean(report->worse));
    json_put(object, "forgets", json_boolean(report->forgets));
    json_put(object, "loses_loop", json_boolean(report->loses_loop));
    json_put(object, "summary", json_string(report->summary));
    json_put(object, "data", job_data_json(work));
    return print_json(object);
}

static void print_entry(const char *label, const mere_shrink_entry *entry) {
    print_field(
        label, "%-8zu %-14zu %-9zu %-#11.4g %s", entry->neurons, entry->multiply_adds, entry->bytes,
        entry->validation,
        figure_of(isnan(entry->test.accuracy) ? entry->test.nrmse : entry->test.accuracy).text);
}

static bool print_report(const arguments *given, const mere_shrink_report *report,
                         const job *work) {
    clear_progress();
    if (option_given(given, "json")) {
        if (report->worse) {
            note("%s", report->summary);
        }
        return print_as_json(report, work);
    }
    print_job(work, report->scored, report->first_row, report->original.test.rows);
    if (report->scored == MERE_SCORED_OTHER) {
        print_field("", "these rows shaped the small model too: expect worse on new data");
    }
    print_firing(report->shrunk.firing_rate);
    if (!isnan(report->original.firing_rate)) {
        print_field("", "the original's was %.4g", report->original.firing_rate);
    }
    putchar('\n');
    print_field("", "%-8s %-14s %-9s %-11s %s", "neurons", "multiply-adds", "bytes", "validation",
                isnan(report->original.test.accuracy) ? "test NRMSE" : "test accuracy");
    print_entry("original", &report->original);
    if (report->shrunk.neurons < report->original.neurons) {
        print_entry("shrunk", &report->shrunk);
    }
    if (report->fresh.neurons > 0) {
        print_entry("fresh", &report->fresh);
    }
    putchar('\n');
    print_wrapped(report->summary, 0);
    return true;
}

static bool run(const arguments *given) {
    if (has_budget(given)) {
        return shrink_to_budget(given);
    }
    mere_shrink_options wanted = {MERE_SHRINK_DEFAULTS, .progress = terminal_progress()};
    wanted.neurons = option_count(given, "neurons", 0);
    wanted.tolerance = option_real(given, "tolerance", wanted.tolerance);
    wanted.seed = option_count(given, "seed", 0);
    wanted.survey = option_given(given, "plot");
    wanted.force = option_given(given, "force");
    job work;
    mere_model *small = NULL;
    mere_shrink_report report;
    const bool ok =
        job_open(given, WITH_TARGETS, &work) &&
        check(mere_task_shrink(work.model, job_data(&work), &wanted, &small, &report)) &&
        save_model(given, small) &&
        plot_sizes(option_text(given, "plot"), &report, wanted.tolerance) &&
        print_report(given, &report, &work);
    mere_model_free(small);
    job_close(&work);
    return ok;
}

const command shrink_command = {
    .name = "shrink",
    .summary = "make a model with far fewer neurons that does the same job",
    .details =
        "Keeps the neurons that serve the task best and fits their weights to it. It chooses "
        "on the last fifth of the training rows, and only scores the test rows. The report "
        "shows a fresh reservoir of the small size beside the result, and --plot draws the "
        "error at each size that was tried. A result beyond the tolerance is a failure, "
        "and is not saved without --force. With a budget of memory, it gives the best model whose "
        "export fits.",
    .operands = {"MODEL", "DATA"},
    .options = {options, budget_options, model_option, force_option, matching_options,
                reading_options, plot_option, json_option, threads_option},
    .run = run,
};
