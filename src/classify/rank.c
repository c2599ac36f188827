// While there are many features, a unit is worth the squares of its weights, as in recursive
// feature elimination (Guyon et al. 2002). Among the last it is worth the exact rise in the
// penalised loss without it, which also sees that two units say the same.
#include "classify/rank.h"

#include "readout/equations.h"

#include <string.h>

enum { MOST_ROUGH_ROWS = 1024, MOST_EXACT_FEATURES = 512 };

// The share of the features that outlasts a round.
static const double rough_survival = 0.6;
static const double exact_survival = 0.87;

typedef struct {
    size_t unit;
    double worth;
} entry;

typedef struct {
    mere_design design;  // of the living units' features, unit by unit
    const mere_units *units;
    entry *entries;  // the living units, and then the others from the last that went
    size_t living;
    size_t *columns;
    size_t *members, *starts;  // the features of each unit
} elimination;

static size_t width_of(const elimination *e, size_t place) {
    return (size_t)e->units->extents[e->entries[place].unit].features;
}

static void list_columns(elimination *e) {
    size_t used = 0;
    for (size_t k = 0; k < e->living; k++) {
        memcpy(e->columns + used, e->members + e->starts[e->entries[k].unit],
               width_of(e, k) * sizeof *e->columns);
        used += width_of(e, k);
    }
    e->design.features.columns = e->columns;
    e->design.features.width = used;
}

static void find_members(elimination *e) {
    const mere_table_view *given = &e->design.features;
    for (size_t u = 0, end = 0; u < e->units->count; u++) {
        e->starts[u] = end += (size_t)e->units->extents[u].features;
    }
    for (size_t j = given->width; j-- > 0;) {
        const size_t unit = e->units->unit_of[given->columns[j]];
        e->members[--e->starts[unit]] = given->columns[j];
        e->entries[unit].worth = 1;
    }
    for (size_t u = 0; u < e->units->count; u++) {
        if (e->entries[u].worth > 0) {
            e->entries[e->living++] = (entry){u, 0};
        }
    }
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    return a->worth != b->worth ? (a->worth < b->worth) - (a->worth > b->worth)
                                : (a->unit > b->unit) - (a->unit < b->unit);
}

// Drops the units that are worth least for their work: at least one, and then down to a width.
static void cull(elimination *e, double width) {
    for (entry *own = e->entries; own < e->entries + e->living; own++) {
        own->worth /= e->units->extents[own->unit].multiply_adds;
    }
    qsort(e->entries, e->living, sizeof *e->entries, compare_entries);
    size_t left = e->design.features.width;
    do {
        left -= width_of(e, --e->living);
    } while (e->living > 1 && (double)left > width);
    list_columns(e);
}

// Fits the living units, with the penalty of the round before or else the best.
static mere_status weigh_roughly(const elimination *e, double *penalty, double *weights) {
    mere_design design = e->design;
    design.features.rows = mere_min(design.features.rows, MOST_ROUGH_ROWS);
    mere_leave_one_out fit;
    mere_status status = mere_leave_one_out_init(&fit, &design);
    if (status == MERE_OK) {
        *penalty > 0 ? mere_leave_one_out_at(&fit, *penalty)
                     : mere_leave_one_out_search(&fit, 0, 1);
        *penalty = fit.best.penalty;
        status = mere_leave_one_out_weights(&fit, weights);
    }
    mere_leave_one_out_release(&fit);
    for (size_t k = 0, first = 0; status == MERE_OK && k < e->living; first += width_of(e, k++)) {
        e->entries[k].worth = 0;
        for (size_t m = 0; m < design.outputs; m++) {
            const double *own = weights + m * design.features.width + first;
            for (size_t j = 0; j < width_of(e, k); j++) {
                e->entries[k].worth += own[j] * own[j];
            }
        }
    }
    return status;
}

// The equations of the units that were living when the exact rounds began, and room for a round.
typedef struct {
    mere_equations equations;
    size_t width;
    double penalty;
    size_t *places;  // of each feature in the equations
    double *matrix, *weights, *block, *solved;
} exact;

// The loss rises by w' B^-1 w, where B is the unit's block of the inverse of the equations.
static double rise_without(const exact *x, size_t n, size_t outputs, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i; j < count; j++) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t k = first + j; k < n; k++) {
                sum += x->matrix[(first + i) * n + k] * x->matrix[(first + j) * n + k];
            }
            x->block[i * count + j] = sum;
        }
    }
    for (size_t m = 0; m < outputs; m++) {
        memcpy(x->solved + m * count, x->weights + m * n + first, count * sizeof(double));
    }
    const bool sound = mere_factor_and_solve(count, x->block, outputs, x->solved);
    double rise = 0;
    for (size_t k = 0; sound && k < outputs * count; k++) {
        rise += x->solved[k] * x->weights[k / count * n + first + k % count];
    }
    return rise;
}

