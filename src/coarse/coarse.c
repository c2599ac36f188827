// The public calls of coarse-graining: the merged model, its new readout and the comparison.
#include "coarse/distil.h"
#include "coarse/generate.h"
#include "coarse/plan.h"
#include "evaluate/score.h"
#include "finetune/probe.h"
#include "linalg/spectral.h"
#include "readout/training.h"
#include "shrink/cut.h"

#include <stdio.h>

enum { USUAL_WARMUP = 100 };

static const mere_coarse_options defaults = {MERE_COARSE_DEFAULTS};
static const mere_coarse_entry no_entry = {.test = {0, NAN, NAN, NAN}};

void mere_coarse_release(mere_coarse_result *result) {
    mere_state_free(result->state);
    mere_model_free(result->model);
    free(result->groups);
    *result = (mere_coarse_result){0};
}

static mere_status kept_if_made(mere_status status, mere_coarse_result *result) {
    if (status != MERE_OK) {
        mere_coarse_release(result);
    }
    return status;
}

static mere_coarse_entry size_of(const mere_model *model) {
    const mere_model_info info = mere_model_about(model);
    return (mere_coarse_entry){info.neurons, info.multiply_adds, info.bytes, MERE_NO_SCORE};
}

static mere_spec *task_of(const mere_model *model) {
    return ((const mere_network_options *)model->spec->options)->task;
}

// ---- Merging

static mere_status list_groups(const mere_coarse_plan *plan, size_t **groups) {
    size_t *next = *groups = mere_alloc(plan->neurons, sizeof **groups);
    for (size_t l = 0, earlier = 0; next && l < plan->count; l++) {
        const mere_grouping *neurons = &plan->layers[l].neurons;
        for (size_t i = 0; i < neurons->before; i++) {
            *next++ = earlier + mere_group_of(neurons, i);
        }
        earlier += neurons->after;
    }
    return next ? MERE_OK : MERE_ENOMEM;
}

// The columns and the split still hold, but not what was noted of the large model.
static mere_status amend_task(const mere_coarse_plan *plan, mere_spec *task) {
    if (!task || plan->groups == plan->neurons) {
        return MERE_OK;
    }
    char line[80];
    snprintf(line, sizeof line, "%zu neuron%s, coarse-grained from %zu", plan->groups,
             plan->groups > 1 ? "s" : "", plan->neurons);
    MERE_TRY(mere_spec_set_text(task, "chosen", line));
    MERE_TRY(mere_spec_unset(task, "validation"));
    return mere_spec_unset(task, "fitted_nrmse");
}

static mere_status carry_out(const mere_coarse_plan *plan, const mere_state *state,
                             mere_coarse_result *result) {
    MERE_TRY(mere_coarse_model(plan, &result->model));
    MERE_TRY(amend_task(plan, task_of(result->model)));
    MERE_TRY(mere_state_new(result->model, &result->state));
    MERE_TRY(state ? mere_coarse_state(plan, state, result->model, result->state) : MERE_OK);
    result->threshold = plan->threshold;
    result->original = size_of(plan->model);
    result->inherited = size_of(result->model);
    result->distilled = result->retrained = result->fresh = no_entry;
    result->deviation = NAN;
    return list_groups(plan, &result->groups);
}

// Behind a nonlinear layer the readout cannot be summed, and is left without weights.
static mere_status merge(const mere_model *model, const mere_state *state,
                         const mere_coarse_options *options, bool needs_sum,
                         mere_coarse_result *result) {
    MERE_TRY(mere_check_whole(model, "coarse-grained"));
    mere_coarse_plan plan;
    mere_status status = mere_coarse_plan_init(&plan, model, options);
    if (status == MERE_OK && plan.scrambler && needs_sum) {
        status =
            mere_fail(MERE_EINVAL,
                      "the readout cannot be summed, since layer %zu (%s) is not linear in "
                      "the merged neurons: give data to fit a new one",
                      mere_layer_number(model, plan.scrambler), plan.scrambler->ops->kind.name);
    }
    status = status == MERE_OK ? carry_out(&plan, state, result) : status;
    mere_coarse_plan_release(&plan);
    return status;
}

