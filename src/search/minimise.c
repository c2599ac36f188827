// The search, on a function of the caller's.
#include "base/memory.h"
#include "search/search.h"

#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct {
    const mere_objective *objective;
    mere_search search;
} descent;

static void evaluate(void *context, size_t index, const mere_progress *progress) {
    (void)progress;
    const descent *d = context;
    mere_point *point = &d->search.pending[index];
    const double loss = d->objective->loss(d->objective->context, point->values);
    point->loss = isfinite(loss) ? loss : INFINITY;
}

static mere_status descend(descent *d, const double *start) {
    const mere_objective *objective = d->objective;
    mere_search *search = &d->search;
    for (size_t k = 0; k < objective->range_count; k++) {
        MERE_TRY(mere_space_add(&search->space, &objective->ranges[k], false));
    }
    search->start = mere_space_place(&search->space, start);
    MERE_TRY(mere_search_open(search, objective->seed));

    // the clock is stopped for the start, so that there is always an answer
    const mere_search timed = *search;
    search->deadline = INFINITY;
    search->budget.generation = 1;
    do {
        MERE_TRY(mere_search_next(search));
        for (size_t k = 0; k < search->pending_count; k++) {
            search->pending[k].loss = NAN;
        }
        if (search->pending_count > 0) {
            MERE_TRY(mere_search_run(search, true, evaluate, d, objective->progress));
        }
        for (size_t k = 0; k < search->pending_count; k++) {
            if (!isnan(search->pending[k].loss)) {
                mere_search_accept(search, k, search->pending[k].loss);
            }
        }
        search->deadline = timed.deadline;
        search->budget = timed.budget;
    } while (search->pending_count > 0);
    return MERE_OK;
}

static mere_status take_best(const mere_search *search, double *values, double *loss) {
    const mere_point *best = search->points;
    for (size_t i = 1; i < search->count; i++) {
        best = search->points[i].loss < best->loss ? &search->points[i] : best;
    }
    if (isinf(best->loss)) {
        return mere_fail(MERE_ENUMERIC, "none of %zu trials was feasible", search->count);
    }
    memcpy(values, best->values, search->space.count * sizeof *values);
    *loss = best->loss;
    return MERE_OK;
}

mere_status mere_minimise(const mere_objective *objective, double *values, double *loss) {
    if (!objective || !objective->loss || !objective->ranges || objective->range_count == 0 ||
        !values || !loss) {
        return mere_fail(MERE_EINVAL, "minimising needs a function, a range and a start");
    }
    descent d = {objective, {.budget = objective->budget, .stages = 1, .began = omp_get_wtime()}};
    mere_status status = descend(&d, values);
    status = status == MERE_OK ? take_best(&d.search, values, loss) : status;
    mere_search_release(&d.search);
    return status;
}
