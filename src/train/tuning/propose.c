// After a few points that fill the cube, each has the lowest confidence bound given that those
// before it in its generation will be known too (Desautels, Krause and Burdick 2014).
#include "train/tuning/propose.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { CANDIDATES = 384, LEADERS = 4, EARLIEST_KEPT = 24 };

static bool holds(const mere_point *points, size_t count, const mere_point *point, size_t axes) {
    for (const mere_point *other = points; other < points + count; other++) {
        size_t k = 0;
        while (k < axes && other->values[k] == point->values[k]) {
            k++;
        }
        if (k == axes && !other->is_rival) {
            return true;
        }
    }
    return false;
}

static mere_point point_at(const mere_search *search, mere_place place) {
    mere_point point = {.place = place};
    point.place.stage = search->stage;
    mere_space_snap(&search->space, &point.place, point.values);
    return point;
}

static bool add_if_new(mere_search *search, const mere_point *point) {
    const size_t axes = search->space.count;
    const size_t first = search->stage_first;
    if (holds(search->points + first, search->count - first, point, axes) ||
        holds(search->pending, search->pending_count, point, axes)) {
        return false;
    }
    search->pending[search->pending_count++] = *point;
    return true;
}

static const mere_point *best_of_stage(const mere_search *search, size_t stage) {
    const mere_point *best = NULL;
    for (const mere_point *p = search->points; p < search->points + search->count; p++) {
        const bool counts = !p->is_rival && p->place.stage == stage;
        best = counts && (!best || p->loss < best->loss) ? p : best;
    }
    return best;
}

// Of too many points it keeps the first, which cover the cube, the latest, and each stage's best.
void mere_search_observe(mere_search *search) {
    mere_surrogate *model = search->surrogate;
    const size_t latest = MERE_MOST_OBSERVED - EARLIEST_KEPT - MERE_TRIAL_STAGES;
    const mere_point *best[MERE_TRIAL_STAGES];
    for (size_t stage = 0; stage < MERE_TRIAL_STAGES; stage++) {
        best[stage] = best_of_stage(search, stage);
    }
    model->count = 0;
    for (size_t i = 0; i < search->count; i++) {
        const mere_point *p = &search->points[i];
        if (!p->is_rival &&
            (i < EARLIEST_KEPT || i + latest >= search->count || p == best[p->place.stage])) {
            model->places[model->count] = p->place;
            model->losses[model->count++] = p->loss;
        }
    }
    mere_surrogate_fit(model);
}