// Says how many neurons there are now, and then `rest`.
static void summarise(mere_coarse_result *result, const char *rest) {
    const size_t before = result->original.neurons;
    const size_t after = mere_model_about(result->model).neurons;
    if (after == before) {
        snprintf(result->summary, sizeof result->summary, "%s, so the model is unchanged.",
                 before ? "No link between neurons exceeds the threshold"
                        : "There are no neurons to merge");
    } else {
        snprintf(result->summary, sizeof result->summary, "Merged %zu neurons into %zu.%s", before,
                 after, rest);
    }
}

// Merging always costs a little, so only a large loss is a failure. The second test is for a model
// whose error is too near the mean's to double.
static bool is_broken(double before, double after) {
    return after > 2 * before || (before < 1 && 1 - after * after < (1 - before * before) / 2);
}

// ---- Without targets

static size_t usual_warmup(const mere_model *model, const mere_series *series, size_t count) {
    size_t rows = 0;
    for (size_t s = 0; s < count; s++) {
        rows += series[s].rows;
    }
    const mere_task_options *task = mere_model_task(model);
    return task ? task->warmup : mere_min(USUAL_WARMUP, rows / mere_max(count, 1) / 5);
}

static mere_status excerpt_inputs(const mere_model *model, const mere_series *series, size_t count,
                                  size_t warmup, mere_excerpt **excerpt) {
    MERE_TRY(mere_data_check(&(mere_data){series, count, model->inputs, .targets = model->inputs}));
    warmup = warmup == MERE_AUTO_WARMUP ? usual_warmup(model, series, count) : warmup;
    MERE_TRY(
        mere_excerpt_new(&(mere_excerpt_source){series, count, model->inputs, 0, model->features,
                                                warmup, mere_takes_sequences(model)},
                         excerpt));
    return *excerpt ? MERE_OK
                    : mere_fail(MERE_EINVAL,
                                "the inputs have no rows, or only sequences that are too long");
}

// Outputs that stay this near the original's are not broken, however small its error was.
static const double negligible = 0.01;

static mere_status judge_distilled(const mere_model *model, const mere_fidelity *fidelity,
                                   bool generated, bool force, mere_coarse_result *result) {
    const mere_task_options *task = mere_model_task(model);
    const double noted = task && task->fitted_nrmse > 0 ? task->fitted_nrmse : NAN;
    const double before = isnan(fidelity->original) ? noted : fidelity->original;
    // the original's outputs vary less than the targets, by as much as it leaves unexplained
    const double added =
        generated ? fidelity->bound : fidelity->deviation * sqrt(fmax(1 - before * before, 0));
    const double after = isnan(fidelity->merged) ? hypot(before, added) : fidelity->merged;
    const double deviation = result->deviation = generated ? added : fidelity->deviation;
    // Spiking models differ mostly by the timing of spikes, on any inputs. Rate models can be
    // several times farther apart on the real ones.
    const bool untrusted = generated && !(added <= (model->single_stream ? 1.5 : 0.2) * before);
    const bool broken = fidelity->loses_loop || !(deviation * deviation < 0.5) ||
                        (deviation > negligible && is_broken(before, after));
    result->worse =
        untrusted || broken || (isnan(before) ? deviation > 0.1 : after > 1.05 * before);
    char estimate[96] = "";
    if (isfinite(after) && !untrusted) {
        snprintf(estimate, sizeof estimate, ", and its error is %s %.2g for the original's %.2g",
                 isnan(fidelity->merged) ? "likely under" : "about", after, before);
    }
    char rest[sizeof result->summary];
    snprintf(rest, sizeof rest,
             " On %s inputs its outputs differ from the original's by an NRMSE of %.2g%s.%s",
             generated ? "generated" : "held-out", deviation, estimate,
             untrusted ? " That cannot be trusted: give data, of which the inputs are enough."
             : fidelity->loses_loop
                 ? " Its closed loop leaves the data's range, which the original's does not."
                 : "");
    summarise(result, rest);
    if ((untrusted || broken) && !force) {
        return mere_fail_worse(result->summary);
    }
    return task && isfinite(after)
               ? mere_spec_set_real(task_of(result->model), "fitted_nrmse", after)
               : MERE_OK;
}

