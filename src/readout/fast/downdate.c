#include "readout/fast/downdate.h"

#include "readout/fast/imputation.h"

#include <string.h>

enum {
    FEWEST_GROUPS = 3,           // that repay the two passes
    FEWEST_CHOOSERS = 9,         // and the guessing, if they choose their penalties
    MOST_KEPT_VALUES = 1 << 25,  // of missing rows, in one pass
};

typedef struct {
    const mere_model *model;
    const mere_training *training;
    const mere_choices *choices;
    mere_folds folds;  // of the rows that have any target
    size_t *missing;   // from those, for each output
    mere_output_group **groups;
    size_t count;
    mere_gram_sums parts[MERE_MOST_FOLDS + 1], all, own;

    // this pass: its groups, their outputs, and the rows that any of them lacks
    size_t first, end;
    size_t *outputs;
    mere_kept_rows kept;
} gaps;

static const double *targets_at(const gaps *g, size_t series, size_t row) {
    return mere_training_targets(g->training, g->model->outputs, series, row);
}

static size_t part_of(const gaps *g, size_t series, size_t row) {
    return mere_part_of(&g->folds, series, row);
}

static bool lacks(const gaps *g, size_t group, size_t series, size_t row) {
    return isnan(targets_at(g, series, row)[g->groups[group]->regression.outputs[0]]);
}

static size_t if_any_lacks(const void *context, size_t series, size_t row) {
    const gaps *g = context;
    for (size_t group = g->first; group < g->end; group++) {
        if (lacks(g, group, series, row)) {
            return part_of(g, series, row) == MERE_NO_PART ? MERE_NO_PART : 0;
        }
    }
    return MERE_NO_PART;
}

static void count_missing(gaps *g) {
    for (size_t s = 0; s < g->training->count; s++) {
        for (size_t row = mere_training_first(g->training, s); row < g->training->series[s].rows;
             row++) {
            const bool counts = part_of(g, s, row) != MERE_NO_PART;
            const double *targets = targets_at(g, s, row);
            for (size_t m = 0; counts && m < g->model->outputs; m++) {
                g->missing[m] += isnan(targets[m]) != 0;
            }
        }
    }
}

static size_t missing_from(const gaps *g, const mere_output_group *group) {
    return g->missing[group->regression.outputs[0]];
}

static size_t most_kept_rows(const gaps *g) {
    return MOST_KEPT_VALUES / (g->model->features + 1 + g->model->outputs);
}

static void list_suitable(gaps *g, mere_output_group *groups, size_t count) {
    for (mere_output_group *group = groups; group < groups + count; group++) {
        const size_t missing = missing_from(g, group);
        if (missing <= mere_min(g->folds.rows / 3, most_kept_rows(g)) &&
            g->folds.rows - missing >= g->model->features) {
            g->groups[g->count++] = group;
        }
    }
}

// A feature that varies mostly in the missing rows has lost its digits in the subtraction. A target
// that lies far from its shift has had poor guesses.
static bool is_exact(const gaps *g, const mere_regression *regression) {
    const size_t n = g->model->features;
    const bool centred = regression->intercept;
    bool exact = true;
    for (size_t i = 0; i < n; i++) {
        exact &= mere_spread(&g->own, i, centred) >= 0.1 * mere_spread(&g->all, i, centred);
    }
    for (size_t m = 0; g->choices && m < regression->count; m++) {
        const size_t entry = n + 1 + regression->outputs[m];
        exact &= mere_spread(&g->own, entry, centred) >= 1e-4 * mere_spread(&g->own, entry, false);
    }
    return exact;
}

static void take_out_missing(gaps *g, size_t group, double *batch) {
    const mere_kept_rows *kept = &g->kept;
    const size_t width = g->all.width;
    mere_gram_sums_copy(&g->own, &g->all);
    for (size_t r = 0, count = 0; r < kept->count; r++) {
        if (lacks(g, group, kept->places[r].series, kept->places[r].row)) {
            memcpy(batch + count++ * width, kept->rows + r * width, width * sizeof *batch);
        }
        if (count == MERE_GRAM_BATCH || (count > 0 && r + 1 == kept->count)) {
            mere_gram_sums_remove_rows(&g->own, count, batch);
            count = 0;
        }
    }
}

