#include "shrink/attempt.h"

#include "base/threads.h"
#include "evaluate/significance.h"
#include "finetune/optimisers.h"
#include "finetune/parameters.h"
#include "shrink/cut.h"

#include <stdio.h>

enum {
    MOST_ATTEMPTS = 3,
    FRESH_ATTEMPT = 1,  // where fine-tuning reaches; the others start from selected neurons
    WAYS = 4,           // of refitting the same survivors
    LEAST_TUNED_DEGREE = 6,
    MOST_TUNED_DEGREE = 10,
    PRUNED_DEGREE = 64,
    MOST_DENSE = 300,
    MOST_REFITTED = 1024,  // the first round cuts a larger layer to this, since rounds are dear
};

typedef struct {
    const mere_problem *problem;
    size_t neurons, number;

    // Tuning feeds back the targets, and may lean on them more than a model's own outputs can
    // bear. So the last attempt does without.
    bool without_feedback;
    char stage[64];
} attempt;

static bool is_within(const mere_problem *problem, const mere_candidate *candidate) {
    return candidate->error <= (1 + problem->options.tolerance) * problem->reference.error;
}

// The share of a validation NRMSE that another must get below to be better by more than luck.
static double real_gain(const mere_problem *problem) {
    return sqrt(mere_real_gain_ratio(problem->reference.holdout.validation.count));
}

