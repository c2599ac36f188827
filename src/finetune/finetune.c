// The public calls: the choice of a loss and an optimiser, and the report.
#include "evaluate/score.h"
#include "evaluate/significance.h"
#include "evaluate/stability.h"
#include "finetune/candidate.h"
#include "finetune/optimisers.h"
#include "finetune/parameters.h"
#include "finetune/probe.h"
#include "forecast/walk.h"
#include "model/missing.h"
#include "readout/training.h"
#include "task/sound.h"

#include <stdio.h>
#include <string.h>

enum { MOST_LOOP_STEPS = 10000 };

typedef struct {
    mere_finetune_options options;
    mere_reference reference;
    mere_model *base;
    mere_candidate best;  // it has no model until something beats the original
    bool unstable;        // a candidate lost for that reason alone
    mere_finetune_report report;
} job;

// ---- What can be done

static mere_status check_reach(const job *j, const mere_reach_of_derivatives *reach) {
    const bool closes = j->reference.loss == MERE_CLOSED_LOOP_ERROR;
    if (reach->blocked && !reach->opaque) {
        return mere_fail(MERE_EINVAL, "the model cannot be fine-tuned: its delays are too long");
    }
    if (reach->blocked || (closes && reach->opaque)) {
        return mere_fail(
            MERE_EINVAL,
            "the model cannot be fine-tuned%s: derivatives do not pass through layer %zu (%s)",
            reach->blocked ? "" : " in a closed loop",
            mere_layer_number(j->reference.original, reach->opaque), reach->opaque->ops->kind.name);
    }
    return MERE_OK;
}

static mere_status choose_loss(job *j) {
    mere_reference *reference = &j->reference;
    const mere_task_options *task = mere_model_task(reference->original);
    reference->loss = task && task->classes ? MERE_CROSS_ENTROPY : MERE_SQUARED_ERROR;
    if (j->options.steps <= 1) {
        return MERE_OK;
    }
    if (j->options.steps > MOST_LOOP_STEPS) {
        return mere_fail(MERE_EINVAL, "a closed-loop loss takes at most %d steps, not %zu",
                         MOST_LOOP_STEPS, j->options.steps);
    }
    if (!mere_predicts_next_input(reference->original, reference->series, reference->count)) {
        return mere_fail(MERE_EINVAL,
                         "a loss over %zu steps needs a closed loop, but the targets are not the "
                         "next row's inputs",
                         j->options.steps);
    }
    reference->loss = MERE_CLOSED_LOOP_ERROR;
    reference->loop_steps = j->options.steps;
    return MERE_OK;
}

// Second-order steps in a random half of the weights still repay their cost.
static mere_optimiser for_squared_error(size_t weights) {
    return weights > (size_t)2 * MERE_MOST_UNKNOWNS ? MERE_LBFGS : MERE_LEVENBERG_MARQUARDT;
}

static mere_status plan(job *j) {
    if (mere_model_predictors(j->reference.original)) {
        return mere_fail(MERE_EINVAL, "an ensemble of predictors cannot be fine-tuned: fit a "
                                      "network, by stating its neurons or its description");
    }
    MERE_TRY(mere_reference_check(&j->reference, "fine-tuning"));
    MERE_TRY(choose_loss(j));
    mere_reach_of_derivatives reach;
    MERE_TRY(mere_survey_derivatives(j->reference.original, &reach));
    MERE_TRY(check_reach(j, &reach));
    const bool squared = j->reference.loss == MERE_SQUARED_ERROR;
    const mere_optimiser wanted = j->options.optimiser;
    if (wanted > MERE_ADAM || (wanted != MERE_ANY_OPTIMISER && squared == (wanted == MERE_ADAM))) {
        return mere_fail(MERE_EINVAL, "%s",
                         squared ? "the squared error takes Levenberg-Marquardt or L-BFGS"
                                 : "cross-entropy and the closed-loop loss take only Adam");
    }
    j->report.loss = j->reference.loss;
    j->report.weights = reach.weights;
    j->report.optimiser = wanted ? wanted : squared ? for_squared_error(reach.weights) : MERE_ADAM;
    return mere_changeable_copy(j->reference.original, &j->base);
}

// ---- Doing it

// Takes a finished candidate if it is the best so far, and beats the original by more than chance.
static void offer(job *j, mere_candidate candidate, mere_status status) {
    const double real_gain = sqrt(mere_real_gain_ratio(j->reference.holdout.validation.count));
    const bool gains =
        status == MERE_OK &&
        candidate.error < fmin(j->best.error, real_gain * j->report.before.validation);
    const bool sound = gains && mere_candidate_faults(&j->reference, &candidate) == 0;
    j->unstable |= gains && !sound;
    mere_candidate_offer(&j->best, candidate, sound);
}

