#include "shrink/features.h"

#include "evaluate/score.h"
#include "evaluate/significance.h"
#include "model/missing.h"
#include "shrink/elimination.h"

#include <stdio.h>

enum { FEWEST_SEQUENCES = 10, ENOUGH_TO_GO_ON = 200 };

// Shares of the multiply-adds: the first that is tried, and each step from there down or up.
static const double first_share = 0.099;
static const double step_down = 0.6;
static const double step_up = 2;

typedef struct {
    mere_elimination elimination;
    mere_shrink_options options;
    mere_score reference;
    mere_shrink_report report;
} search;

bool mere_shrinks_by_features(const mere_model *model) {
    return mere_takes_sequences(model) && mere_has_plain_ridge(model) &&
           mere_has_pooled_filters(model);
}

// A good classifier's NRMSE is so near 0 that it can double without changing an answer. So where it
// has the benefit of the doubt, it may instead keep its accuracy and most of its explained
// variance. The accuracy may fall by a fifth of the tolerance.
static bool is_as_good(mere_score after, mere_score before, double tolerance, bool allow_chance) {
    const double chance = allow_chance ? mere_noise_share(after.rows) : 0;
    const double errors = (1 - before.accuracy) / (double)after.rows;
    const double slack = tolerance / 5 + (allow_chance ? sqrt(errors) : 0);
    const bool close =
        mere_error_of(after) * (1 - chance) <= (1 + tolerance) * mere_error_of(before);
    const bool explains =
        1 - pow(after.nrmse, 2) >= (1 - 2 * tolerance - chance) * (1 - pow(before.nrmse, 2));
    return allow_chance ? close || (explains && after.accuracy >= before.accuracy - slack)
                        : close && !(after.accuracy < before.accuracy - slack);
}

// Adds a size to the report's points, which stay in order, and says whether it is good enough.
static mere_status try_size(search *s, mere_extent limit, bool allow_chance, bool *good) {
    mere_score fresh = MERE_NO_SCORE;
    mere_score score;
    mere_extent extent;
    if (s->options.survey) {
        MERE_TRY(
            mere_elimination_score(&s->elimination, (mere_cut_size){limit, true}, &fresh, &extent));
    }
    MERE_TRY(
        mere_elimination_score(&s->elimination, (mere_cut_size){limit, false}, &score, &extent));
    *good = is_as_good(score, s->reference, s->options.tolerance, allow_chance);
    mere_shrink_report *report = &s->report;
    size_t at = report->point_count++;
    for (; at > 0 && (double)report->points[at - 1].neurons > extent.neurons; at--) {
        report->points[at] = report->points[at - 1];
    }
    report->points[at].neurons = (size_t)extent.neurons;
    report->points[at].shrunk = mere_error_of(score);
    report->points[at].fresh = mere_error_of(fresh);
    report->attempts++;
    return MERE_OK;
}

static mere_extent share_of(const search *s, double share) {
    return (mere_extent){INFINITY, INFINITY, share * (double)s->report.original.multiply_adds};
}

// The first size has the benefit of the doubt, since it seldom costs anything. A smaller one must
// be shown to be as good, which takes many examples.
static mere_status find_size(search *s, mere_extent *limit, bool *good) {
    double share = first_share;
    MERE_TRY(try_size(s, share_of(s, share), true, good));
    bool goes_on = *good && s->elimination.held_rows >= ENOUGH_TO_GO_ON;
    while (goes_on && s->report.points[0].neurons > 1 &&
           s->report.point_count < MERE_MOST_SHRINK_POINTS / 2) {
        MERE_TRY(try_size(s, share_of(s, step_down * share), false, &goes_on));
        share *= goes_on ? step_down : 1;
    }
    while (!*good && step_up * share < 1) {
        share *= step_up;
        MERE_TRY(try_size(s, share_of(s, share), true, good));
    }
    *limit = share_of(s, share);
    return MERE_OK;
}

static mere_status take_size(search *s, mere_extent *limit, bool *good) {
    const size_t wanted = s->options.neurons;
    const size_t others[] = {wanted / 4, wanted / 2, 2 * wanted};
    for (size_t k = 0; s->options.survey && k < MERE_LENGTH(others); k++) {
        const mere_extent other = {(double)others[k], INFINITY, INFINITY};
        const bool possible = others[k] > 0 && others[k] < s->report.original.neurons;
        MERE_TRY(possible ? try_size(s, other, true, good) : MERE_OK);
    }
    *limit = (mere_extent){(double)wanted, INFINITY, INFINITY};
    return try_size(s, *limit, true, good);
}

static mere_status describe(const search *s, const mere_model *model, mere_score validation,
                            const mere_split *split, mere_shrink_entry *entry) {
    const mere_model_info info = mere_model_about(model);
    *entry = (mere_shrink_entry){info.neurons,  info.multiply_adds,
                                 info.bytes,    mere_error_of(validation),
                                 MERE_NO_SCORE, .firing_rate = NAN};
    return mere_rows_score(model, &split->test, s->options.progress, &entry->test);
}

// The columns and the split still hold, but not what was noted of the large model.
static mere_status amend_task(const search *s, const mere_findings *found, mere_model *small) {
    mere_spec *task = ((const mere_network_options *)small->spec->options)->task;
    const size_t neurons = mere_model_about(small).neurons;
    const double nrmse = isfinite(found->score.nrmse) ? found->score.nrmse : 0;
    char line[64];
    snprintf(line, sizeof line, "%zu neuron%s, shrunk from %zu", neurons, neurons > 1 ? "s" : "",
             s->report.original.neurons);
    MERE_TRY(mere_spec_set_text(task, "chosen", line));
    MERE_TRY(mere_spec_set_real(task, "fitted_nrmse", nrmse));
    if (!s->elimination.examples->classes) {
        return mere_spec_set_real(task, "validation", nrmse);
    }
    MERE_TRY(mere_spec_set_real(task, "validation", found->score.accuracy));
    return mere_spec_set_real(task, "sharpness", found->sharpness);
}