// Cuts a model down to its survivors, and refits it unless its `pull` is 0.
static mere_status make_cut(const attempt *a, const mere_model *model,
                            const mere_survivors *survivors, mere_refitting how,
                            mere_covariance *seen, mere_model **cut) {
    const mere_problem *problem = a->problem;
    mere_status status = mere_cut(problem, model, survivors, cut);
    if (status == MERE_OK && a->without_feedback) {
        status = mere_cut_feedback(problem, *cut);
    }
    if (status == MERE_OK && how.pull > 0) {
        status = mere_refit(problem, model, survivors, how, seen, *cut);
    }
    if (status != MERE_OK) {
        mere_model_free(*cut);
        *cut = NULL;
    }
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

// A spiking layer runs as one stream, so each thread takes a candidate of its own.
static mere_status judge_all(const mere_problem *problem, mere_candidate *cuts, size_t count) {
    const mere_model *base = problem->base;
    const double work = mere_model_cost(base) * (double)problem->reference.holdout.training.count;
    const int workers = base->single_stream && !base->in_order ? mere_workers_for(work) : 1;
    bool judged[WAYS] = {false};
    if (workers > 1) {
#pragma omp parallel for num_threads(workers) schedule(dynamic)
        for (size_t i = 0; i < count; i++) {
            judged[i] = cuts[i].model && mere_judge(&problem->reference, &cuts[i]) == MERE_OK;
        }
    }
    // a failure's message stays on its own thread, so it is met again here
    for (size_t i = 0; i < count; i++) {
        MERE_TRY(cuts[i].model && !judged[i] ? mere_judge(&problem->reference, &cuts[i]) : MERE_OK);
    }
    return MERE_OK;
}

// Chooses so many survivors, and makes a judged candidate of them in each of up to WAYS ways. The
// caller frees the candidates, even after a failure.
static mere_status try_cuts(const attempt *a, const mere_model *model, size_t neurons,
                            mere_selecting how, const mere_refitting *ways, size_t count,
                            mere_candidate *cuts) {
    const mere_problem *problem = a->problem;
    mere_survivors *survivors = mere_survivors_new(problem, model, neurons);
    mere_covariance *seen = mere_alloc(problem->reservoir_count, sizeof *seen);
    mere_status status =
        survivors && seen ? mere_select(problem, model, how, survivors) : MERE_ENOMEM;
    for (size_t i = 0; i < count; i++) {
        cuts[i] = MERE_NO_CANDIDATE;
        status = status == MERE_OK ? make_cut(a, model, survivors, ways[i], seen, &cuts[i].model)
                                   : status;
    }
    for (size_t r = 0; seen && r < problem->reservoir_count; r++) {
        mere_covariance_release(&seen[r]);
    }
    free(seen);
    free(survivors);
    return status == MERE_OK ? judge_all(problem, cuts, count) : status;
}

// ---- Rate cells: select, refit and fine-tune

// A second start chooses among half of the neurons, so that it is not the first again.
static mere_status start_from_selection(const attempt *a, mere_candidate *start) {
    static const mere_refitting ways[WAYS] = {{LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE, 1e-1},
                                              {LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE, 1e-2},
                                              {LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE, 1e-4},
                                              {LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE, 1e-6}};
    const mere_problem *problem = a->problem;
    const mere_selecting how = {a->number ? 1e-6 : 1e-10, a->number ? 0.5 : 1,
                                problem->options.seed};
    MERE_TRY(mere_report(problem->options.progress, a->stage, 0));
    mere_candidate cuts[WAYS];
    mere_status status = try_cuts(a, problem->base, a->neurons, how, ways, WAYS, cuts);
    for (size_t i = 0; i < WAYS; i++) {
        status = status == MERE_OK ? mere_report(problem->options.progress, a->stage, 0) : status;
        bool better = status == MERE_OK && cuts[i].error < start->error;
        if (better && problem->reference.forgets) {
            status = mere_candidate_forgets(&problem->reference, cuts[i].model, &better);
        }
        mere_candidate_offer(start, cuts[i], better);
    }
    return status;
}

static mere_status start_and_tune(const attempt *a, mere_candidate *candidate) {
    const mere_problem *problem = a->problem;
    if (!problem->options.from_fresh && a->number != FRESH_ATTEMPT) {
        MERE_TRY(start_from_selection(a, candidate));
    }
    if (!candidate->model) {
        MERE_TRY(mere_fresh(problem, a->neurons, LEAST_TUNED_DEGREE, MOST_TUNED_DEGREE,
                            mere_seed_at(problem->options.seed, a->number), &candidate->model));
        MERE_TRY(mere_judge(&problem->reference, candidate));
    }
    if (isinf(candidate->error)) {
        return MERE_OK;
    }
    // Tuning fits noise too, and is stopped where validation happens to look best. So a start that
    // is good enough gives way only to a gain that is more than chance.
    const double useful_share = is_within(problem, candidate) ? real_gain(problem) : 1;
    const double to_beat = useful_share * candidate->error;
    const mere_finetuning how = {&problem->reference,
                                 problem->reference.error,
                                 useful_share,
                                 .wants_margin = problem->options.neurons > 0,
                                 .seed = problem->options.seed,
                                 .stage = a->stage};
    mere_candidate tuned = MERE_NO_CANDIDATE;
    size_t epochs = 0;
    mere_status status = mere_levenberg_marquardt(candidate->model, &how, &tuned.model, &epochs);
    status = status == MERE_OK ? mere_judge(&problem->reference, &tuned) : status;
    mere_candidate_offer(candidate, tuned, status == MERE_OK && tuned.error < to_beat);
    return status;
}

// ---- Layers without derivatives: prune and refit

static mere_status prune_once(const attempt *a, const mere_model *model, size_t neurons,
                              mere_candidate *pruned) {
    // dense weights imitate best, so they serve on the way once they are cheap enough
    const size_t degree = neurons > a->neurons && neurons <= MOST_DENSE ? neurons : PRUNED_DEGREE;
    const mere_refitting ways[WAYS] = {
        {.pull = 0}, {degree, degree, 1e-2}, {degree, degree, 1e-3}, {degree, degree, 1e-1}};
    // the last rounds lose most, and cost least
    const size_t count = neurons <= MOST_DENSE / 2 ? WAYS : 2;
    const mere_selecting how = {1e-4, 1, a->problem->options.seed};
    mere_candidate cuts[WAYS];
    const mere_status status = try_cuts(a, model, neurons, how, ways, count, cuts);
    for (size_t i = 0; i < count; i++) {
        mere_candidate_offer(pruned, cuts[i], status == MERE_OK && cuts[i].error < pruned->error);
    }
    return status;
}

static mere_status prune(const attempt *a, mere_candidate *candidate) {
    static const double kept_shares[MOST_ATTEMPTS] = {0.85, 0.9, 0.8};
    const mere_problem *problem = a->problem;
    const mere_model *model = problem->base;
    for (size_t left = problem->neurons; model && left > a->neurons;) {
        const double done = log((double)problem->neurons / (double)left) /
                            log((double)problem->neurons / (double)a->neurons);
        MERE_TRY(mere_report(problem->options.progress, a->stage, done));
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

bool mere_is_enough(const mere_problem *problem, const mere_candidate *candidate) {
    return candidate->model && mere_candidate_faults(&problem->reference, candidate) == 0 &&
           is_within(problem, candidate) && !candidate->exceeds_mae;
}

// One rare event can make up most of the original's squared error. A search would then end at a
// model that is luckier there, and worse on all other rows.
static mere_status check_absolute_error(const mere_problem *problem, mere_candidate *candidate) {
    const mere_reference *reference = &problem->reference;
    double error = 0;
    MERE_TRY(mere_validate_absolute(&reference->holdout, candidate->model, &error));
    candidate->exceeds_mae = error > (1 + problem->options.tolerance) * reference->absolute_error;
    return MERE_OK;
}

static bool is_better(const mere_problem *problem, const mere_candidate *a,
                      const mere_candidate *b) {
    if (!a->model || !b->model) {
        return a->model != NULL;
    }
    const int fewer_faults = mere_candidate_faults(&problem->reference, b) -
                             mere_candidate_faults(&problem->reference, a);
    if (fewer_faults) {
        return fewer_faults > 0;
    }
    return a->exceeds_mae == b->exceeds_mae ? a->error < b->error : b->exceeds_mae;
}

static mere_status make_attempt(const mere_problem *problem, bool can_tune, mere_result *result) {
    attempt a = {problem, result->neurons, result->attempts++, false, ""};
    a.without_feedback =
        can_tune && a.number + 1 == MOST_ATTEMPTS && problem->reference.original->feedback;
    snprintf(a.stage, sizeof a.stage, "%s %zu neurons%s", can_tune ? "fine-tuning" : "pruning to",
             a.neurons, a.number ? " again" : "");
    mere_candidate candidate = MERE_NO_CANDIDATE;
    mere_status status = can_tune ? start_and_tune(&a, &candidate) : prune(&a, &candidate);
    const bool sound = status == MERE_OK && isfinite(candidate.error);
    result->least_error = fmin(result->least_error, candidate.error);
    status = sound ? mere_finish(&problem->reference, true, &candidate) : status;
    if (sound && status == MERE_OK && candidate.model && problem->options.neurons == 0) {
        status = check_absolute_error(problem, &candidate);
    }
    mere_candidate_offer(&result->best, candidate,
                         sound && status == MERE_OK &&
                             is_better(problem, &candidate, &result->best));
    return status;
}

static bool worth_retrying(const mere_problem *problem, bool can_tune, const mere_result *result) {
    const mere_candidate *best = &result->best;
    const double limit = (1 + problem->options.tolerance) * problem->reference.error;
    if (result->attempts == MOST_ATTEMPTS || !best->model) {
        return result->attempts < MOST_ATTEMPTS;
    }
    if (result->neurons == problem->options.neurons) {
        if (can_tune && result->attempts == FRESH_ATTEMPT && !problem->options.from_fresh) {
            return true;  // either start wins about as often
        }
        // pruning takes the best of many noisy scores, so a narrow pass may be luck
        return !mere_is_enough(problem, best) ||
               (!can_tune && best->error > pow(real_gain(problem), 2) * limit);
    }
    const double hopeless = 2;
    return !mere_is_enough(problem, best) &&
           (problem->reference.original->feedback || result->least_error <= limit ||
            (result->attempts + 1 < MOST_ATTEMPTS && result->least_error < hopeless * limit));
}

mere_status mere_reach(const mere_problem *problem, size_t neurons, mere_result *result) {
    *result = (mere_result){neurons, MERE_NO_CANDIDATE, MERE_NO_CANDIDATE, 0, INFINITY};
    MERE_TRY(mere_fresh(problem, neurons, 1, SIZE_MAX, mere_seed_at(problem->options.seed, 0),
                        &result->fresh.model));
    MERE_TRY(mere_judge(&problem->reference, &result->fresh));
    mere_reach_of_derivatives reach;
    MERE_TRY(mere_survey_derivatives(result->fresh.model, &reach));
    const bool can_tune = !reach.blocked && reach.weights > 0;
    if (problem->options.from_fresh && !can_tune) {
        return mere_fail(MERE_EINVAL, "\"from_fresh\" needs fine-tuning, which does not reach "
                                      "through this model's layers");
    }
    do {
        MERE_TRY(make_attempt(problem, can_tune, result));
    } while (worth_retrying(problem, can_tune, result));
    return MERE_OK;
}
