// The public calls: the search for a size, and the report.
#include "evaluate/score.h"
#include "evaluate/significance.h"
#include "forecast/walk.h"
#include "shrink/attempt.h"
#include "shrink/ensemble.h"
#include "shrink/features.h"
#include "task/sound.h"

#include <stdio.h>
#include <string.h>

enum {
    USUAL_FACTOR = 8,
    LARGEST_FIRST_SIZE = 64,
    SEARCH_PRECISION = 8,  // it ends within one part in so many of the smallest size
};

static void release(mere_result *result) {
    mere_model_free(result->best.model);
    mere_model_free(result->fresh.model);
    *result = (mere_result){0};
}

static void add_point(const mere_result *result, mere_shrink_report *report) {
    size_t at = report->point_count++;
    for (; at > 0 && report->points[at - 1].neurons > result->neurons; at--) {
        report->points[at] = report->points[at - 1];
    }
    report->points[at].neurons = result->neurons;
    report->points[at].shrunk = result->best.error;
    report->points[at].fresh = result->fresh.error;
    report->attempts += result->attempts;
}

// Halves or doubles the size until the outcome changes, and then bisects. Returns 0 at the end.
static size_t next_size(const mere_problem *problem, size_t failed, size_t passed) {
    const size_t least = mere_problem_least(problem);
    if (passed <= least || passed - failed <= mere_max(passed / SEARCH_PRECISION, 1)) {
        return 0;
    }
    if (failed == 0) {
        const size_t first = mere_min(problem->neurons / USUAL_FACTOR, LARGEST_FIRST_SIZE);
        return mere_max(passed < problem->neurons ? passed / 2 : first, least);
    }
    return mere_min(2 * failed, (failed + passed) / 2);
}

static mere_status search(const mere_problem *problem, mere_result *smallest,
                          mere_shrink_report *report) {
    size_t failed = 0;
    size_t passed = problem->neurons;
    for (size_t size = next_size(problem, failed, passed);
         size > 0 && report->point_count < MERE_MOST_SHRINK_POINTS;
         size = next_size(problem, failed, passed)) {
        mere_result result;
        const mere_status status = mere_reach(problem, size, &result);
        add_point(&result, report);
        if (status == MERE_OK && mere_is_enough(problem, &result.best)) {
            release(smallest);
            *smallest = result;
            passed = size;
        } else {
            release(&result);
            failed = size;
        }
        MERE_TRY(status);
    }
    return MERE_OK;
}

// Sizes around the one that was asked for, only to be plotted.
static mere_status survey(const mere_problem *problem, mere_shrink_report *report) {
    const size_t wanted = problem->options.neurons;
    const size_t sizes[] = {wanted / 4, wanted / 2, 2 * wanted};
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < MERE_LENGTH(sizes); i++) {
        if (sizes[i] >= problem->reservoir_count && sizes[i] < problem->neurons) {
            mere_result result;
            status = mere_reach(problem, sizes[i], &result);
            add_point(&result, report);
            release(&result);
        }
    }
    return status;
}

static mere_status find(const mere_problem *problem, mere_result *result,
                        mere_shrink_report *report) {
    if (problem->options.neurons == 0 || problem->neurons == 0) {
        return search(problem, result, report);
    }
    MERE_TRY(mere_reach(problem, problem->options.neurons, result));
    add_point(result, report);
    if (!result->best.model) {
        return mere_fail(MERE_ENUMERIC, "every model of %zu neurons diverged on this data",
                         result->neurons);
    }
    return problem->options.survey ? survey(problem, report) : MERE_OK;
}

// ---- The report

static mere_status describe(const mere_model *model, double validation, const mere_rows *test,
                            const mere_progress *progress, mere_shrink_entry *entry) {
    *entry = (mere_shrink_entry){.validation = NAN, .test = MERE_NO_SCORE, .firing_rate = NAN};
    if (!model) {
        return MERE_OK;
    }
    const mere_model_info info = mere_model_about(model);
    *entry = (mere_shrink_entry){info.neurons, info.multiply_adds, info.bytes,
                                 validation,   entry->test,        NAN};
    MERE_TRY(test ? mere_rows_score_any(model, test, progress, &entry->test) : MERE_OK);
    return test && !isinf(entry->test.rmse)
               ? mere_overall_firing_rate(model, &test->series[0], &entry->firing_rate)
               : MERE_OK;
}