static mere_status give_readout(const mere_model *model, const mere_excerpt *excerpt,
                                bool generated, const mere_coarse_options *options,
                                mere_coarse_result *result) {
    if (!excerpt) {
        result->worse = true;
        summarise(
            result,
            options->summed
                ? " Its summed readout is untested, and usually far worse than the original."
                : " Its readout cannot be fitted without inputs, and the summed one is usually far "
                  "worse than the original: give data, of which the inputs are enough.");
        return options->summed || options->force ? MERE_OK : mere_fail_worse(result->summary);
    }
    mere_fidelity fidelity;
    MERE_TRY(mere_distil(model, excerpt, generated, options->progress, result->model, &fidelity));
    result->distilled = size_of(result->model);
    result->inherited = no_entry;
    return judge_distilled(model, &fidelity, generated, options->force, result);
}

static mere_status without_targets(const mere_model *model, const mere_state *state,
                                   const mere_coarse_options *options, mere_excerpt **excerpt,
                                   mere_coarse_result *result) {
    const bool fitted = model->readout && model->readout->packed;
    const bool distils = fitted && !options->summed;
    const bool generates = distils && options->input_count == 0 && !model->excerpt;
    if (generates) {
        MERE_TRY(mere_generate_inputs(model, options->seed, excerpt));
    } else if (distils && options->input_count > 0) {
        MERE_TRY(
            excerpt_inputs(model, options->inputs, options->input_count, options->warmup, excerpt));
    } else if (distils) {
        *excerpt = mere_excerpt_share(model->excerpt);
    }
    MERE_TRY(merge(model, state, options, fitted && !*excerpt, result));
    summarise(result, "");
    return fitted && result->inherited.neurons < result->original.neurons
               ? give_readout(model, *excerpt, generates, options, result)
               : MERE_OK;
}

mere_status mere_coarse_grain(const mere_model *model, const mere_state *state,
                              const mere_coarse_options *options, mere_coarse_result *result) {
    *result = (mere_coarse_result){0};
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    MERE_TRY(state ? mere_state_check(model, state) : MERE_OK);
    mere_excerpt *excerpt = NULL;
    const mere_status status =
        without_targets(model, state, options ? options : &defaults, &excerpt, result);
    mere_excerpt_free(excerpt);
    return kept_if_made(status, result);
}

// ---- With targets

typedef struct {
    const mere_coarse_options *options;
    const mere_split *split;
    const mere_rows *training, *test;  // of the comparison
} trial;

static mere_status fit(const trial *t, const mere_rows *rows, mere_model *model,
                       mere_state *state) {
    return mere_fit(model, state, rows->series, rows->count,
                    &(mere_fit_options){t->split->warmup, .progress = t->options->progress,
                                        .skip_short = true});
}

// A model that diverges has an infinite error.
static mere_status score(const trial *t, const mere_model *model, mere_coarse_entry *entry) {
    *entry = size_of(model);
    return mere_rows_score_any(model, t->test, t->options->progress, &entry->test);
}

static const mere_spec *recipe_of(const mere_model *model, size_t layer) {
    const mere_spec *spec = mere_model_find_layer(model, layer)->spec;
    const mere_spec *weights = mere_option_child(spec, mere_find_option(spec->kind, "weights"), 0);
    return weights->kind == &mere_array_kind ? NULL : weights;
}