// A Latin hypercube: each axis is cut into as many strata as there are points.
static mere_status fill_cube(mere_search *search, size_t wanted) {
    const size_t count = wanted - search->pending_count;
    mere_place *places = mere_alloc(count, sizeof *places);
    if (!places) {
        return MERE_ENOMEM;
    }
    for (size_t k = 0; k < search->space.count; k++) {
        for (size_t i = 0; i < count; i++) {
            places[i].at[k] = ((double)i + mere_random_unit(&search->random)) / (double)count;
        }
        for (size_t i = count; i > 1; i--) {
            double *other = &places[mere_random_below(&search->random, i)].at[k];
            const double last = places[i - 1].at[k];
            places[i - 1].at[k] = *other;
            *other = last;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const mere_point point = point_at(search, places[i]);
        add_if_new(search, &point);
    }
    free(places);
    return MERE_OK;
}

typedef struct {
    mere_point point;
    double mean, variance;
    double *loadings;
    bool used;
} candidate;

// The observed places that promise most at the present stage.
static size_t find_leaders(const mere_search *search, mere_place *leaders) {
    const mere_surrogate *model = search->surrogate;
    double means[MERE_MOST_OBSERVED];
    double loadings[MERE_MOST_OBSERVED];
    for (size_t i = 0; i < model->count; i++) {
        mere_place place = model->places[i];
        place.stage = search->stage;
        means[i] = mere_surrogate_mean(model, &place, loadings);
    }
    size_t count = 0;
    for (; count < LEADERS && count < model->count; count++) {
        size_t best = 0;
        for (size_t i = 1; i < model->count; i++) {
            best = means[i] < means[best] ? i : best;
        }
        leaders[count] = model->places[best];
        means[best] = INFINITY;
    }
    return count;
}

static bool is_first_stage(const mere_search *search) {
    return search->stage + search->stages == MERE_TRIAL_STAGES;
}

// In the first stage a sixth lie anywhere. The rest lie near a leader, the nearer along the axes
// that matter more.
static mere_place draw_place(mere_search *search, size_t index, const mere_place *leaders,
                             size_t leader_count) {
    static const double reaches[] = {0, 0.06, 0.12, 0.2, 0.35, 0.6};
    const size_t kind = is_first_stage(search) ? index % MERE_LENGTH(reaches) : 1 + index % 4;
    const double reach = leader_count ? reaches[kind] : 0;
    const double luck = mere_random_unit(&search->random);
    mere_place place = leaders[(size_t)(luck * luck * (double)leader_count)];
    for (size_t k = 0; k < search->space.count; k++) {
        const bool moves = mere_random_unit(&search->random) < 0.6;
        const double step = moves ? reach / fmax(search->surrogate->rates[k], 1) : 0;
        place.at[k] = reach > 0 ? place.at[k] + step * mere_random_normal(&search->random)
                                : mere_random_unit(&search->random);
    }
    return place;
}

// Lowers each candidate's variance by what the chosen one's trial will show.
static void foresee(const mere_surrogate *model, candidate *all, size_t count,
                    const candidate *chosen, size_t length) {
    const double deviation = sqrt(fmax(chosen->variance, 0) + model->noise);
    for (candidate *c = all; c < all + count; c++) {
        c->loadings[length] =
            mere_surrogate_covariance(model, &c->point.place, &chosen->point.place, c->loadings,
                                      chosen->loadings, length) /
            deviation;
        c->variance -= c->loadings[length] * c->loadings[length];
    }
}

// A trial next to another of its stage would show little; the more there are, the closer they may
// be.
static bool is_crowded(const mere_search *search, const mere_point *point) {
    const size_t done = search->count - search->stage_first;
    const double least = 0.04 / (1 + (double)(done * done) / 400);
    for (size_t i = 0; i < done + search->pending_count; i++) {
        const mere_point *other =
            i < done ? &search->points[search->stage_first + i] : &search->pending[i - done];
        if (!other->is_rival &&
            mere_surrogate_squares(search->surrogate, &point->place, &other->place) < least) {
            return true;
        }
    }
    return false;
}

static void pick(mere_search *search, candidate *all, size_t count, size_t wanted) {
    static const double boldness[] = {0.3, 1, 0.6, 1.6};
    const mere_surrogate *model = search->surrogate;
    const double caution = search->stages > 1 && search->stage + 1 == MERE_TRIAL_STAGES ? 0.5 : 1;
    size_t length = model->count;
    for (size_t tried = 0; search->pending_count < wanted && tried < count; tried++) {
        const double weight = caution * boldness[search->pending_count % MERE_LENGTH(boldness)];
        candidate *best = all;
        double least = INFINITY;
        for (candidate *c = all; c < all + count; c++) {
            const double bound = c->used ? INFINITY : c->mean - weight * sqrt(fmax(c->variance, 0));
            best = bound < least ? c : best;
            least = fmin(least, bound);
        }
        best->used = true;
        if (!is_crowded(search, &best->point) && add_if_new(search, &best->point)) {
            foresee(model, all, count, best, length++);
        }
    }
}

static mere_status follow_surrogate(mere_search *search, size_t wanted) {
    mere_search_observe(search);
    const mere_surrogate *model = search->surrogate;
    const size_t count = CANDIDATES + 4 * wanted;
    const size_t room = model->count + wanted;
    candidate *all = mere_alloc(count, sizeof *all);
    double *loadings = mere_alloc(count * room, sizeof *loadings);
    const mere_status status = all && loadings ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        mere_place leaders[LEADERS] = {0};
        const size_t leader_count = find_leaders(search, leaders);
        for (size_t i = 0; i < count; i++) {
            candidate *c = &all[i];
            c->point = point_at(search, draw_place(search, i, leaders, leader_count));
            c->loadings = loadings + i * room;
            c->mean = mere_surrogate_mean(model, &c->point.place, c->loadings);
            c->variance = mere_surrogate_covariance(model, &c->point.place, &c->point.place,
                                                    c->loadings, c->loadings, model->count);
        }
        pick(search, all, count, wanted);
        // crowded points are better than none
        for (size_t i = 0; i < count && search->pending_count < wanted; i++) {
            add_if_new(search, &all[i].point);
        }
    }
    free(all);
    free(loadings);
    return status;
}

mere_status mere_search_propose(mere_search *search, size_t wanted) {
    if (search->count == search->stage_first && search->pending_count < wanted) {
        const mere_point *below = search->stage ? best_of_stage(search, search->stage - 1) : NULL;
        const mere_point first = point_at(search, below ? below->place : search->start);
        add_if_new(search, &first);
    }
    if (search->pending_count < wanted && search->count < 2 * search->space.count) {
        MERE_TRY(fill_cube(search, wanted));
    }
    return search->pending_count < wanted ? follow_surrogate(search, wanted) : MERE_OK;
}
