#include "shrink/elimination.h"

#include "base/random.h"

#include <string.h>

enum { MOST_FOLD_ROWS = 300, ENOUGH_HELD_ROWS = 900, FEWEST_PICKED = 128 };

// A fold is held out by this factor on its weights. Leaving out one of its rows then changes
// nothing, so their estimates are those of the fit to the other folds.
static const double no_weight = 1e-12;

static size_t end_of(const mere_elimination *e, size_t fold) {
    return mere_min((fold + 1) * e->fold_rows, e->held_rows);
}

static mere_design holding_out(const mere_elimination *e, size_t first, size_t end) {
    mere_design design = e->table.design;
    for (size_t r = 0; r < design.features.rows; r++) {
        e->weights[r] = design.weights[r] * (r >= first && r < end ? no_weight : 1);
    }
    design.weights = e->weights;
    return design;
}

// Shuffles all units but the best, which have so many features.
static void shuffle_beyond(const mere_elimination *e, double features,
                           const mere_ranking *ranking) {
    size_t first = 0;
    for (double taken = 0; first < ranking->count && taken < features; first++) {
        taken += e->units.extents[ranking->order[first]].features;
    }
    mere_random random = mere_random_from(e->seed);
    for (size_t k = first; k < ranking->count; k++) {
        const size_t place = k + mere_random_below(&random, ranking->count - k);
        const size_t unit = ranking->order[place];
        ranking->order[place] = ranking->order[k];
        ranking->order[k] = unit;
    }
}

// Examples can tell about one good feature for each of them. Picking more only fits their
// noise, and loses the variety that a random sample keeps.
static mere_status rank(const mere_elimination *e, const mere_design *design,
                        mere_ranking *ranking) {
    MERE_TRY(mere_rank(design, &e->units, 0, ranking));
    shuffle_beyond(e, (double)mere_max(design->features.rows, FEWEST_PICKED), ranking);
    return MERE_OK;
}

mere_status mere_elimination_init(mere_elimination *e, const mere_model *model,
                                  const mere_examples *examples, size_t seed,
                                  const mere_progress *progress) {
    *e = (mere_elimination){model, examples, .progress = progress, .seed = seed};
    MERE_TRY(mere_units_init(&e->units, model));
    MERE_TRY(mere_feature_table_init(&e->table, model, examples, MERE_MOST_TABLE_ROWS, progress));
    const size_t rows = e->table.design.features.rows;
    e->fold_rows = mere_min(mere_divide_up(rows, MERE_ELIMINATION_FOLDS), MOST_FOLD_ROWS);
    e->held_rows = mere_min(mere_round_up(ENOUGH_HELD_ROWS, e->fold_rows), rows);
    e->folds = mere_divide_up(e->held_rows, e->fold_rows);
    e->weights = mere_alloc(rows, sizeof *e->weights);
    e->estimates = mere_alloc(e->held_rows, model->outputs * sizeof *e->estimates);
    e->kept = mere_alloc(model->features, sizeof *e->kept);
    e->shuffled = (mere_ranking){mere_alloc(e->units.count, sizeof(size_t)), e->units.count};
    MERE_TRY(e->weights && e->estimates && e->kept && e->shuffled.order ? MERE_OK : MERE_ENOMEM);
    for (size_t unit = 0; unit < e->units.count; unit++) {
        e->shuffled.order[unit] = unit;
    }
    shuffle_beyond(e, 0, &e->shuffled);
    for (size_t fold = 0; fold < e->folds; fold++) {
        MERE_TRY(mere_report(progress, "ranking the features", (double)fold / (double)e->folds));
        const mere_design design = holding_out(e, fold * e->fold_rows, end_of(e, fold));
        MERE_TRY(rank(e, &design, &e->without[fold]));
    }
    return rank(e, &e->table.design, &e->whole);
}

void mere_elimination_release(mere_elimination *e) {
    mere_feature_table_release(&e->table);
    mere_units_release(&e->units);
    for (size_t fold = 0; fold < MERE_ELIMINATION_FOLDS; fold++) {
        free(e->without[fold].order);
    }
    free(e->whole.order);
    free(e->shuffled.order);
    free(e->weights);
    free(e->estimates);
    free(e->kept);
}

// Notes the estimates for some rows, by a fit that holds them out or else leaves each out in turn.
static mere_status estimate(mere_elimination *e, size_t first, size_t end, bool held_out) {
    mere_feature_table_keep(&e->table, e->kept);
    const mere_design design = holding_out(e, first, held_out ? end : first);
    mere_leave_one_out fit;
    const mere_status status = mere_leave_one_out_init(&fit, &design);
    if (status == MERE_OK) {
        first > 0 ? mere_leave_one_out_at(&fit, e->penalty)
                  : mere_leave_one_out_search(&fit, e->penalty, 1);
        e->penalty = fit.best.penalty;
        memcpy(e->estimates + first * design.outputs, fit.best.estimates + first * design.outputs,
               (end - first) * design.outputs * sizeof *e->estimates);
    }
    mere_leave_one_out_release(&fit);
    return status;
}

mere_status mere_elimination_score(mere_elimination *e, mere_cut_size size, mere_score *score,
                                   mere_extent *extent) {
    const mere_ranking *final = size.at_random ? &e->shuffled : &e->whole;
    *extent = mere_take_best(final, &e->units, size.limit, e->kept);
    // where nothing is picked and a fold is a small part, leave-one-out is as fair, and far faster
    const bool picks = !size.at_random && extent->features < (double)e->units.features;
    const bool by_folds = picks || e->held_rows == e->table.design.features.rows;
    MERE_TRY(by_folds ? MERE_OK : estimate(e, 0, e->held_rows, false));
    for (size_t fold = 0; by_folds && fold < e->folds; fold++) {
        MERE_TRY(mere_report(e->progress, "trying a size", (double)fold / (double)e->folds));
        mere_take_best(picks ? &e->without[fold] : final, &e->units, size.limit, e->kept);
        MERE_TRY(estimate(e, fold * e->fold_rows, end_of(e, fold), true));
    }
    return mere_score_estimates(&e->table.design, e->held_rows, e->estimates, score);
}

mere_status mere_elimination_cut(mere_elimination *e, mere_cut_size size, mere_model **small,
                                 mere_findings *found) {
    mere_extent extent;
    MERE_TRY(mere_elimination_score(e, size, &found->score, &extent));
    mere_take_best(size.at_random ? &e->shuffled : &e->whole, &e->units, size.limit, e->kept);
    MERE_TRY(mere_model_copy(e->model, small));
    MERE_TRY(mere_spec_unset((*small)->readout->spec, "penalty"));
    MERE_TRY(mere_keep_features(*small, e->kept));
    mere_feature_table table;
    mere_status status =
        mere_feature_table_init(&table, *small, e->examples, MERE_MOST_TABLE_ROWS, e->progress);
    const mere_readout_job job = {e->examples, &table,       e->penalty,
                                  e->progress, e->estimates, e->held_rows};
    status = status == MERE_OK ? mere_fit_on_table(&job, *small, found) : status;
    mere_feature_table_release(&table);
    return status;
}