static mere_status weigh_exactly(const elimination *e, const exact *x) {
    const size_t n = e->design.features.width;
    const size_t outputs = e->design.outputs;
    for (size_t i = 0; i < n; i++) {
        const size_t a = x->places[e->columns[i]];
        for (size_t j = i; j < n; j++) {
            const size_t b = x->places[e->columns[j]];
            x->matrix[i * n + j] = x->equations.gram[mere_min(a, b) * x->width + mere_max(a, b)];
        }
        x->matrix[i * n + i] += x->penalty;
        for (size_t m = 0; m < outputs; m++) {
            x->weights[m * n + i] = x->equations.cross[m * x->width + a];
        }
    }
    if (!mere_factor_and_solve(n, x->matrix, outputs, x->weights) ||
        !mere_inverse_diagonal(n, x->matrix, x->block)) {
        return mere_fail(MERE_ENUMERIC, "the features cannot be ranked: their fit has no solution");
    }
    for (size_t k = 0, first = 0; k < e->living; first += width_of(e, k++)) {
        e->entries[k].worth = rise_without(x, n, outputs, first, width_of(e, k));
    }
    return MERE_OK;
}

static mere_status find_equations(const elimination *e, exact *x) {
    const size_t outputs = e->design.outputs;
    size_t *all = mere_alloc(outputs, sizeof *all);
    mere_gram_sums sums = {0};
    mere_status status = all ? mere_gram_sums_init(&sums, x->width, outputs) : MERE_ENOMEM;
    status = status == MERE_OK ? mere_design_sum(&e->design, &sums) : status;
    for (size_t m = 0; all && m < outputs; m++) {
        all[m] = m;
    }
    if (status == MERE_OK) {
        status = mere_equations_init(&x->equations, &sums,
                                     &(mere_regression){all, outputs, .intercept = true});
    }
    mere_gram_sums_release(&sums);
    free(all);
    return status;
}

static mere_status eliminate_exactly(elimination *e, double penalty, size_t fewest) {
    const size_t n = e->design.features.width;
    const size_t outputs = e->design.outputs;
    exact x = {.width = n,
               .penalty = penalty,
               .places = mere_alloc(e->units->features, sizeof(size_t)),
               .matrix = mere_alloc_aligned(2 * n * (n + outputs), sizeof(double))};
    mere_status status = x.places && x.matrix ? find_equations(e, &x) : MERE_ENOMEM;
    if (status == MERE_OK) {
        x.block = x.matrix + n * n;
        x.weights = x.block + n * n;
        x.solved = x.weights + n * outputs;
        for (size_t j = 0; j < n; j++) {
            x.places[e->columns[j]] = j;
        }
    }
    while (status == MERE_OK && e->living > 1 && e->design.features.width > fewest) {
        status = weigh_exactly(e, &x);
        cull(e, exact_survival * (double)e->design.features.width);
    }
    mere_equations_release(&x.equations);
    free(x.places);
    free(x.matrix);
    return status;
}

static mere_status eliminate(elimination *e, size_t fewest) {
    const size_t *width = &e->design.features.width;
    const size_t floor = mere_max(fewest, MOST_EXACT_FEATURES);
    double *weights = mere_alloc(*width + 1, e->design.outputs * sizeof *weights);
    double penalty = 0;
    mere_status status = weights ? weigh_roughly(e, &penalty, weights) : MERE_ENOMEM;
    while (status == MERE_OK && e->living > 1 && *width > floor) {
        cull(e, fmax(rough_survival * (double)*width, (double)floor));
        status = *width > floor ? weigh_roughly(e, &penalty, weights) : MERE_OK;
    }
    free(weights);
    MERE_TRY(status);
    return e->living > 1 && *width > fewest ? eliminate_exactly(e, penalty, fewest) : MERE_OK;
}

mere_status mere_rank(const mere_design *design, const mere_units *units, size_t fewest,
                      mere_ranking *ranking) {
    elimination e = {*design, units, mere_alloc(units->count, sizeof(entry)),
                     .columns = mere_alloc(2 * units->features + units->count, sizeof(size_t))};
    *ranking = (mere_ranking){mere_alloc(units->count, sizeof(size_t)), 0};
    mere_status status = e.entries && e.columns && ranking->order ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        e.members = e.columns + units->features;
        e.starts = e.members + units->features;
        find_members(&e);
        list_columns(&e);
        ranking->count = e.living;
        status = eliminate(&e, fewest);
        for (size_t k = 0; k < ranking->count; k++) {
            ranking->order[k] = e.entries[k].unit;
        }
    }
    free(e.entries);
    free(e.columns);
    return status;
}

static bool add_within(mere_extent *sum, mere_extent own, mere_extent limit) {
    const mere_extent next = {sum->neurons + own.neurons, sum->features + own.features,
                              sum->multiply_adds + own.multiply_adds};
    const bool fits = next.neurons <= limit.neurons && next.features <= limit.features &&
                      next.multiply_adds <= limit.multiply_adds;
    *sum = fits ? next : *sum;
    return fits;
}

mere_extent mere_take_best(const mere_ranking *ranking, const mere_units *units, mere_extent limit,
                           bool *kept) {
    // there are no more units than features, so `kept` first holds a mark for each of them
    memset(kept, 0, units->features * sizeof *kept);
    mere_extent sum = {0};
    size_t smallest = ranking->order[0];
    for (size_t k = 0; k < ranking->count; k++) {
        const size_t unit = ranking->order[k];
        kept[unit] = add_within(&sum, units->extents[unit], limit);
        smallest =
            units->extents[unit].neurons < units->extents[smallest].neurons ? unit : smallest;
    }
    if (sum.features == 0) {
        kept[smallest] = true;
        sum = units->extents[smallest];
    }
    // no feature's number is below its unit's
    for (size_t j = units->features; j-- > 0;) {
        kept[j] = kept[units->unit_of[j]];
    }
    return sum;
}
