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
    {.name = "tune",
     .type = OPTION_FLAG,
     .help = "also look for the weakest input strength, or else recurrent gain, at which the layer "
             "is critical"},
    {.name = "move", .type = OPTION_CHOICE, .value = "strength|gain", .help = "tune only that one"},
    {.name = "layer",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "the spiking layer, as `mere info` numbers them (default: the only one)"},
    {.name = "trials",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .help = "the spikes to add, one at a time (default: until the answer is settled)"},
    {.name = "window",
     .type = OPTION_COUNT,
     .value = "STEPS",
     .min = 1,
     .help = "in which a spike's effects are counted (default: the layer's time scale)"},
    {.name = "longest",
     .type = OPTION_COUNT,
     .value = "STEPS",
     .min = 1,
     .help = "for which an avalanche is followed (default: 100)"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "chooses the neurons that get a spike (default: 0)"},
    {0},
};

enum { RASTER_ROWS = 300, RASTER_NEURONS = 100 };

typedef struct {
    job work;
    mere_criticality_report report;
    mere_strength_report search;
    bool tuned;  // the search was asked for
} findings;

// ---- The plot

typedef struct {
    double *rows, *neurons;
    size_t count;
} raster;

// The spikes of the first neurons in the first rows after the warm-up.
static bool record_spikes(const findings *found, raster *spikes) {
    const mere_model *model = found->work.model;
    const mere_series *series = &found->work.data.series;
    const mere_model_info about = mere_model_about(model);
    const size_t neurons = mere_model_layer(model, found->report.layer).neurons;
    const size_t first = found->report.warmup;
    double *features = allocate(about.features, sizeof *features);
    double *counts = allocate(neurons, sizeof *counts);
    mere_state *state = NULL;
    bool ok = check(mere_state_new(model, &state));
    for (size_t t = 0; ok && t < series->rows && t < first + RASTER_ROWS; t++) {
        const double *row = series->inputs + t * about.inputs;
        ok = check(mere_features(model, state, 1, row, features, NULL)) &&
             check(mere_state_spike_counts(model, state, found->report.layer, counts));
        for (size_t i = 0; ok && t >= first && i < neurons && i < RASTER_NEURONS; i++) {
            if (counts[i] > 0) {
                spikes->rows[spikes->count] = (double)(t + 1);
                spikes->neurons[spikes->count++] = (double)i;
            }
        }
    }
    mere_state_free(state);
    free(features);
    free(counts);
    return ok;
}

static plot_panel law_panel(const char *title, const char *unit, const mere_power_law *law,
                            const char *label) {
    const size_t fitted = isnan(law->exponent) ? 0 : law->bins;
    return (plot_panel){
        .title = title,
        .x_label = unit,
        .y_label = "probability",
        .log_x = true,
        .log_y = true,
        .series = {{"measured", PLOT_POINTS, law->bins, law->centres, .y = law->densities},
                   {label, PLOT_DASHED, fitted, law->centres, .y = law->law}}};
}

// `room` holds the lines of a curve's margin, and the ends of that at 1.
static plot_panel curve_panel(const char *title, const char *unit, size_t count,
                              const double *values, const double *ratios, const double *errors,
                              double room[3][MERE_MOST_STRENGTHS]) {
    static const double ones[] = {1, 1};
    for (size_t i = 0; i < count; i++) {
        room[0][i] = ratios[i] - 3 * errors[i];
        room[1][i] = ratios[i] + 3 * errors[i];
        room[2][i > 0] = values[i];
    }
    return (plot_panel){.title = title,
                        .x_label = unit,
                        .y_label = "perturbation ratio",
                        .log_x = true,
                        .series = {{"measured", PLOT_LINE, count, values, .y = ratios},
                                   {"critical", PLOT_DASHED, 2, room[2], .y = ones},
                                   {"3 errors below", PLOT_POINTS, count, values, .y = room[0]},
                                   {"3 above", PLOT_POINTS, count, values, .y = room[1]}}};
}