static mere_status tune_single_steps(job *j, const mere_finetuning *how, mere_optimiser optimiser) {
    mere_candidate tuned = MERE_NO_CANDIDATE;
    mere_status status = (optimiser == MERE_LBFGS ? mere_lbfgs : mere_levenberg_marquardt)(
        j->base, how, &tuned.model, &j->report.epochs);
    status = status == MERE_OK ? mere_judge(&j->reference, &tuned) : status;
    status = status == MERE_OK && isfinite(tuned.error) ? mere_finish(&j->reference, true, &tuned)
                                                        : status;
    offer(j, tuned, status);
    return status;
}

static mere_status tune_by_adam(job *j, const mere_finetuning *how) {
    mere_candidate tuned = MERE_NO_CANDIDATE;
    mere_status status =
        mere_adam(j->best.model ? j->best.model : j->base, how, &tuned.model, &j->report.epochs);
    status =
        status == MERE_OK ? mere_reference_error(&j->reference, tuned.model, &tuned.error) : status;
    status = status == MERE_OK ? mere_check_candidate(&j->reference, &tuned) : status;
    offer(j, tuned, status);
    return status;
}

// On clean data, most of a forecast's gain comes from better single steps, which the other
// optimisers find far sooner. So a closed loop starts from theirs, if that helps it.
static mere_status tune(job *j) {
    const mere_loss loss = j->report.loss;
    const mere_finetuning how = {&j->reference, .useful_share = 1, .epochs = j->options.epochs,
                                 .seed = j->options.seed, .stage = "fine-tuning"};
    if (loss != MERE_CROSS_ENTROPY && j->report.weights > 0) {
        MERE_TRY(tune_single_steps(j, &how,
                                   loss == MERE_SQUARED_ERROR
                                       ? j->report.optimiser
                                       : for_squared_error(j->report.weights)));
    }
    return loss == MERE_SQUARED_ERROR ? MERE_OK : tune_by_adam(j, &how);
}

// The model as it stands is flattered by rows that it was fitted to, and the reference by a readout
// that is fitted to rows which are new. So the worse of them is the honest start.
static mere_status measure(job *j) {
    mere_reference *reference = &j->reference;
    const bool batches = reference->loss == MERE_CROSS_ENTROPY;
    MERE_TRY(
        mere_reference_measure(reference, batches ? SIZE_MAX : mere_model_about(j->base).neurons));
    double standing = 0;
    MERE_TRY(mere_reference_error(reference, reference->original, &standing));
    j->report.before.validation = fmax(standing, reference->error);
    j->report.training_rows = reference->holdout.training.count;
    j->report.validation_rows = reference->holdout.validation.count;
    return MERE_OK;
}

// ---- The report

static mere_status score(const job *j, const mere_model *model, const mere_split *split,
                         mere_score *test) {
    *test = MERE_NO_SCORE;
    return !split ? MERE_OK
           : j->report.loss == MERE_CLOSED_LOOP_ERROR
               ? mere_score_forecasts(model, &split->test, j->options.steps, j->options.progress,
                                      test)
               : mere_rows_score_any(model, &split->test, j->options.progress, test);
}

static bool is_worse(const mere_finetune_report *report) {
    const mere_score *before = &report->before.test;
    const mere_score *after = &report->after.test;
    if (report->scored != MERE_SCORED_HELD_OUT || after->rows == 0) {
        return false;
    }
    return report->loss == MERE_CROSS_ENTROPY
               ? mere_accuracy_fell(after->accuracy, before->accuracy, after->rows)
               : mere_loss_is_real(mere_error_of(*after), mere_error_of(*before), after->rows);
}

static void summarise(job *j) {
    mere_finetune_report *r = &j->report;
    if (!r->improved) {
        snprintf(r->summary, sizeof r->summary, "%s, so the model is unchanged.",
                 j->unstable ? "Fine-tuning gained only at the cost of a stable closed loop or of "
                               "forgetting the start"
                 : r->epochs == 0 && r->weights == 0
                     ? "There are no neurons to fine-tune"
                     : "Fine-tuning gained no more than chance on the validation rows");
        return;
    }
    snprintf(r->summary, sizeof r->summary,
             "Fine-tuning took the validation %s from %.3g to %.3g.%s%s",
             r->loss == MERE_CROSS_ENTROPY       ? "cross-entropy"
             : r->loss == MERE_CLOSED_LOOP_ERROR ? "forecasts' NRMSE"
                                                 : "NRMSE",
             r->before.validation, r->after.validation,
             r->worse ? " But the model is worse than before on the test rows." : "",
             j->base->readout->ops != j->reference.original->readout->ops
                 ? " Its readout is now a ridge."
                 : "");
}

