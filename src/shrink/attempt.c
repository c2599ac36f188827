#include "shrink/attempt.h"

#include "shrink/cut.h"
#include "shrink/stability.h"
#include "shrink/tune.h"

#include <stdio.h>

enum {
    MOST_ATTEMPTS = 3,
    LEAST_TUNED_DEGREE = 6,
    MOST_TUNED_DEGREE = 10,
    PRUNED_DEGREE = 64,
    MOST_DENSE = 300,
    MOST_REFITTED = 1024,  // the first round cuts a larger layer to this, since rounds are dear
};

typedef struct {
    const mere_study *study;
    size_t neurons, number;

    // Tuning feeds back the targets, and may lean on them more than a model's own outputs can
    // bear. So the second attempt does without.
    bool without_feedback;
    char stage[64];
} attempt;

static bool is_within(const mere_study *study, const mere_candidate *candidate) {
    return candidate->error <= (1 + study->options.tolerance) * study->reference;
}

// The share by which two validation errors may differ by luck alone.
static double chance_of(const mere_study *study) {
    return 2 / sqrt((double)study->lessons.validation.count);
}

// Cuts a model down to its survivors, refits it unless `how` is NULL, and judges it.
static mere_status try_cut(const attempt *a, const mere_model *model,
                           const mere_survivors *survivors, const mere_refitting *how,
                           mere_candidate *cut) {
    const mere_study *study = a->study;
    *cut = MERE_NO_CANDIDATE;
    mere_status status = mere_cut(study, model, survivors, &cut->model);
    if (status == MERE_OK && a->without_feedback) {
        status = mere_cut_feedback(study, cut->model);
    }
    if (status == MERE_OK && how) {
        status = mere_refit(study, model, survivors, *how, cut->model);
    }
    status = status == MERE_OK ? mere_judge(study, cut) : status;
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

// ---- Rate cells: select, refit and fine-tune

static mere_status offer_start(const attempt *a, const mere_survivors *survivors, double pull,
                               mere_candidate *start) {
    const mere_study *study = a->study;
    const mere_refitting how = {LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE, pull};
    MERE_TRY(mere_report(study->options.progress, a->stage, 0));
    mere_candidate cut;
    mere_status status = try_cut(a, study->base, survivors, &how, &cut);
    bool better = status == MERE_OK && cut.error < start->error;
    if (better && study->forgets) {
        status = mere_check_forgets(study, cut.model, &better);
    }
    mere_candidate_offer(start, cut, better);
    return status;
}

// A second start chooses among half of the neurons, so that it is not the first again.
static mere_status start_from_selection(const attempt *a, mere_candidate *start) {
    static const double pulls[] = {1e-1, 1e-2, 1e-4, 1e-6};
    const mere_study *study = a->study;
    const mere_selecting how = {a->number ? 1e-6 : 1e-10, a->number ? 0.5 : 1, study->options.seed};
    mere_survivors *survivors = mere_survivors_new(study, study->base, a->neurons);
    mere_status status = survivors ? mere_select(study, study->base, how, survivors) : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < MERE_LENGTH(pulls); i++) {
        status = offer_start(a, survivors, pulls[i], start);
    }
    free(survivors);
    return status;
}

static mere_status start_and_tune(const attempt *a, mere_candidate *candidate) {
    const mere_study *study = a->study;
    if (!study->options.from_fresh && a->number + 1 < MOST_ATTEMPTS) {
        MERE_TRY(start_from_selection(a, candidate));
    }
    if (!candidate->model) {
        MERE_TRY(mere_fresh(study, a->neurons, LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE,
                            mere_seed_at(study->options.seed, a->number), &candidate->model));
        MERE_TRY(mere_judge(study, candidate));
    }
    if (isinf(candidate->error)) {
        return MERE_OK;
    }
    mere_candidate tuned;
    const mere_status status = mere_tune(study, a->stage, candidate->model, &tuned);
    // Tuning fits noise too, and is stopped where validation happens to look best. So a start that
    // is good enough gives way only to a gain that is more than chance.
    const double to_beat =
        candidate->error / (is_within(study, candidate) ? 1 + chance_of(study) : 1);
    mere_candidate_offer(candidate, tuned, status == MERE_OK && tuned.error < to_beat);
    return status;
}

// ---- Layers without derivatives: prune and refit