static bool plot_findings(const char *path, const findings *found) {
    const mere_criticality_report *report = &found->report;
    const mere_strength_report *search = &found->search;
    const size_t room = (size_t)RASTER_ROWS * RASTER_NEURONS;
    raster spikes = {allocate(room, sizeof(double)), allocate(room, sizeof(double)), 0};
    bool ok = record_spikes(found, &spikes);
    char *of_sizes = format_text("exponent %.2f", report->size_law.exponent);
    char *of_durations = format_text("exponent %.2f", report->duration_law.exponent);
    plot_panel panels[5] = {
        {.title = "Spikes",
         .x_label = "row",
         .y_label = "neuron",
         .series = {{NULL, PLOT_POINTS, spikes.count, spikes.rows, .y = spikes.neurons}}},
        law_panel("Sizes of avalanches", "spikes", &report->size_law, of_sizes),
        law_panel("Durations of avalanches", "steps", &report->duration_law, of_durations)};
    size_t count = 3;
    double lines[2][3][MERE_MOST_STRENGTHS];
    if (search->count > 0) {
        panels[count++] =
            curve_panel("Branching against input strength", "input strength", search->count,
                        search->strengths, search->ratios, search->errors, lines[0]);
    }
    if (search->gain_count > 0) {
        panels[count++] =
            curve_panel("Branching against recurrent gain", "recurrent gain", search->gain_count,
                        search->gains, search->gain_ratios, search->gain_errors, lines[1]);
    }
    ok = ok && write_plot(path, panels, count);
    free(of_sizes);
    free(of_durations);
    free(spikes.rows);
    free(spikes.neurons);
    return ok;
}

// ---- The report

static json_t *law_json(const mere_power_law *law) {
    json_t *object = json_object();
    json_put(object, "exponent", json_number(law->exponent));
    json_put(object, "error", json_number(law->error));
    json_put(object, "least", json_count(law->least));
    json_put(object, "most", json_count(law->most));
    json_put(object, "fitted", json_count(law->fitted));
    json_put(object, "centres", json_numbers(law->centres, law->bins));
    json_put(object, "densities", json_numbers(law->densities, law->bins));
    return object;
}

static json_t *search_json(const mere_strength_report *search) {
    json_t *object = json_object();
    json_put(object, "found", json_boolean(search->found));
    json_put(object, "input_strength", json_number(search->input_strength));
    json_put(object, "perturbation_ratio", json_number(search->perturbation_ratio));
    json_put(object, "perturbation_error", json_number(search->perturbation_error));
    json_put(object, "strengths", json_numbers(search->strengths, search->count));
    json_put(object, "ratios", json_numbers(search->ratios, search->count));
    json_put(object, "errors", json_numbers(search->errors, search->count));
    json_put(object, "recurrent_gain", json_number(search->recurrent_gain));
    json_put(object, "gains", json_numbers(search->gains, search->gain_count));
    json_put(object, "gain_ratios", json_numbers(search->gain_ratios, search->gain_count));
    json_put(object, "gain_errors", json_numbers(search->gain_errors, search->gain_count));
    json_put(object, "summary", json_string(search->summary));
    return object;
}

static bool print_as_json(const findings *found) {
    const mere_criticality_report *report = &found->report;
    json_t *avalanches = json_object();
    json_put(avalanches, "count", json_count(report->avalanches));
    json_put(avalanches, "unfinished", json_count(report->unfinished));
    json_put(avalanches, "sizes", law_json(&report->size_law));
    json_put(avalanches, "durations", law_json(&report->duration_law));
    json_t *object = json_object();
    json_put(object, "layer", json_count(report->layer));
    json_put(object, "input_strength", json_number(report->input_strength));
    json_put(object, "firing_rate", json_number(report->firing_rate));
    json_put(object, "activity_ratio", json_number(report->activity_ratio));
    json_put(object, "perturbation_ratio", json_number(report->perturbation_ratio));
    json_put(object, "perturbation_error", json_number(report->perturbation_error));
    json_put(object, "trials", json_count(report->trials));
    json_put(object, "window", json_count(report->window));
    json_put(object, "regime", json_string(mere_regime_name(report->regime)));
    json_put(object, "avalanches", avalanches);
    json_put(object, "summary", json_string(report->summary));
    if (found->tuned) {
        json_put(object, "tuning", search_json(&found->search));
    }
    return print_json(object);
}

