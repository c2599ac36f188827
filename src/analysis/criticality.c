// The public calls: the report on a layer, and the search for its critical input strength.
#include "analysis/branching.h"

#include <stdio.h>

enum { OCTAVES = 10, GRID = 4 * OCTAVES + 1, BISECTIONS = 6 };
_Static_assert(GRID + BISECTIONS <= MERE_MOST_STRENGTHS, "every strength has a place");

const char *mere_regime_name(mere_regime regime) {
    static const char *const names[] = {"subcritical", "critical", "supercritical", "saturated"};
    return (size_t)regime < MERE_LENGTH(names) ? names[regime] : NULL;
}

void mere_criticality_release(mere_criticality_report *report) {
    free(report->sizes);
    free(report->durations);
    *report = (mere_criticality_report){0};
}

static void summarise(mere_criticality_report *report) {
    if (report->regime == MERE_SATURATED) {
        snprintf(
            report->summary, sizeof report->summary,
            "The layer is saturated: its neurons fire all the time, so no spike can be added.");
        return;
    }
    snprintf(report->summary, sizeof report->summary,
             "The layer is %s: one added spike changes %.2f others, on average.%s",
             mere_regime_name(report->regime), report->perturbation_ratio,
             report->firing_rate == 0 ? " It never fires on these inputs." : "");
}

mere_status mere_criticality(const mere_model *model, size_t rows, const double *inputs,
                             const mere_criticality_options *options,
                             mere_criticality_report *report) {
    *report = (mere_criticality_report){0};
    const mere_series series = {rows, inputs, NULL};
    mere_criticality_options settled;
    MERE_TRY(mere_settle_criticality(model, &series, options, &settled));
    const mere_status status = mere_measure_branching(model, &series, &settled, report);
    if (status == MERE_OK) {
        summarise(report);
    } else {
        mere_criticality_release(report);
    }
    return status;
}

// ---- Tuning

typedef struct {
    mere_model *model;  // a copy, at the strength that was last tried
    mere_series series;
    mere_criticality_options options;
    const mere_progress *progress;
    mere_strength_report *report;
} search;

static mere_status set_strength(const search *s, double strength) {
    mere_layer *layer = mere_model_find_layer(s->model, s->options.layer);
    MERE_TRY(mere_spec_set_real(layer->spec, "input_strength", strength));
    return mere_layer_repack(layer);
}

// Puts the strength and its ratio at that place in the report. Every try adds the same spikes.
static mere_status try_strength(const search *s, double strength, size_t place) {
    mere_strength_report *report = s->report;
    MERE_TRY(mere_report(s->progress, "tuning", (double)report->count / (GRID + BISECTIONS)));
    MERE_TRY(set_strength(s, strength));
    mere_criticality_report measured;
    const mere_status status = mere_measure_branching(s->model, &s->series, &s->options, &measured);
    for (size_t i = report->count++; i > place; i--) {
        report->strengths[i] = report->strengths[i - 1];
        report->ratios[i] = report->ratios[i - 1];
    }
    report->strengths[place] = strength;
    report->ratios[place] = measured.regime == MERE_SATURATED ? 0 : measured.perturbation_ratio;
    mere_criticality_release(&measured);
    return status;
}

static bool crosses_before(const mere_strength_report *report, size_t place) {
    return place > 0 && (report->ratios[place - 1] < 1) != (report->ratios[place] < 1);
}

static void choose_nearest(mere_strength_report *report, size_t first, size_t last) {
    size_t best = first;
    for (size_t i = first; i <= last; i++) {
        best = fabs(report->ratios[i] - 1) < fabs(report->ratios[best] - 1) ? i : best;
    }
    report->input_strength = report->strengths[best];
    report->perturbation_ratio = report->ratios[best];
}

static mere_status find_crossing(const search *s, double present) {
    mere_strength_report *report = s->report;
    size_t upper = 0;
    for (size_t i = 0; i < GRID && !report->found; upper = i++) {
        MERE_TRY(try_strength(s, present * exp2((double)i / 2 - OCTAVES), i));
        report->found = crosses_before(report, i);
    }
    for (int i = 0; report->found && i < BISECTIONS; i++) {
        const double low = report->strengths[upper - 1];
        MERE_TRY(try_strength(s, low * sqrt(report->strengths[upper] / low), upper));
        upper += !crosses_before(report, upper);
    }
    choose_nearest(report, report->found ? upper - 1 : 0, upper);
    return MERE_OK;
}

static void summarise_search(mere_strength_report *report) {
    if (report->found) {
        snprintf(report->summary, sizeof report->summary,
                 "The perturbation ratio first crosses 1 at input strength %.3g, where it is %.2f.",
                 report->input_strength, report->perturbation_ratio);
        return;
    }
    const bool below = report->perturbation_ratio < 1;
    snprintf(report->summary, sizeof report->summary,
             "The perturbation ratio stays %s 1 at input strengths from %.3g to %.3g, and comes "
             "nearest at %.3g, where it is %.2f. It needs %s recurrent weights.",
             below ? "below" : "above", report->strengths[0], report->strengths[report->count - 1],
             report->input_strength, report->perturbation_ratio, below ? "stronger" : "weaker");
}

// The readout was fitted to other spikes.
static mere_status finish_tuned(const search *s, mere_model **tuned) {
    MERE_TRY(set_strength(s, s->report->input_strength));
    if (s->model->readout) {
        MERE_TRY(mere_model_clear_readout(s->model));
    }
    return mere_model_copy(s->model, tuned);
}

mere_status mere_tune_input_strength(const mere_model *model, size_t rows, const double *inputs,
                                     const mere_criticality_options *options, mere_model **tuned,
                                     mere_strength_report *report) {
    *report = (mere_strength_report){0};
    if (tuned) {
        *tuned = NULL;
    }
    search s = {.series = {rows, inputs, NULL}, .report = report};
    MERE_TRY(mere_settle_criticality(model, &s.series, options, &s.options));
    s.progress = s.options.progress;
    s.options.progress = NULL;
    s.options.longest = 1;  // only the window counts
    const mere_spiking_options *given = mere_model_find_layer(model, s.options.layer)->options;
    mere_status status = mere_model_copy(model, &s.model);
    if (status == MERE_OK) {
        status = find_crossing(&s, given->input_strength != 0 ? given->input_strength : 1);
    }
    if (status == MERE_OK) {
        summarise_search(report);
        status = tuned && report->found ? finish_tuned(&s, tuned) : MERE_OK;
    }
    mere_model_free(s.model);
    return status;
}
