#include "data/folds.h"

enum { MANY_SERIES = 20 };

static bool has_target(const mere_fold_plan *plan, size_t series, size_t row) {
    return plan->output ? !isnan(mere_targets_at(&plan->rows, series, row)[*plan->output])
                        : mere_has_target(&plan->rows, series, row);
}

size_t mere_fold_borders(const mere_fold_plan *plan, size_t series, size_t *borders) {
    const size_t first = mere_first_row(&plan->rows, series);
    const size_t end = plan->rows.series[series].rows;
    size_t known = 0;
    for (size_t row = first; row < end; row++) {
        known += has_target(plan, series, row);
    }
    const bool whole = known == 1 || (!plan->in_time && plan->rows.count >= MANY_SERIES);
    for (size_t fold = 0, row = first, passed = 0; fold < plan->folds; fold++) {
        const double before = 1 - plan->share / (double)plan->folds * (double)(plan->folds - fold);
        const size_t wanted = whole ? 0 : (size_t)lround(before * (double)known);
        while (passed < wanted) {
            passed += has_target(plan, series, row++);
        }
        // the series may come sorted, or in a cycle
        borders[fold] = !whole ? row : mere_even_place(series) >= before ? 0 : end;
    }
    return known;
}

void mere_hold_out(mere_target_rows rows, double share, bool in_time, mere_series *early) {
    const mere_fold_plan plan = {rows, 1, share, .in_time = in_time};
    for (size_t s = 0; s < rows.count; s++) {
        early[s] = rows.series[s];
        mere_fold_borders(&plan, s, &early[s].rows);
    }
}

mere_status mere_folds_init(mere_folds *folds, mere_fold_plan plan) {
    *folds = (mere_folds){plan, 0, mere_alloc(plan.rows.count * plan.folds, sizeof(size_t))};
    for (size_t s = 0; folds->borders && s < plan.rows.count; s++) {
        folds->rows += mere_fold_borders(&plan, s, folds->borders + s * plan.folds);
    }
    return folds->borders ? MERE_OK : MERE_ENOMEM;
}

size_t mere_part_of(const mere_folds *folds, size_t series, size_t row) {
    const size_t count = folds->plan.folds;
    size_t part = 0;
    while (part < count && row >= folds->borders[series * count + part]) {
        part++;
    }
    return has_target(&folds->plan, series, row) ? part : MERE_NO_PART;
}
