#include "readout/rollout.h"

#include "evaluate/closed_loop.h"
#include "readout/gather.h"
#include "readout/solutions.h"

enum {
    STARTS = 16,
    MOST_STEPS = 1000,
    MOST_LATE_ROWS = 2500,  // of each series that has starts
    LEAD = 1000,            // rows before those, in which a reservoir forgets that it was at rest
    FEWEST_ROWS = 400,
    DECADES = 3,  // between penalties
    PENALTIES = 11,
    PATIENCE = 3,
};

static const double late_share = 0.25;

bool mere_can_roll_out(const mere_model *model, const mere_training *training) {
    if (model->inputs != model->outputs || model->feedback || model->in_order ||
        training->validation || training->start || training->sources ||
        !mere_training_loops(model, training)) {
        return false;
    }
    size_t rows = 0;
    for (size_t s = 0; s < training->count; s++) {
        const mere_series *series = &training->series[s];
        const size_t first = mere_training_first(training, s);
        rows += series->rows - first;
        for (size_t k = first * model->outputs; k < series->rows * model->outputs; k++) {
            if (isnan(series->targets[k])) {
                return false;
            }
        }
    }
    return rows >= mere_max(FEWEST_ROWS, 2 * model->features);
}

static mere_fold_plan plan_of(const mere_model *model, const mere_training *training) {
    return (mere_fold_plan){mere_training_rows(training, model->outputs), 1, late_share,
                            .in_time = true};
}

mere_status mere_rollout_horizon(const mere_model *model, const mere_training *training,
                                 size_t starts, double *horizon) {
    const mere_fold_plan plan = plan_of(model, training);
    mere_series series[STARTS];
    size_t first[STARTS];
    const mere_rows late = {series, first, mere_min(training->count, STARTS)};
    size_t steps = 1;
    for (size_t k = 0; k < late.count; k++) {
        const size_t index = k * training->count / late.count;
        const mere_series *whole = &training->series[index];
        mere_fold_borders(&plan, index, &first[k]);
        const size_t count =
            mere_min(whole->rows - mere_min(first[k], whole->rows), MOST_LATE_ROWS);
        first[k] = mere_min(whole->rows - count, mere_max(LEAD, training->options.warmup));
        const size_t skipped = (whole->rows - count - first[k]) * model->outputs;
        series[k] =
            (mere_series){first[k] + count, whole->inputs + skipped, whole->targets + skipped};
        steps = mere_max(steps, mere_min(count, MOST_STEPS));
    }
    mere_loop_outcome outcome;
    const mere_status status = mere_try_loop(model, &late, starts, steps, NULL, &outcome);
    *horizon = status == MERE_OK ? outcome.horizon : 0;
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

typedef struct {
    mere_model *model;
    const mere_training *training;
    mere_regression regression;
    mere_solution solution;
    mere_gram_sums parts[2];  // the early rows, and the late
    mere_rollout_choice tried[PENALTIES];
    size_t count;
} search;

static mere_status try_penalty(search *s, mere_rollout_choice *choice) {
    for (size_t m = 0; m < s->model->outputs; m++) {
        s->solution.penalties->values[m] = choice->penalty;
    }
    MERE_TRY(mere_solution_solve(&s->solution, s->model, &s->regression, s->parts));
    MERE_TRY(mere_solution_install(&s->solution, s->model));
    return mere_rollout_horizon(s->model, s->training, STARTS, &choice->horizon);
}

// Of equals, the greatest penalty is the safest.
static size_t best_of(const search *s) {
    size_t best = 0;
    for (size_t k = 1; k < s->count; k++) {
        best = s->tried[k].horizon > 1.01 * s->tried[best].horizon ? k : best;
    }
    return best;
}

static mere_status descend(search *s, double greatest) {
    double trace = 0;
    MERE_TRY(mere_checked_trace(s->parts, &s->regression, &trace));
    const double top = floor(log10(trace > 0 ? trace : 1)) - DECADES;
    for (size_t k = 0; k < PENALTIES && s->count <= best_of(s) + PATIENCE; k++) {
        const double penalty = fmax(pow(10, top - (double)(DECADES * k)), 1e-300);
        MERE_TRY(mere_report(s->training->options.progress, "choosing the penalty",
                             (double)k / PENALTIES));
        if (penalty <= greatest || k + 1 == PENALTIES) {
            s->tried[s->count].penalty = penalty;
            MERE_TRY(try_penalty(s, &s->tried[s->count++]));
        }
    }
    return MERE_OK;
}

// More rows give other weights, whose loop must hold up too.
static mere_status confirm(search *s, mere_rollout_choice *choice) {
    mere_gram_sums_merge(&s->parts[0], &s->parts[1]);
    for (size_t fitted = SIZE_MAX; fitted != best_of(s);) {
        fitted = best_of(s);
        mere_rollout_choice again = s->tried[fitted];
        MERE_TRY(try_penalty(s, &again));
        if (MERE_LONGER_HORIZON * again.horizon < s->tried[fitted].horizon) {
            s->tried[fitted] = again;
        }
        *choice = s->tried[fitted];
    }
    return MERE_OK;
}

static mere_status choose(search *s, mere_folds *folds, double greatest,
                          mere_rollout_choice *choice) {
    const mere_model *model = s->model;
    MERE_TRY(mere_gram_sums_require(4, model->features, model->outputs));
    MERE_TRY(mere_solution_init(&s->solution, model));
    MERE_TRY(mere_folds_init(folds, plan_of(model, s->training)));
    MERE_TRY(mere_gather_sums_as(model, s->training, mere_folds_sorter(folds), true, s->parts));
    MERE_TRY(descend(s, greatest));
    return confirm(s, choice);
}

mere_status mere_fit_by_rollouts(mere_model *model, const mere_training *training, double greatest,
                                 mere_rollout_choice *choice) {
    size_t *outputs = mere_alloc(model->outputs, sizeof *outputs);
    if (!outputs) {
        return MERE_ENOMEM;
    }
    for (size_t m = 0; m < model->outputs; m++) {
        outputs[m] = m;
    }
    const mere_ridge_options *ridge = model->readout->options;
    search s = {
        model, training,
        .regression = {outputs, model->outputs, ridge->intercept, model->output_scaling != NULL}};
    mere_folds folds = {0};
    const mere_status status = choose(&s, &folds, greatest, choice);
    mere_gram_sums_release(&s.parts[0]);
    mere_gram_sums_release(&s.parts[1]);
    mere_solution_release(&s.solution);
    free(folds.borders);
    free(outputs);
    return status;
}

mere_status mere_refit_by_rollouts(mere_model *model, const mere_training *training) {
    const mere_matrix *chosen = mere_spec_held(model->readout->spec, "chosen_penalty");
    double greatest = INFINITY;
    for (size_t m = 0; m < model->outputs; m++) {
        greatest = fmin(greatest, chosen->values[m]);
    }
    double horizon = 0;
    mere_model *trial = NULL;
    mere_rollout_choice choice = {0};
    MERE_TRY(mere_rollout_horizon(model, training, STARTS, &horizon));
    MERE_TRY(mere_model_copy(model, &trial));
    const mere_status status = mere_fit_by_rollouts(trial, training, greatest, &choice);
    if (status == MERE_OK && choice.horizon > MERE_LONGER_HORIZON * horizon) {
        mere_model_swap(model, trial);
    }
    mere_model_free(trial);
    return status;
}
