// The search for the input strength, or else the recurrent gain, at which a layer is critical.
//
// Each value is measured until its ratio is clearly on one side of 1. A crossing counts only if
// clear values on both sides enclose it closely, so that other trials would find it in the same
// place.
#include "analysis/branching.h"

#include <stdio.h>
#include <string.h>

enum { STRENGTH_OCTAVES = 10, GAIN_OCTAVES = 5, BISECTIONS = 7 };
_Static_assert(4 * STRENGTH_OCTAVES + 1 + BISECTIONS <= MERE_MOST_STRENGTHS,
               "every value has a place");

// the ratio of the enclosing values, which keeps any two answers within it of each other
static const double widest_enclosure = 1.2;

typedef enum { CROSSES, STAYS_BELOW, STAYS_ABOVE, TOO_FLAT } verdict;

typedef struct {
    const mere_model *original;
    mere_series series;
    mere_criticality_options options;
    const mere_progress *progress;
    bool moves_gain;

    // The curve so far, by rising values, in the report.
    size_t *count;
    double *values, *ratios, *errors;

    // The last value of the first clear run, and the first that is clearly on the other side.
    size_t low, high;
} search;

static const mere_spiking_options *given_options(const search *s) {
    return mere_model_find_layer(s->original, s->options.layer)->options;
}

// The caller frees the model, even after a failure.
static mere_status model_at(const search *s, double value, mere_model **model) {
    MERE_TRY(mere_model_copy(s->original, model));
    mere_spec *spec = mere_model_find_layer(*model, s->options.layer)->spec;
    if (!s->moves_gain) {
        MERE_TRY(mere_spec_set_real(spec, "input_strength", value));
        return mere_rebuild(*model);
    }
    mere_matrix *weights = mere_matrix_copy(mere_matrix_view(mere_spec_held(spec, "weights")));
    for (size_t k = 0; weights && k < mere_matrix_entries(weights); k++) {
        weights->values[k] *= value;
    }
    MERE_TRY(mere_spec_set_spec(spec, "weights", mere_spec_of_matrix(weights)));
    return mere_rebuild(*model);
}

static int side_at(const search *s, size_t place) {
    return mere_side_of(s->ratios[place], s->errors[place], 1);
}

static void enclose(search *s) {
    const int first = side_at(s, 0);
    for (s->low = 0; s->low + 1 < *s->count && side_at(s, s->low + 1) == first; s->low++) {
    }
    for (s->high = s->low + 1; s->high < *s->count && side_at(s, s->high) != -first; s->high++) {
    }
}

// Whether the values that are not clear already span too much for an answer.
static bool is_flat(const search *s) {
    return *s->count > 0 && (side_at(s, 0) == 0 ||
                             (s->low + 1 < s->high &&
                              s->values[s->high - 1] / s->values[s->low + 1] > widest_enclosure));
}

static mere_status try_value(search *s, double value) {
    MERE_TRY(mere_report(s->progress, s->moves_gain ? "tuning the gain" : "tuning",
                         (double)*s->count / MERE_MOST_STRENGTHS));
    mere_model *model = NULL;
    mere_criticality_report measured = {0};
    mere_status status = model_at(s, value, &model);
    if (status == MERE_OK) {
        // once there is no answer, the rest of the curve is only for looking at
        status = mere_measure_branching(model, &s->series, &s->options,
                                        is_flat(s) ? MERE_ONE_ROUND : MERE_UNTIL_SIDE, &measured);
    }
    size_t place = (*s->count)++;
    for (; place > 0 && s->values[place - 1] / value > 1; place--) {
        s->values[place] = s->values[place - 1];
        s->ratios[place] = s->ratios[place - 1];
        s->errors[place] = s->errors[place - 1];
    }
    const bool saturated = measured.regime == MERE_SATURATED;
    s->values[place] = value;
    s->ratios[place] = saturated ? 0 : measured.perturbation_ratio;
    s->errors[place] = saturated ? 0 : measured.perturbation_error;
    enclose(s);
    mere_criticality_release(&measured);
    mere_model_free(model);
    return status;
}

static double between(const search *s, size_t a, size_t b) {
    return s->values[a] * sqrt(s->values[b] / s->values[a]);
}