static void say(mere_shrink_report *report, const char *text) {
    const size_t used = strlen(report->summary);
    snprintf(report->summary + used, sizeof report->summary - used, "%s%s", used ? " " : "", text);
}

static void say_how_it_compares(const char *start, const char *rows, double after, double before,
                                mere_shrink_report *report) {
    char sentence[sizeof report->summary];
    if (after > 2 * before) {
        snprintf(sentence, sizeof sentence, "%s its %s error is %.3g times the original's.", start,
                 rows, after / before);
    } else {
        const double change = after == before ? 0 : 100 * (after / before - 1);
        snprintf(sentence, sizeof sentence, "%s its %s error is %.1f%% %s than the original's.",
                 start, rows, fabs(change), change > 0 ? "higher" : "lower");
    }
    say(report, sentence);
}

static void summarise(const mere_problem *problem, mere_shrink_report *report) {
    if (report->outcome == MERE_SHRINK_NO_NEURONS || report->outcome == MERE_SHRINK_NO_SIZE) {
        say(report, report->outcome == MERE_SHRINK_NO_NEURONS
                        ? "The model has no neurons to remove, so it is unchanged."
                        : "No smaller model came within the tolerance, so the model is unchanged.");
        return;
    }
    char start[96];
    snprintf(start, sizeof start, "Shrunk from %zu neurons to %zu%s", problem->neurons,
             report->shrunk.neurons, report->outcome == MERE_SHRUNK ? ":" : ", but it is worse:");
    say_how_it_compares(start, "validation", report->shrunk.validation, problem->reference.error,
                        report);
    const double before = report->original.test.nrmse;
    const double allowed = (1 + problem->options.tolerance) * before;
    const double after = report->scored == MERE_SCORED_HELD_OUT ? report->shrunk.test.nrmse : 0;
    // A search ends at the edge of the tolerance, so other rows fall beyond it half of the time.
    const bool worse_on_test = mere_loss_is_real(after, allowed, report->shrunk.test.rows) &&
                               !(report->shrunk.test.accuracy >= report->original.test.accuracy);
    const bool remembers = problem->reference.forgets && !report->forgets;
    report->worse =
        report->outcome == MERE_SHRUNK_WORSE || worse_on_test || remembers || report->loses_loop;
    if (after > allowed) {
        say_how_it_compares(worse_on_test ? "It is worse on the test rows:" : "Apart from that,",
                            "test", after, before, report);
    }
    if (report->loses_loop) {
        say(report, "Its closed loop leaves the data's range or rests on its limits, which the "
                    "original's does not.");
    }
    if (remembers) {
        say(report, "It does not forget its start state.");
    }
    if (problem->base->readout->ops != problem->reference.original->readout->ops) {
        say(report, "Its readout is now a ridge.");
    }
}

// A good classifier's NRMSE is so near 0 that it can double without changing an answer. So it is
// enough to keep the accuracy and, within the tolerance, the explained variance.
static bool classifies_as_well(const mere_shrink_report *report, double tolerance) {
    const mere_shrink_entry *before = &report->original;
    const mere_shrink_entry *after = &report->shrunk;
    return after->test.accuracy >= before->test.accuracy &&
           1 - pow(after->validation, 2) >= (1 - tolerance) * (1 - pow(before->validation, 2));
}

static mere_shrink_outcome outcome_of(const mere_problem *problem, const mere_candidate *best,
                                      const mere_shrink_report *report) {
    if (!best->model) {
        return problem->neurons == 0 ? MERE_SHRINK_NO_NEURONS : MERE_SHRINK_NO_SIZE;
    }
    const double tolerance = problem->options.tolerance;
    return best->error <= (1 + tolerance) * problem->reference.error ||
                   classifies_as_well(report, tolerance)
               ? MERE_SHRUNK
               : MERE_SHRUNK_WORSE;
}

