#include "readout/folds.h"

// With this many series, whole ones are held out instead of the end of each.
enum { MANY_SERIES = 20 };

// The share of the rows that comes before a fold.
static double share_before(size_t fold, size_t folds) {
    const double each = folds == 1 ? 0.25 : 0.15;
    return 1 - each * (double)(folds - fold);
}

static bool has_target(const mere_folds *folds, size_t series, size_t row) {
    const double *targets = mere_training_targets(folds->training, folds->outputs, series, row);
    if (folds->output != MERE_ANY_OUTPUT) {
        return !isnan(targets[folds->output]);
    }
    size_t m = 0;
    while (m < folds->outputs && isnan(targets[m])) {
        m++;
    }
    return m < folds->outputs;
}

static void divide_in_time(const mere_folds *folds, size_t series, size_t known) {
    size_t row = mere_training_first(folds->training, series);
    size_t passed = 0;
    for (size_t fold = 0; fold < folds->folds; fold++) {
        const size_t before = (size_t)lround(share_before(fold, folds->folds) * (double)known);
        while (passed < before) {
            passed += has_target(folds, series, row++);
        }
        folds->borders[series * folds->folds + fold] = row;
    }
}

// The series may come sorted, or in a cycle.
static void place_whole(const mere_folds *folds, size_t series) {
    const double place = mere_even_place(series);
    for (size_t fold = 0; fold < folds->folds; fold++) {
        folds->borders[series * folds->folds + fold] =
            place >= share_before(fold, folds->folds) ? 0 : SIZE_MAX;
    }
}

mere_status mere_folds_init(mere_folds *folds, const mere_training *training, size_t outputs,
                            size_t output, size_t fold_count) {
    *folds =
        (mere_folds){training,   outputs, output,
                     fold_count, 0,       mere_alloc(training->count * fold_count, sizeof(size_t))};
    if (!folds->borders) {
        return MERE_ENOMEM;
    }
    for (size_t s = 0; s < training->count; s++) {
        size_t known = 0;
        for (size_t row = mere_training_first(training, s); row < training->series[s].rows; row++) {
            known += has_target(folds, s, row);
        }
        folds->rows += known;
        if (known == 1 || training->count >= MANY_SERIES) {
            place_whole(folds, s);
        } else {
            divide_in_time(folds, s, known);
        }
    }
    return MERE_OK;
}

static size_t part_of(const void *context, size_t series, size_t row) {
    const mere_folds *folds = context;
    size_t part = 0;
    while (part < folds->folds && row >= folds->borders[series * folds->folds + part]) {
        part++;
    }
    return has_target(folds, series, row) ? part : MERE_NO_PART;
}

mere_sorter mere_folds_sorter(const mere_folds *folds) {
    return (mere_sorter){part_of, folds, folds->folds + 1};
}