// Steps up by half octaves, and then halves the wider gap at either end of the enclosure.
static mere_status find_crossing(search *s, double present, int octaves, verdict *found) {
    for (int step = -2 * octaves; step <= 2 * octaves && (s->high >= *s->count || is_flat(s));
         step++) {
        MERE_TRY(try_value(s, present * exp2(step / 2.0)));
    }
    for (int i = 0; i < BISECTIONS && s->high < *s->count && !is_flat(s); i++) {
        const double lower = s->values[s->low + 1] / s->values[s->low];
        const size_t gap =
            lower > s->values[s->high] / s->values[s->high - 1] ? s->low : s->high - 1;
        MERE_TRY(try_value(s, between(s, gap, gap + 1)));
    }
    const bool enclosed =
        s->high < *s->count && s->values[s->high] / s->values[s->low] <= widest_enclosure;
    const bool one_side = s->low + 1 == *s->count;
    *found = is_flat(s)          ? TOO_FLAT
             : enclosed          ? CROSSES
             : !one_side         ? TOO_FLAT
             : side_at(s, 0) < 0 ? STAYS_BELOW
                                 : STAYS_ABOVE;
    return MERE_OK;
}

static size_t nearest_to_one(const search *s, size_t first, size_t last) {
    size_t best = first;
    for (size_t i = first; i <= last; i++) {
        best = fabs(s->ratios[i] - 1) < fabs(s->ratios[best] - 1) ? i : best;
    }
    return best;
}

static void describe(const search *s, verdict found, size_t best, mere_strength_report *report) {
    const char *what = s->moves_gain ? "recurrent gain" : "input strength";
    const size_t used = strlen(report->summary);
    char *end = report->summary + used;
    const size_t room = sizeof report->summary - used;
    const char *space = used ? " " : "";
    if (found == CROSSES) {
        snprintf(end, room, "%sThe perturbation ratio crosses 1 at %s %.3g (from %.3g to %.3g).",
                 space, what, s->values[best], s->values[s->low], s->values[s->high]);
    } else if (found == TOO_FLAT) {
        snprintf(end, room,
                 "%sNo %s stands out, since the ratio cannot be told from 1 over too wide a range "
                 "of them.",
                 space, what);
    } else {
        snprintf(end, room, "%sThe perturbation ratio stays %s 1 at %ss from %.3g to %.3g.", space,
                 found == STAYS_BELOW ? "below" : "above", what, s->values[0],
                 s->values[*s->count - 1]);
    }
}

static mere_status run_search(search s, mere_model **tuned, mere_strength_report *report) {
    const double strength = given_options(&s)->input_strength;
    verdict found = TOO_FLAT;
    MERE_TRY(s.moves_gain
                 ? find_crossing(&s, 1, GAIN_OCTAVES, &found)
                 : find_crossing(&s, strength != 0 ? strength : 1, STRENGTH_OCTAVES, &found));
    report->found = found == CROSSES;
    const size_t best =
        report->found ? nearest_to_one(&s, s.low, s.high) : nearest_to_one(&s, 0, *s.count - 1);
    describe(&s, found, best, report);
    if (report->found || report->count == 0 || !s.moves_gain) {
        report->input_strength = s.moves_gain ? strength : s.values[best];
        report->recurrent_gain = s.moves_gain ? s.values[best] : 1;
        report->perturbation_ratio = s.ratios[best];
        report->perturbation_error = s.errors[best];
    }
    if (!report->found || !tuned) {
        return MERE_OK;
    }
    // the readout was fitted to other spikes
    MERE_TRY(model_at(&s, s.values[best], tuned));
    MERE_TRY((*tuned)->readout ? mere_model_clear_readout(*tuned) : MERE_OK);
    return mere_rebuild(*tuned);
}

mere_status mere_tune_input_strength(const mere_model *model, size_t rows, const double *inputs,
                                     const mere_criticality_options *options, mere_model **tuned,
                                     mere_strength_report *report) {
    *report = (mere_strength_report){0};
    if (tuned) {
        *tuned = NULL;
    }
    search s = {model,
                {rows, inputs, NULL},
                .count = &report->count,
                .values = report->strengths,
                .ratios = report->ratios,
                .errors = report->errors};
    MERE_TRY(mere_settle_criticality(model, &s.series, options, &s.options));
    s.progress = s.options.progress;
    s.options.progress = NULL;
    s.options.longest = 1;  // only the window counts
    mere_status status = s.options.moves == MERE_MOVE_GAIN ? MERE_OK : run_search(s, tuned, report);
    if (status == MERE_OK && !report->found && s.options.moves != MERE_MOVE_STRENGTH) {
        s.moves_gain = true;
        s.count = &report->gain_count;
        s.values = report->gains;
        s.ratios = report->gain_ratios;
        s.errors = report->gain_errors;
        status = run_search(s, tuned, report);
    }
    if (status != MERE_OK && tuned) {
        mere_model_free(*tuned);
        *tuned = NULL;
    }
    return status;
}
