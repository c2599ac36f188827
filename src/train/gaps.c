#include "train/gaps.h"

#include "train/gather.h"

#include <string.h>

enum {
    FEWEST_GROUPS = 3,           // that repay the two passes
    MOST_KEPT_VALUES = 1 << 25,  // of missing rows, in one pass
};

typedef struct {
    const mere_model *model;
    const mere_training *training;
    size_t rows;      // that have any target
    size_t *missing;  // from those, for each output
    mere_output_group **groups;
    size_t count;
    size_t first, end;  // the groups of this pass
    mere_moments all, own;
} gaps;

static const double *targets_at(const gaps *g, size_t series, size_t row) {
    return mere_training_targets(g->training, g->model->outputs, series, row);
}

static size_t if_any_known(const void *context, size_t series, size_t row) {
    const gaps *g = context;
    const double *targets = targets_at(g, series, row);
    for (size_t m = 0; m < g->model->outputs; m++) {
        if (!isnan(targets[m])) {
            return 0;
        }
    }
    return MERE_NO_PART;
}

static bool lacks(const gaps *g, size_t group, size_t series, size_t row) {
    return isnan(targets_at(g, series, row)[g->groups[group]->regression.outputs[0]]);
}

static size_t if_any_lacks(const void *context, size_t series, size_t row) {
    const gaps *g = context;
    for (size_t group = g->first; group < g->end; group++) {
        if (lacks(g, group, series, row)) {
            return if_any_known(g, series, row);
        }
    }
    return MERE_NO_PART;
}

static void count_missing(gaps *g) {
    for (size_t s = 0; s < g->training->count; s++) {
        for (size_t row = mere_training_first(g->training, s); row < g->training->series[s].rows;
             row++) {
            const bool counts = if_any_known(g, s, row) == 0;
            const double *targets = targets_at(g, s, row);
            for (size_t m = 0; counts && m < g->model->outputs; m++) {
                g->missing[m] += isnan(targets[m]) != 0;
            }
            g->rows += counts;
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
        if (!group->solved && missing <= mere_min(g->rows / 3, most_kept_rows(g)) &&
            g->rows - missing >= g->model->features) {
            g->groups[g->count++] = group;
        }
    }
}

// A feature that varies mostly in the missing rows has lost its digits in the subtraction.
static bool is_exact(const gaps *g, bool centred) {
    bool exact = true;
    for (size_t i = 0; i < g->model->features; i++) {
        exact &= mere_spread(&g->own, i, centred) >= 0.1 * mere_spread(&g->all, i, centred);
    }
    return exact;
}

static void take_out_missing(gaps *g, size_t group, const mere_kept_rows *kept, double *batch) {
    const size_t width = g->all.width;
    memcpy(g->own.shift, g->all.shift,
           mere_moments_size(g->all.features, g->all.outputs) * sizeof(double));
    for (size_t r = 0, count = 0; r < kept->count; r++) {
        if (lacks(g, group, kept->places[r].series, kept->places[r].row)) {
            memcpy(batch + count++ * width, kept->rows + r * width, width * sizeof *batch);
        }
        if (count == MERE_GRAM_BATCH || (count > 0 && r + 1 == kept->count)) {
            mere_moments_remove_rows(&g->own, count, batch);
            count = 0;
        }
    }
}

static mere_status solve_pass(gaps *g, size_t room, double penalty, const mere_solution *solution) {
    mere_kept_rows kept = {
        .rows = mere_alloc_aligned((room + MERE_GRAM_BATCH) * g->all.width, sizeof(double)),
        .places = mere_alloc(room, sizeof(mere_place)),
        .shift = g->all.shift,
        .shift_is_given = true};
    mere_status status =
        kept.rows && kept.places
            ? mere_gather_rows(g->model, g->training, (mere_sorter){if_any_lacks, g, 1}, &kept)
            : MERE_ENOMEM;
    for (size_t k = g->first; status == MERE_OK && k < g->end; k++) {
        const mere_regression *regression = &g->groups[k]->regression;
        take_out_missing(g, k, &kept, kept.rows + room * g->all.width);
        g->groups[k]->solved = is_exact(g, regression->intercept);
        status = mere_report(g->training->options.progress, "fitting around gaps",
                             (double)k / (double)g->count);
        if (status == MERE_OK && g->groups[k]->solved) {
            status = mere_solution_solve(solution, g->model, regression, &g->own, penalty);
        }
    }
    free(kept.rows);
    free(kept.places);
    return status;
}

static mere_status solve_all(gaps *g, double penalty, const mere_solution *solution) {
    const double size = (double)mere_moments_size(g->model->features, g->model->outputs);
    MERE_TRY(mere_require_memory(3 * size * sizeof(double), "the sums of a ridge fit"));
    MERE_TRY(mere_gather_sums(g->model, g->training, (mere_sorter){if_any_known, g, 1}, &g->all));
    MERE_TRY(mere_moments_init(&g->own, g->model->features, g->model->outputs));
    for (; g->first < g->count; g->first = g->end) {
        size_t room = 0;
        for (; g->end < g->count; g->end++) {
            const size_t more = mere_min(room + missing_from(g, g->groups[g->end]), g->rows);
            if (more > most_kept_rows(g)) {
                break;
            }
            room = more;
        }
        MERE_TRY(solve_pass(g, room, penalty, solution));
    }
    return MERE_OK;
}

mere_status mere_solve_around_gaps(const mere_model *model, const mere_training *training,
                                   double penalty, mere_output_group *groups, size_t count,
                                   const mere_solution *solution) {
    if (count < FEWEST_GROUPS) {
        return MERE_OK;
    }
    gaps g = {model, training, .missing = mere_alloc(model->outputs, sizeof(size_t)),
              .groups = mere_alloc(count, sizeof(mere_output_group *))};
    mere_status status = g.missing && g.groups ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        count_missing(&g);
        list_suitable(&g, groups, count);
        status = g.count >= FEWEST_GROUPS ? solve_all(&g, penalty, solution) : MERE_OK;
    }
    mere_moments_release(&g.all);
    mere_moments_release(&g.own);
    free(g.missing);
    free(g.groups);
    return status;
}
