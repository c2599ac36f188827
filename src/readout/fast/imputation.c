#include "readout/fast/imputation.h"

#include "base/threads.h"
#include "linalg/recursive.h"

#include <string.h>

struct mere_gap {
    uint32_t row, target;  // among the kept rows, and the regression's targets
};

// Advances each part's place by its gaps, which it also writes if there is room for them.
static void place_gaps(const mere_imputation *g, size_t *places) {
    for (size_t r = 0; r < g->kept->count; r++) {
        const mere_place at = g->kept->places[r];
        size_t *place = &places[mere_part_of(g->folds, at.series, at.row)];
        const double *targets = mere_targets_at(&g->folds->plan.rows, at.series, at.row);
        for (size_t m = 0; m < g->regression->count; m++) {
            const bool missing = isnan(targets[g->regression->outputs[m]]);
            if (missing && g->gaps) {
                g->gaps[*place] = (struct mere_gap){(uint32_t)r, (uint32_t)m};
            }
            *place += missing;
        }
    }
}

mere_status mere_imputation_init(mere_imputation *g) {
    place_gaps(g, g->starts + 1);
    for (size_t part = 1; part < MERE_LENGTH(g->starts); part++) {
        g->starts[part] += g->starts[part - 1];
    }
    g->gaps = mere_alloc(g->starts[MERE_MOST_FOLDS + 1], sizeof *g->gaps);
    if (!g->gaps) {
        return MERE_ENOMEM;
    }
    size_t places[MERE_LENGTH(g->starts)];
    place_gaps(g, memcpy(places, g->starts, sizeof places));
    return MERE_OK;
}

// Each thread takes some of the targets.
static void guess(const void *context, size_t last, const double *affine, const bool *due,
                  double *sums, double *squares) {
    const mere_imputation *g = context;
    const size_t n = g->features + 1;
    const size_t count = g->regression->count;
    const size_t scored = g->starts[last + 1];
    const size_t end = g->starts[last + 2];
    const int workers = mere_workers_for((double)end * (double)n);
    const size_t slice = mere_divide_up(count, (size_t)workers);
#pragma omp parallel for num_threads(workers)
    for (size_t first = 0; first < count; first += slice) {
        for (size_t k = 0; k < end; k++) {
            const size_t m = g->gaps[k].target;
            if (m < first || m >= first + slice || (k < scored && !due[m])) {
                continue;
            }
            const double *row = g->kept->rows + g->gaps[k].row * g->width;
            double value = 0;
            mere_add_product(1, n, 1, affine + m * n, row, &value);
            if (k < scored) {
                mere_add_outer(1, n, 1, &value, row, sums + m * n);
            } else {
                squares[m] += value * value;
            }
        }
    }
}

mere_imputer mere_imputation_imputer(const mere_imputation *guesses) {
    return (mere_imputer){guess, guesses};
}