static mere_status fill_report(const mere_problem *problem, const mere_split *split,
                               mere_result *result, mere_shrink_report *report) {
    const mere_progress *progress = problem->options.progress;
    const mere_rows *test = split ? &split->test : NULL;
    const mere_candidate *best = &result->best;
    mere_candidate *fresh = &result->fresh;
    MERE_TRY(fresh->model ? mere_finish(&problem->reference, false, fresh) : MERE_OK);
    MERE_TRY(describe(problem->reference.original, problem->reference.error, test, progress,
                      &report->original));
    MERE_TRY(describe(best->model, best->error, test, progress, &report->shrunk));
    MERE_TRY(describe(fresh->model, fresh->error, test, progress, &report->fresh));
    report->shrunk = best->model ? report->shrunk : report->original;
    report->outcome = outcome_of(problem, best, report);
    report->training_rows = problem->reference.holdout.training.count;
    report->validation_rows = problem->reference.holdout.validation.count;
    report->forgets = best->model ? best->forgets : problem->reference.forgets;
    report->loses_loop = best->loses_loop;
    if (split) {
        report->scored = split->scored;
        report->first_row = test->first[0] + split->horizon;
    }
    summarise(problem, report);
    return MERE_OK;
}

// ---- The calls

// The columns and the split still hold, but not what was noted of the large model.
static mere_status amend_task(const mere_problem *problem, const mere_result *result) {
    mere_spec *task = ((const mere_network_options *)result->best.model->spec->options)->task;
    if (!task) {
        return MERE_OK;
    }
    char line[64];
    snprintf(line, sizeof line, "%zu neuron%s, shrunk from %zu", result->neurons,
             result->neurons > 1 ? "s" : "", problem->neurons);
    MERE_TRY(mere_spec_set_text(task, "chosen", line));
    MERE_TRY(mere_spec_unset(task, "validation"));
    return mere_spec_set_real(task, "fitted_nrmse", result->best.error);
}

static mere_status shrink(const mere_model *model, const mere_series *series, size_t count,
                          const mere_shrink_options *options, const mere_split *split,
                          mere_model **small, mere_shrink_report *report) {
    MERE_TRY(mere_check_whole(model, "shrunk"));
    const mere_shrink_options defaults = {MERE_SHRINK_DEFAULTS};
    mere_shrink_report made = {0};
    mere_result result = {0};
    mere_problem problem;
    mere_status status =
        mere_problem_init(&problem, model, series, count, options ? options : &defaults);
    status = status == MERE_OK ? mere_problem_measure(&problem) : status;
    status = status == MERE_OK ? find(&problem, &result, &made) : status;
    status = status == MERE_OK ? fill_report(&problem, split, &result, &made) : status;
    if (status == MERE_OK && !problem.options.force &&
        (made.worse || made.outcome == MERE_SHRINK_NO_SIZE)) {
        status = mere_fail_worse(made.summary);
    }
    status = status == MERE_OK && result.best.model ? amend_task(&problem, &result) : status;
    if (status == MERE_OK) {
        status = mere_model_copy(result.best.model ? result.best.model : model, small);
    }
    if ((status == MERE_OK || status == MERE_EWORSE) && report) {
        *report = made;
    }
    release(&result);
    mere_problem_release(&problem);
    return status;
}

mere_status mere_shrink(const mere_model *model, const mere_series *series, size_t count,
                        const mere_shrink_options *options, mere_model **small,
                        mere_shrink_report *report) {
    *small = NULL;
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    return shrink(model, series, count, options, NULL, small, report);
}

// The bank stays as it is, and the report counts only what follows it.
static mere_status shrink_sound(const mere_model *model, const mere_data *data,
                                const mere_shrink_options *options, mere_model **small,
                                mere_shrink_report *report) {
    mere_hearing hearing;
    mere_status status =
        mere_hear_fitted(&hearing, data, model, options ? options->progress : NULL);
    if (status == MERE_OK) {
        status = mere_task_shrink(hearing.model, &hearing.frames, options, small, report);
    }
    status = status == MERE_OK ? mere_hearing_join(&hearing, small) : status;
    mere_hearing_release(&hearing);
    return status;
}

mere_status mere_task_shrink(const mere_model *model, const mere_data *data,
                             const mere_shrink_options *options, mere_model **small,
                             mere_shrink_report *report) {
    *small = NULL;
    if (mere_can_hear(model)) {
        return shrink_sound(model, data, options, small, report);
    }
    if (mere_shrinks_by_features(model)) {
        return mere_shrink_features(model, data, options, small, report);
    }
    if (model && mere_model_task(model) && mere_model_predictors(model)) {
        return mere_shrink_ensemble(model, data, options, small, report);
    }
    mere_split split;
    mere_status status = mere_split_for(&split, model, data);
    if (status == MERE_OK) {
        status = shrink(model, split.training.series, split.training.count, options, &split, small,
                        report);
    }
    mere_split_release(&split);
    return status;
}