// Recurrent weights come from the original's initialiser. Given ones lend their radius and number.
static mere_status draw_fresh(mere_problem *problem, size_t neurons, mere_model **fresh) {
    const mere_model *original = problem->reference.original;
    const mere_reservoir *end = problem->reservoirs + problem->reservoir_count;
    mere_model_free(problem->base);  // which has lost the original's way of training
    MERE_TRY(mere_loose_copy(original, &problem->base));
    for (mere_reservoir *r = problem->reservoirs; r < end; r++) {
        const mere_spec *spec = mere_model_find_layer(original, r->layer)->spec;
        if (!recipe_of(original, r->layer)) {
            MERE_TRY(mere_matrix_radius(mere_spec_held(spec, "weights"), NULL, &r->radius));
        }
    }
    MERE_TRY(mere_fresh(problem, neurons, 1, SIZE_MAX, problem->options.seed, fresh));
    for (const mere_reservoir *r = problem->reservoirs; r < end; r++) {
        const mere_spec *recipe = recipe_of(original, r->layer);
        mere_spec *spec = mere_model_find_layer(*fresh, r->layer)->spec;
        MERE_TRY(recipe ? mere_spec_set_spec(spec, "weights", mere_spec_copy(recipe)) : MERE_OK);
    }
    return mere_rebuild(*fresh);
}