// Leaves the sums of all rows in `all`.
static mere_status choose_penalties(gaps *g) {
    MERE_TRY(mere_report(g->training->options.progress, "choosing the penalty", 0));
    mere_regression together = g->groups[g->first]->regression;
    together.outputs = g->outputs;
    together.count = 0;
    for (size_t k = g->first; k < g->end; k++) {
        const mere_regression *one = &g->groups[k]->regression;
        memcpy(g->outputs + together.count, one->outputs, one->count * sizeof *g->outputs);
        together.count += one->count;
    }
    mere_imputation guesses = {&g->folds, &together, &g->kept, g->model->features,
                               .width = g->all.width};
    MERE_TRY(mere_imputation_init(&guesses));
    mere_gram_sums_copy(&g->all, g->parts);
    mere_gram_sums parts[MERE_LENGTH(g->parts)];
    memcpy(parts, g->parts, sizeof parts);
    parts[0] = g->all;
    const mere_imputer imputer = mere_imputation_imputer(&guesses);
    const mere_status status =
        mere_penalty_by_folds(&together, parts, g->folds.plan.folds, &imputer, *g->choices);
    free(guesses.gaps);
    return status;
}

static mere_status solve_pass(gaps *g, size_t room, const mere_solution *solution) {
    g->kept = (mere_kept_rows){
        .rows = mere_alloc_aligned((room + MERE_GRAM_BATCH) * g->all.width, sizeof(double)),
        .places = mere_alloc(room, sizeof(mere_place)),
        .shift = g->all.shift,
        .shift_is_given = true};
    mere_status status =
        g->kept.rows && g->kept.places
            ? mere_gather_rows(g->model, g->training, (mere_sorter){if_any_lacks, g, 1}, &g->kept)
            : MERE_ENOMEM;
    status = status == MERE_OK && g->choices ? choose_penalties(g) : status;
    for (size_t k = g->first; status == MERE_OK && k < g->end; k++) {
        const mere_regression *regression = &g->groups[k]->regression;
        take_out_missing(g, k, g->kept.rows + room * g->all.width);
        g->groups[k]->solved = is_exact(g, regression);
        status = mere_report(g->training->options.progress, "fitting around gaps",
                             (double)k / (double)g->count);
        if (status == MERE_OK && g->groups[k]->solved) {
            status = mere_solution_solve(solution, g->model, regression, &g->own);
        }
    }
    free(g->kept.rows);
    free(g->kept.places);
    return status;
}

static mere_status solve_all(gaps *g, const mere_solution *solution) {
    MERE_TRY(
        mere_gram_sums_require(g->folds.plan.folds + 4, g->model->features, g->model->outputs));
    MERE_TRY(mere_gather_sums(g->model, g->training, mere_folds_sorter(&g->folds), g->parts));
    MERE_TRY(mere_gram_sums_init(&g->all, g->model->features, g->model->outputs));
    MERE_TRY(mere_gram_sums_init(&g->own, g->model->features, g->model->outputs));
    mere_gram_sums_copy(&g->all, g->parts);
    for (; g->first < g->count; g->first = g->end) {
        size_t room = 0;
        for (; g->end < g->count; g->end++) {
            const size_t more = mere_min(room + missing_from(g, g->groups[g->end]), g->folds.rows);
            if (more > most_kept_rows(g)) {
                break;
            }
            room = more;
        }
        MERE_TRY(solve_pass(g, room, solution));
    }
    return MERE_OK;
}

mere_status mere_solve_around_gaps(const mere_model *model, const mere_training *training,
                                   const mere_choices *choices, mere_output_group *groups,
                                   size_t count, const mere_solution *solution) {
    const size_t fewest = choices ? FEWEST_CHOOSERS : FEWEST_GROUPS;
    if (count < fewest) {
        return MERE_OK;
    }
    gaps g = {model,
              training,
              choices,
              .missing = mere_alloc(model->outputs, sizeof(size_t)),
              .groups = mere_alloc(count, sizeof(mere_output_group *)),
              .outputs = mere_alloc(model->outputs, sizeof(size_t))};
    mere_status status = g.missing && g.groups && g.outputs
                             ? mere_ridge_folds(&g.folds, training, model->outputs, NULL,
                                                choices ? MERE_MOST_FOLDS : 0)
                             : MERE_ENOMEM;
    if (status == MERE_OK) {
        count_missing(&g);
        list_suitable(&g, groups, count);
        status = g.count >= fewest ? solve_all(&g, solution) : MERE_OK;
    }
    for (size_t part = 0; part < MERE_LENGTH(g.parts); part++) {
        mere_gram_sums_release(&g.parts[part]);
    }
    mere_gram_sums_release(&g.all);
    mere_gram_sums_release(&g.own);
    free(g.folds.borders);
    free(g.outputs);
    free(g.missing);
    free(g.groups);
    return status;
}
