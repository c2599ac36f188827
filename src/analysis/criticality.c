// The report on a layer.
#include "analysis/branching.h"

#include <stdio.h>

const char *mere_regime_name(mere_regime regime) {
    static const char *const names[] = {"subcritical", "critical", "supercritical", "saturated",
                                        "undecided"};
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
    char doubt[128] = "";
    if (report->regime == MERE_UNDECIDED && mere_regime_of(report) == MERE_UNDECIDED) {
        snprintf(doubt, sizeof doubt,
                 " After %zu trials, that is still too near the edge of the critical band.",
                 report->trials);
    } else if (report->regime == MERE_UNDECIDED) {
        snprintf(doubt, sizeof doubt,
                 " But %zu of %zu avalanches never ended, far more than that would give: the "
                 "effects outlast the window.",
                 report->unfinished, report->avalanches);
    }
    snprintf(report->summary, sizeof report->summary,
             "%s%s: one added spike changes %.2f +- %.2f others, on average.%s%s",
             *doubt ? "There is no verdict" : "The layer is ",
             *doubt ? "" : mere_regime_name(report->regime), report->perturbation_ratio,
             report->perturbation_error, doubt,
             report->firing_rate == 0 ? " It never fires on these inputs." : "");
}

mere_status mere_criticality(const mere_model *model, size_t rows, const double *inputs,
                             const mere_criticality_options *options,
                             mere_criticality_report *report) {
    *report = (mere_criticality_report){0};
    const mere_series series = {rows, inputs, NULL};
    mere_criticality_options settled;
    MERE_TRY(mere_settle_criticality(model, &series, options, &settled));
    const mere_status status =
        mere_measure_branching(model, &series, &settled, MERE_UNTIL_REGIME, report);
    if (status == MERE_OK) {
        summarise(report);
    } else {
        mere_criticality_release(report);
    }
    return status;
}