static mere_status fill_report(job *j, const mere_split *split) {
    mere_finetune_report *r = &j->report;
    MERE_TRY(score(j, j->reference.original, split, &r->before.test));
    r->improved = j->best.model != NULL;
    r->after = r->before;
    if (r->improved) {
        r->after.validation = j->best.error;
        MERE_TRY(score(j, j->best.model, split, &r->after.test));
    }
    r->scored = split ? split->scored : MERE_SCORED_OTHER;
    r->first_row = split ? split->test.first[0] + split->horizon : 0;
    r->worse = is_worse(r);
    summarise(j);
    return r->worse && !j->options.force ? mere_fail_worse(r->summary) : MERE_OK;
}

// ---- The calls

// What was noted of the untuned model no longer holds, nor its split if these were other rows.
static mere_status amend_task(const job *j) {
    mere_spec *task = ((const mere_network_options *)j->best.model->spec->options)->task;
    if (!mere_model_task(j->best.model)) {
        return MERE_OK;
    }
    MERE_TRY(j->report.scored == MERE_SCORED_OTHER ? mere_forget_split(j->best.model) : MERE_OK);
    MERE_TRY(mere_spec_unset(task, "validation"));
    return j->report.loss == MERE_SQUARED_ERROR
               ? mere_spec_set_real(task, "fitted_nrmse", j->best.error)
               : MERE_OK;
}

static mere_status run_to_end(const job *j, const mere_model *model, mere_state *state) {
    mere_training training = {j->reference.series, j->reference.count,
                              .options = {.progress = j->options.progress}};
    double *features = mere_alloc(model->features, sizeof *features);
    mere_status status = features ? mere_state_new(model, &training.end) : MERE_ENOMEM;
    mere_stream stream = mere_training_stream(&training);
    stream.skip = SIZE_MAX;
    stream.out = features;
    status = status == MERE_OK ? mere_stream_run(model, &stream) : status;
    status = status == MERE_OK ? mere_training_finish(model, &training) : status;
    status = status == MERE_OK ? mere_state_copy(state, training.end) : status;
    mere_state_free(training.end);
    free(features);
    return status;
}

static mere_status finetune(mere_model *model, mere_state *state, const mere_rows *training,
                            const mere_split *split, const mere_finetune_options *options,
                            mere_finetune_report *report) {
    MERE_TRY(mere_check_whole(model, "fine-tuned"));
    job j = {options ? *options : (mere_finetune_options){MERE_FINETUNE_DEFAULTS},
             .best = MERE_NO_CANDIDATE};
    j.reference = (mere_reference){model, training->series, training->count, j.options.warmup,
                                   .progress = j.options.progress};
    mere_status status = plan(&j);
    status = status == MERE_OK ? measure(&j) : status;
    status = status == MERE_OK ? tune(&j) : status;
    status = status == MERE_OK ? fill_report(&j, split) : status;
    status = status == MERE_OK && j.best.model ? amend_task(&j) : status;
    status = status == MERE_OK && state ? run_to_end(&j, j.best.model ? j.best.model : model, state)
                                        : status;
    if (status == MERE_OK && j.best.model) {
        mere_model_swap(model, j.best.model);
    }
    if ((status == MERE_OK || status == MERE_EWORSE) && report) {
        *report = j.report;
    }
    mere_model_free(j.best.model);
    mere_model_free(j.base);
    mere_reference_release(&j.reference);
    return status;
}

mere_status mere_finetune(mere_model *model, mere_state *state, const mere_series *series,
                          size_t count, const mere_finetune_options *options,
                          mere_finetune_report *report) {
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    MERE_TRY(state ? mere_state_check(model, state) : MERE_OK);
    void *unmarked = NULL;
    MERE_TRY(mere_unmark_series(model, false, &series, count, &unmarked));
    const mere_status status = finetune(
        model, state, &(mere_rows){(mere_series *)series, NULL, count}, NULL, options, report);
    free(unmarked);
    return status;
}

// The bank stays as it is.
static mere_status finetune_sound(mere_model *model, const mere_data *data,
                                  const mere_finetune_options *options,
                                  mere_finetune_report *report) {
    mere_hearing hearing;
    mere_model *tuned = NULL;
    mere_status status =
        mere_hear_fitted(&hearing, data, model, options ? options->progress : NULL);
    status = status == MERE_OK ? mere_model_copy(hearing.model, &tuned) : status;
    status =
        status == MERE_OK ? mere_task_finetune(tuned, &hearing.frames, options, report) : status;
    status = status == MERE_OK ? mere_hearing_join(&hearing, &tuned) : status;
    if (status == MERE_OK) {
        mere_model_swap(model, tuned);
    }
    mere_model_free(tuned);
    mere_hearing_release(&hearing);
    return status;
}

mere_status mere_task_finetune(mere_model *model, const mere_data *data,
                               const mere_finetune_options *options, mere_finetune_report *report) {
    if (mere_can_hear(model)) {
        return finetune_sound(model, data, options, report);
    }
    mere_split split;
    mere_status status = mere_split_for(&split, model, data);
    status = status == MERE_OK ? finetune(model, NULL, &split.training, &split, options, report)
                               : status;
    mere_split_release(&split);
    return status;
}