// It is only a yardstick, so it is left out if it cannot be drawn or fitted at this size.
static mere_status try_fresh(const trial *t, const mere_model *original, size_t neurons,
                             mere_coarse_entry *entry) {
    mere_problem problem;
    mere_model *fresh = NULL;
    mere_status status =
        mere_problem_init(&problem, original, t->training->series, t->training->count,
                          &(mere_shrink_options){neurons, .seed = t->options->seed});
    status = status == MERE_OK ? draw_fresh(&problem, neurons, &fresh) : status;
    status = status == MERE_OK ? fit(t, t->training, fresh, NULL) : status;
    status = status == MERE_OK ? score(t, fresh, entry) : status;
    mere_model_free(fresh);
    mere_problem_release(&problem);
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

static mere_status try_distilled(const trial *t, const mere_model *original,
                                 mere_coarse_result *result) {
    mere_excerpt *excerpt = NULL;
    mere_model *copy = NULL;
    mere_status status = excerpt_inputs(original, t->training->series, t->training->count,
                                        t->split->warmup, &excerpt);
    status = status == MERE_OK ? mere_model_copy(result->model, &copy) : status;
    status = status == MERE_OK ? mere_distil(original, excerpt, false, t->options->progress, copy,
                                             &(mere_fidelity){0})
                               : status;
    status = status == MERE_OK ? score(t, copy, &result->distilled) : status;
    mere_model_free(copy);
    mere_excerpt_free(excerpt);
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

static mere_status compare(const trial *t, const mere_model *original, mere_coarse_result *result) {
    MERE_TRY(merge(original, NULL, t->options, false, result));
    const size_t neurons = result->inherited.neurons;
    MERE_TRY(score(t, original, &result->original));
    result->inherited = no_entry;
    if (mere_model_about(result->model).ready) {
        MERE_TRY(score(t, result->model, &result->inherited));
    }
    if (neurons == result->original.neurons) {
        result->retrained = result->original;
        return MERE_OK;
    }
    MERE_TRY(try_distilled(t, original, result));
    MERE_TRY(fit(t, t->training, result->model, result->state));
    MERE_TRY(score(t, result->model, &result->retrained));
    return try_fresh(t, original, neurons, &result->fresh);
}

// The original may have seen every row, which would flatter it. So a copy is fitted without the
// last fifth, and stands in for it.
static mere_status compare_refitted(const trial *t, const mere_model *model,
                                    mere_coarse_result *result) {
    mere_coarse_result scores = {0};
    mere_model *copy = NULL;
    mere_status status = merge(model, NULL, t->options, false, result);
    status = status == MERE_OK ? mere_model_copy(model, &copy) : status;
    status = status == MERE_OK ? fit(t, t->training, copy, NULL) : status;
    status = status == MERE_OK ? compare(t, copy, &scores) : status;
    if (status == MERE_OK && result->inherited.neurons < result->original.neurons) {
        status = fit(t, &t->split->training, result->model, result->state);
    }
    result->original = scores.original;
    result->inherited = scores.inherited;
    result->distilled = scores.distilled;
    result->retrained = scores.retrained;
    result->fresh = scores.fresh;
    mere_coarse_release(&scores);
    mere_model_free(copy);
    return status;
}

static mere_status conclude(mere_coarse_result *result, bool force) {
    const double before = result->original.test.nrmse;
    const double after = result->retrained.test.nrmse;
    result->worse = after > 1.05 * before;
    char rest[200] = "";
    if (isfinite(after / before)) {
        snprintf(rest, sizeof rest, " Trained again, its error is %.3g times the original's%s.",
                 after / before,
                 result->fresh.test.nrmse < after ? "; a fresh reservoir of that size does better"
                                                  : "");
    } else if (result->worse) {
        snprintf(rest, sizeof rest,
                 " Trained again, its error is %.3g against the original's %.3g.", after, before);
    }
    summarise(result, rest);
    if (!force && result->worse && is_broken(before, after)) {
        return mere_fail_worse(result->summary);
    }
    mere_spec *task = task_of(result->model);
    return task && isfinite(after) && result->retrained.neurons < result->original.neurons
               ? mere_spec_set_real(task, "fitted_nrmse", after)
               : MERE_OK;
}

static mere_status retrain(const mere_model *model, mere_split *split,
                           const mere_coarse_options *options, mere_coarse_result *result) {
    MERE_TRY(mere_check_mergeable(model));
    if (!model->readout || !model->readout->packed) {
        return mere_fail(MERE_EINVAL, "the model %s: coarse-grain it without data",
                         model->readout ? "is not fitted yet" : "has no readout to train");
    }
    if (options->warmup != MERE_AUTO_WARMUP) {
        mere_split_set_warmup(split, options->warmup);
    }
    const bool held_out = split->scored == MERE_SCORED_HELD_OUT;
    const trial t = {options, split, held_out ? &split->training : &split->early,
                     held_out ? &split->test : &split->validation};
    MERE_TRY(held_out ? compare(&t, model, result) : compare_refitted(&t, model, result));
    if (held_out) {
        // a fit forgets the split, but this one kept to it
        MERE_TRY(mere_spec_set_text(task_of(result->model), "checksum",
                                    mere_model_task(model)->checksum));
    }
    result->refitted = !held_out;
    result->first_row = t.test->first[0] + split->horizon;
    return conclude(result, options->force);
}

mere_status mere_coarse_fit(const mere_model *model, const mere_series *series, size_t count,
                            const mere_coarse_options *options, mere_coarse_result *result) {
    *result = (mere_coarse_result){0};
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    const mere_data data = {series, count, model->inputs, .targets = model->outputs};
    MERE_TRY(mere_data_check(&data));
    MERE_TRY(mere_training_check(model, &(mere_training){.series = series, .count = count}));
    mere_split split;
    mere_status status = mere_split_init(&split, &data, 0, 0);
    if (status == MERE_OK) {
        mere_split_set_warmup(&split, usual_warmup(model, series, count));
        status = retrain(model, &split, options ? options : &defaults, result);
    }
    mere_split_release(&split);
    return kept_if_made(status, result);
}

mere_status mere_task_coarse_grain(const mere_model *model, const mere_data *data,
                                   const mere_coarse_options *options, mere_coarse_result *result) {
    *result = (mere_coarse_result){0};
    mere_split split;
    mere_status status = mere_split_for(&split, model, data);
    status =
        status == MERE_OK ? retrain(model, &split, options ? options : &defaults, result) : status;
    mere_split_release(&split);
    return kept_if_made(status, result);
}