static mere_status cut(search *s, mere_cut_size size, const mere_split *split, mere_model **small,
                       mere_shrink_entry *entry) {
    mere_findings found;
    MERE_TRY(mere_elimination_cut(&s->elimination, size, small, &found));
    MERE_TRY(amend_task(s, &found, *small));
    return describe(s, *small, found.score, split, entry);
}

static void summarise(search *s, const mere_model *small) {
    mere_shrink_report *r = &s->report;
    const bool classifies = !isnan(s->reference.accuracy);
    const bool worse_on_test =
        r->scored == MERE_SCORED_HELD_OUT &&
        !(r->shrunk.test.accuracy >= r->original.test.accuracy) &&
        !is_as_good(r->shrunk.test, r->original.test, s->options.tolerance, true);
    r->worse = r->outcome == MERE_SHRUNK_WORSE || worse_on_test;
    snprintf(r->summary, sizeof r->summary,
             "Shrunk from %zu neurons to %zu, and from %zu multiply-adds a step to %zu%s its "
             "cross-validated %s is %.3g, and the original's %.3g.%s",
             r->original.neurons, r->shrunk.neurons, r->original.multiply_adds,
             r->shrunk.multiply_adds, r->outcome == MERE_SHRUNK ? ":" : ", but it is worse:",
             classifies ? "accuracy" : "error", mere_model_task(small)->validation,
             classifies ? s->reference.accuracy : r->original.validation,
             worse_on_test ? " It is worse on the test rows." : "");
}

static mere_status shrink(search *s, const mere_model *model, const mere_examples *examples,
                          const mere_split *split, mere_model **small) {
    mere_shrink_report *report = &s->report;
    const size_t neurons = mere_model_about(model).neurons;
    if (s->options.neurons >= neurons) {
        return mere_fail(MERE_EINVAL, "the model has %zu neurons, so it cannot shrink to %zu",
                         neurons, s->options.neurons);
    }
    if (!(s->options.tolerance >= 0)) {
        return mere_fail(MERE_EINVAL, "the tolerance must be 0 or more, not %g",
                         s->options.tolerance);
    }
    if (examples->count < FEWEST_SEQUENCES) {
        return mere_fail(MERE_EINVAL, "too few sequences: shrinking needs %d, and there are %zu",
                         FEWEST_SEQUENCES, examples->count);
    }
    mere_elimination *e = &s->elimination;
    MERE_TRY(mere_elimination_init(e, model, examples, s->options.seed, s->options.progress));
    mere_extent limit = {INFINITY, INFINITY, INFINITY};
    MERE_TRY(mere_elimination_score(e, (mere_cut_size){limit, false}, &s->reference, &limit));
    *report = (mere_shrink_report){.fresh = {.validation = NAN, .test = MERE_NO_SCORE, NAN},
                                   .training_rows = examples->count,
                                   .validation_rows = e->held_rows,
                                   .forgets = true,
                                   .scored = split->scored};
    MERE_TRY(describe(s, model, s->reference, split, &report->original));
    bool good = false;
    MERE_TRY((s->options.neurons ? take_size : find_size)(s, &limit, &good));
    if (!good && !s->options.neurons) {
        report->outcome = MERE_SHRINK_NO_SIZE;
        report->shrunk = report->original;
        snprintf(report->summary, sizeof report->summary,
                 "No smaller model came within the tolerance, so the model is unchanged.");
        return mere_model_copy(model, small);
    }
    report->outcome = good ? MERE_SHRUNK : MERE_SHRUNK_WORSE;
    MERE_TRY(cut(s, (mere_cut_size){limit, true}, split, small, &report->fresh));
    if (s->options.from_fresh) {
        report->shrunk = report->fresh;
    } else {
        mere_model_free(*small);
        *small = NULL;
        MERE_TRY(cut(s, (mere_cut_size){limit, false}, split, small, &report->shrunk));
    }
    summarise(s, *small);
    return MERE_OK;
}

mere_status mere_shrink_features(const mere_model *model, const mere_data *data,
                                 const mere_shrink_options *options, mere_model **small,
                                 mere_shrink_report *report) {
    search s = {.options = options ? *options : (mere_shrink_options){MERE_SHRINK_DEFAULTS}};
    mere_split split;
    mere_examples examples = {0};
    mere_examples distinct = {0};
    void *unmarked = NULL;
    mere_status status = mere_split_for(&split, model, data);
    status = status == MERE_OK ? mere_unmark(mere_model_mark(model), &data, &unmarked) : status;
    status = status == MERE_OK ? mere_examples_for(&examples, model, data) : status;
    status = status == MERE_OK ? mere_examples_distinct(&examples, &distinct) : status;
    status = status == MERE_OK ? shrink(&s, model, &distinct, &split, small) : status;
    if (status == MERE_OK && !s.options.force &&
        (s.report.worse || s.report.outcome == MERE_SHRINK_NO_SIZE)) {
        status = mere_fail_worse(s.report.summary);
    }
    if ((status == MERE_OK || status == MERE_EWORSE) && report) {
        *report = s.report;
    }
    if (status != MERE_OK) {
        mere_model_free(*small);
        *small = NULL;
    }
    mere_elimination_release(&s.elimination);
    mere_examples_release(&distinct);
    mere_examples_release(&examples);
    free(unmarked);
    mere_split_release(&split);
    return status;
}
