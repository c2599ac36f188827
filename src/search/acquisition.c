// After a few points that fill the cube, each has the greatest expected improvement, given that
// those before it in its generation turn out as predicted (Ginsbourger, Le Riche and Carraro 2010).
#include "search/acquisition.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { CANDIDATES = 128, ROUNDS = 3, LEADERS = 6, EARLIEST_KEPT = 24 };

static bool holds(const mere_point *points, size_t count, const mere_point *point, size_t axes) {
    for (const mere_point *other = points; other < points + count; other++) {
        size_t k = 0;
        while (k < axes && other->values[k] == point->values[k]) {
            k++;
        }
        if (k == axes && !other->is_baseline) {
            return true;
        }
    }
    return false;
}

static mere_point point_at(const mere_search *search, mere_cube_point place) {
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
        const bool counts = !p->is_baseline && p->place.stage == stage;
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
        if (!p->is_baseline &&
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
    mere_cube_point *places = mere_alloc(count, sizeof *places);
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
    double gain;  // the expected improvement
    double *loadings;
    bool used;
} candidate;

typedef struct {
    mere_search *search;
    candidate *all;
    size_t count;
    double to_beat;
} field;

static bool is_first_stage(const mere_search *search) {
    return search->stage + search->stages == MERE_TRIAL_STAGES;
}

// Beside a cliff the model is unsure of everything, and would spend dear trials on places that
// cheap ones have shown to be poor. So a place counts only if its mean is near the best.
static void set_gain(const field *f, candidate *c) {
    const double deviation = sqrt(fmax(c->variance * f->search->surrogate->variance, 1e-12));
    const double z = (f->to_beat - c->mean) / deviation;
    const double gain = deviation * (z * erfc(-z / sqrt(2)) / 2 + 0.39894228 * exp(-z * z / 2));
    const bool near = c->mean < f->to_beat + (is_first_stage(f->search) ? 0.4 : 0.15);
    c->gain = near ? gain : f->to_beat - c->mean;
}

static void enter(field *f, mere_cube_point place) {
    const mere_surrogate *model = f->search->surrogate;
    candidate *c = &f->all[f->count++];
    c->point = point_at(f->search, place);
    c->mean = mere_surrogate_mean(model, &c->point.place, c->loadings);
    c->variance = mere_surrogate_covariance(model, &c->point.place, &c->point.place, c->loadings,
                                            c->loadings, model->count);
}

// Copies the places of the candidates with the least mean, or else with the greatest gain.
static size_t find_leaders(const field *f, bool by_mean, mere_cube_point *leaders) {
    double ranks[LEADERS];
    size_t count = 0;
    for (const candidate *c = f->all; c < f->all + f->count; c++) {
        const double rank = by_mean ? c->mean : -c->gain;
        size_t i = count;
        count += count < LEADERS;
        for (; i > 0 && rank < ranks[i - 1]; i--) {
            if (i < LEADERS) {
                ranks[i] = ranks[i - 1];
                leaders[i] = leaders[i - 1];
            }
        }
        if (i < LEADERS) {
            ranks[i] = rank;
            leaders[i] = c->point.place;
        }
    }
    return count;
}

// A place near a leader, the nearer along the axes that matter more; anywhere if `reach` is 0.
static mere_cube_point draw_place(mere_search *search, double reach, const mere_cube_point *leaders,
                                  size_t leader_count) {
    const double luck = mere_random_unit(&search->random);
    mere_cube_point place = leaders[(size_t)(luck * luck * (double)leader_count)];
    for (size_t k = 0; k < search->space.count; k++) {
        if (reach == 0) {
            place.at[k] = mere_random_unit(&search->random);
        } else if (mere_random_unit(&search->random) < 0.6) {
            mere_surrogate_move(search->surrogate, &place, k,
                                reach * mere_random_normal(&search->random));
        }
    }
    return place;
}

// The first round starts from the best places so far, and the others close in on its best. Only the
// first stage looks everywhere.
static void fill_field(field *f, size_t per_round) {
    const double widest = is_first_stage(f->search) ? 0 : 0.3;
    const double reaches[ROUNDS][4] = {
        {widest, 0.15, 0.3, 0.6}, {0.07, 0.15, 0.15, 0.3}, {0.04, 0.07, 0.1, 0.15}};
    const mere_surrogate *model = f->search->surrogate;
    f->to_beat = INFINITY;
    for (size_t i = 0; i < model->count; i++) {
        enter(f, model->places[i]);
        f->to_beat = fmin(f->to_beat, f->all[i].mean);
    }
    for (size_t round = 0; round < ROUNDS; round++) {
        mere_cube_point leaders[LEADERS] = {0};
        const size_t leader_count = find_leaders(f, round == 0, leaders);
        for (size_t i = 0; i < per_round; i++) {
            const double reach = leader_count ? reaches[round][i % 4] : 0;
            enter(f, draw_place(f->search, reach, leaders, leader_count));
        }
        for (candidate *c = f->all; c < f->all + f->count; c++) {
            set_gain(f, c);
        }
    }
}

// Lowers each candidate's variance by what the chosen one's trial will show.
static void foresee(field *f, const candidate *chosen, size_t length) {
    const mere_surrogate *model = f->search->surrogate;
    const double deviation = sqrt(fmax(chosen->variance, 0) + model->noise);
    f->to_beat = fmin(f->to_beat, chosen->mean);
    for (candidate *c = f->all; c < f->all + f->count; c++) {
        c->loadings[length] =
            mere_surrogate_covariance(model, &c->point.place, &chosen->point.place, c->loadings,
                                      chosen->loadings, length) /
            deviation;
    }
    for (candidate *c = f->all; c < f->all + f->count; c++) {
        c->variance -= c->loadings[length] * c->loadings[length];
        set_gain(f, c);
    }
}

// A trial next to another of its stage would show little but noise. The small stages have only to
// find the region, and the more trials there are, the closer they may be.
static bool is_crowded(const mere_search *search, const mere_point *point) {
    const size_t done = search->count - search->stage_first;
    const double least =
        (search->stage < MERE_LAST_STAGE ? 0.25 : 0.03) / (1 + (double)(done * done) / 1600);
    for (size_t i = done - mere_min(done, MERE_MOST_OBSERVED); i < done + search->pending_count;
         i++) {
        const mere_point *other =
            i < done ? &search->points[search->stage_first + i] : &search->pending[i - done];
        if (!other->is_baseline &&
            mere_surrogate_squares(search->surrogate, &point->place, &other->place) < least) {
            return true;
        }
    }
    return false;
}

static void pick(field *f, size_t wanted) {
    mere_search *search = f->search;
    size_t length = search->surrogate->count;
    for (size_t tried = 0; search->pending_count < wanted && tried < f->count; tried++) {
        candidate *best = f->all;
        for (candidate *c = f->all; c < f->all + f->count; c++) {
            best = !c->used && (best->used || c->gain > best->gain) ? c : best;
        }
        best->used = true;
        if (!is_crowded(search, &best->point) && add_if_new(search, &best->point)) {
            foresee(f, best, length++);
        }
    }
    // crowded points are better than none
    for (size_t i = f->count; i > 0 && search->pending_count < wanted; i--) {
        add_if_new(search, &f->all[i - 1].point);
    }
}

static mere_status follow_surrogate(mere_search *search, size_t wanted) {
    mere_search_observe(search);
    const size_t per_round = CANDIDATES + 2 * wanted;
    const size_t count = search->surrogate->count + ROUNDS * per_round;
    const size_t room = search->surrogate->count + wanted;
    field f = {search, mere_alloc(count, sizeof *f.all), .count = 0};
    double *loadings = mere_alloc(count * room, sizeof *loadings);
    const mere_status status = f.all && loadings ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        for (size_t i = 0; i < count; i++) {
            f.all[i].loadings = loadings + i * room;
        }
        fill_field(&f, per_round);
        pick(&f, wanted);
    }
    free(f.all);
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