static void print_law(const char *label, const mere_power_law *law) {
    if (isnan(law->exponent)) {
        print_field(label, "too few, or too much alike, for an exponent");
    } else {
        print_field(label, "exponent %.2f +- %.2f, fitted to the %zu from %zu to %zu",
                    law->exponent, law->error, law->fitted, law->least, law->most);
    }
}

static void print_as_text(const findings *found) {
    const mere_criticality_report *report = &found->report;
    print_field("Layer", "%zu, with %zu neurons and input strength %g", report->layer,
                mere_model_layer(found->work.model, report->layer).neurons, report->input_strength);
    print_firing(report->firing_rate);
    print_field("Branching", "perturbation ratio %s +- %s, from %zu trials of %zu step%s",
                figure_of(report->perturbation_ratio).text,
                figure_of(report->perturbation_error).text, report->trials, report->window,
                report->window > 1 ? "s" : "");
    print_field("", "activity ratio %s, which is near 1 under any steady drive",
                figure_of(report->activity_ratio).text);
    print_field("Avalanches", "%zu, of which %zu did not end", report->avalanches,
                report->unfinished);
    print_law("Sizes", &report->size_law);
    print_law("Durations", &report->duration_law);
    putchar('\n');
    print_wrapped(report->summary, 0);
    if (found->tuned) {
        print_wrapped(found->search.summary, 0);
    }
}

static bool measure(const arguments *given, findings *found) {
    mere_criticality_options wanted = {MERE_CRITICALITY_DEFAULTS, .progress = terminal_progress()};
    wanted.layer = option_count(given, "layer", wanted.layer);
    wanted.trials = option_count(given, "trials", wanted.trials);
    wanted.window = option_count(given, "window", wanted.window);
    wanted.longest = option_count(given, "longest", wanted.longest);
    wanted.seed = option_count(given, "seed", wanted.seed);
    const mere_model *model = found->work.model;
    const mere_series *series = &found->work.data.series;
    if (takes_sequences(model)) {
        return fail("the model answers for whole sequences, not row by row");
    }
    const char *move = option_text(given, "move");
    wanted.moves = !move                       ? MERE_MOVE_EITHER
                   : strcmp(move, "gain") == 0 ? MERE_MOVE_GAIN
                                               : MERE_MOVE_STRENGTH;
    found->tuned = move || option_given(given, "tune");
    return check(mere_criticality(model, series->rows, series->inputs, &wanted, &found->report)) &&
           (!found->tuned || check(mere_tune_input_strength(model, series->rows, series->inputs,
                                                            &wanted, NULL, &found->search)));
}

static bool run(const arguments *given) {
    findings found = {0};
    const char *plot = option_text(given, "plot");
    bool ok = job_open(given, WITHOUT_TARGETS, &found.work) && measure(given, &found) &&
              (!plot || plot_findings(plot, &found));
    clear_progress();
    if (ok && option_given(given, "json")) {
        ok = print_as_json(&found);
    } else if (ok) {
        print_as_text(&found);
    }
    mere_criticality_release(&found.report);
    job_close(&found.work);
    return ok;
}

const command criticality_command = {
    .name = "criticality",
    .summary = "measure whether a spiking model is critical",
    .details = "Drives the model with the data, and adds single spikes to copies of its state. It "
               "reports the firing rate, two branching ratios and the avalanches that those spikes "
               "start. --plot draws a raster and the avalanches' distributions.",
    .operands = {"MODEL", "DATA"},
    .options = {options, matching_options, reading_options, plot_option, json_option,
                threads_option},
    .run = run,
};