static mere_status prune_once(const attempt *a, const mere_model *model, size_t neurons,
                              mere_candidate *pruned) {
    const mere_study *study = a->study;
    // dense weights imitate best, so they serve on the way once they are cheap enough
    const size_t degree = neurons > a->neurons && neurons <= MOST_DENSE ? neurons : PRUNED_DEGREE;
    const mere_refitting *const ways[] = {NULL, &(mere_refitting){degree, degree, 1e-2},
                                          &(mere_refitting){degree, degree, 1e-3},
                                          &(mere_refitting){degree, degree, 1e-1}};
    // the last rounds lose most, and cost least
    const size_t way_count = neurons <= MOST_DENSE / 2 ? MERE_LENGTH(ways) : 2;
    const mere_selecting how = {1e-4, 1, study->options.seed};
    mere_survivors *survivors = mere_survivors_new(study, model, neurons);
    mere_status status = survivors ? mere_select(study, model, how, survivors) : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < way_count; i++) {
        mere_candidate cut;
        status = try_cut(a, model, survivors, ways[i], &cut);
        mere_candidate_offer(pruned, cut, status == MERE_OK && cut.error < pruned->error);
    }
    free(survivors);
    return status;
}

static mere_status prune(const attempt *a, mere_candidate *candidate) {
    static const double kept_shares[MOST_ATTEMPTS] = {0.85, 0.9, 0.8};
    const mere_study *study = a->study;
    const mere_model *model = study->base;
    for (size_t left = study->neurons; model && left > a->neurons;) {
        const double done = log((double)study->neurons / (double)left) /
                            log((double)study->neurons / (double)a->neurons);
        MERE_TRY(mere_report(study->options.progress, a->stage, done));
        left = (size_t)(kept_shares[a->number] * (double)left);
        left = mere_max(mere_min(left, MOST_REFITTED), a->neurons);
        mere_candidate pruned = MERE_NO_CANDIDATE;
        const mere_status status = prune_once(a, model, left, &pruned);
        mere_candidate_offer(candidate, pruned, true);
        MERE_TRY(status);
        model = candidate->model;
    }
    return MERE_OK;
}

// ---- Retrying

static int faults_of(const mere_study *study, const mere_candidate *candidate) {
    return candidate->loses_loop + (study->forgets && !candidate->forgets);
}

bool mere_is_enough(const mere_study *study, const mere_candidate *candidate) {
    return candidate->model && faults_of(study, candidate) == 0 && is_within(study, candidate);
}

static bool is_better(const mere_study *study, const mere_candidate *a, const mere_candidate *b) {
    if (!a->model || !b->model) {
        return a->model != NULL;
    }
    const int fewer_faults = faults_of(study, b) - faults_of(study, a);
    return fewer_faults ? fewer_faults > 0 : a->error < b->error;
}

static mere_status make_attempt(const mere_study *study, bool can_tune, mere_result *result) {
    attempt a = {study, result->neurons, result->attempts++, false, ""};
    a.without_feedback = can_tune && a.number == 1 && study->original->feedback;
    snprintf(a.stage, sizeof a.stage, "%s %zu neurons%s", can_tune ? "fine-tuning" : "pruning to",
             a.neurons, a.number ? " again" : "");
    mere_candidate candidate = MERE_NO_CANDIDATE;
    mere_status status = can_tune ? start_and_tune(&a, &candidate) : prune(&a, &candidate);
    const bool sound = status == MERE_OK && isfinite(candidate.error);
    status = sound ? mere_finish(study, true, &candidate) : status;
    mere_candidate_offer(&result->best, candidate,
                         sound && status == MERE_OK && is_better(study, &candidate, &result->best));
    return status;
}

static bool worth_retrying(const mere_study *study, bool can_tune, const mere_result *result) {
    const mere_candidate *best = &result->best;
    const double limit = (1 + study->options.tolerance) * study->reference;
    if (result->attempts == MOST_ATTEMPTS || !best->model) {
        return result->attempts < MOST_ATTEMPTS;
    }
    if (result->neurons == study->options.neurons) {
        // pruning takes the best of many noisy scores, so a narrow pass may be luck
        return !mere_is_enough(study, best) ||
               (!can_tune && best->error * (1 + 2 * chance_of(study)) > limit);
    }
    const double hopeless = 2;
    return !mere_is_enough(study, best) && result->attempts + 1 < MOST_ATTEMPTS &&
           (study->original->feedback || best->error < hopeless * limit);
}

mere_status mere_reach(const mere_study *study, size_t neurons, mere_result *result) {
    *result = (mere_result){neurons, MERE_NO_CANDIDATE, MERE_NO_CANDIDATE, 0};
    MERE_TRY(mere_fresh(study, neurons, 1, SIZE_MAX, mere_seed_at(study->options.seed, 0),
                        &result->fresh.model));
    MERE_TRY(mere_judge(study, &result->fresh));
    bool can_tune = false;
    MERE_TRY(mere_can_tune(result->fresh.model, &can_tune));
    if (study->options.from_fresh && !can_tune) {
        return mere_fail(MERE_EINVAL, "\"from_fresh\" needs fine-tuning, which does not reach "
                                      "through this model's layers");
    }
    do {
        MERE_TRY(make_attempt(study, can_tune, result));
    } while (worth_retrying(study, can_tune, result));
    return MERE_OK;
}
