#include "search/search.h"

#include "base/memory.h"
#include "search/acquisition.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

enum {
    USUAL_TRIALS = 100,
    LEAST_GENERATION = 4,
    MOST_GENERATION = 1024,
    MOST_TRIALS = 100000,
    LEAST_FOR_STAGES = 20,
};

// The shares of a budget by which each stage ends.
static const double trial_ends[MERE_TRIAL_STAGES] = {0.4, 0.65, 1};
static const double time_ends[MERE_TRIAL_STAGES] = {0.12, 0.3, 1};

mere_status mere_budget_check(const mere_budget *budget) {
    if (!(budget->seconds >= 0 && isfinite(budget->seconds))) {
        return mere_fail(MERE_EINVAL, "a search cannot last %g seconds", budget->seconds);
    }
    if (budget->trials > MOST_TRIALS || budget->generation > MOST_GENERATION) {
        return mere_fail(MERE_EINVAL, "a search takes at most %d trials, and %d in a generation",
                         MOST_TRIALS, MOST_GENERATION);
    }
    return MERE_OK;
}

// Smaller generations learn more from each trial. A number of trials must not see the threads.
static size_t usual_generation(const mere_budget *budget) {
    const size_t generations = 24;
    const size_t most = 32;
    return budget->trials == 0 ? mere_round_up(LEAST_GENERATION, mere_threads())
                               : mere_min(mere_round_up(mere_divide_up(budget->trials, generations),
                                                        LEAST_GENERATION),
                                          most);
}

void mere_search_set_aside(mere_search *search, double seconds) {
    const double whole = search->budget.seconds;
    search->deadline = whole > 0 ? search->began + whole - fmin(seconds, whole / 2) : INFINITY;
}

mere_status mere_search_open(mere_search *search, uint64_t seed) {
    mere_budget *budget = &search->budget;
    MERE_TRY(mere_budget_check(budget));
    budget->trials = budget->trials || budget->seconds > 0 ? budget->trials : USUAL_TRIALS;
    budget->generation = budget->generation ? budget->generation : usual_generation(budget);
    search->stages = budget->trials && budget->trials < LEAST_FOR_STAGES ? 1 : search->stages;
    search->stage = MERE_TRIAL_STAGES - search->stages;
    search->random = mere_random_from(mere_seed_for(seed, "search"));
    search->opened = omp_get_wtime();
    mere_search_set_aside(search, 0.1 * budget->seconds);
    search->pending = mere_alloc(budget->generation, sizeof *search->pending);
    search->surrogate = mere_alloc(1, sizeof *search->surrogate);
    if (!search->pending || !search->surrogate) {
        return MERE_ENOMEM;
    }
    search->surrogate->axes = search->space.count;
    return MERE_OK;
}

void mere_search_release(mere_search *search) {
    free(search->points);
    free(search->pending);
    free(search->surrogate);
}

static double time_spent(const mere_search *search) {
    const double now = omp_get_wtime();
    return now < search->deadline ? (now - search->opened) / (search->deadline - search->opened)
                                  : 1;
}

double mere_search_spent(const mere_search *search) {
    const size_t trials = search->budget.trials;
    return fmax(trials ? (double)search->count / (double)trials : 0, time_spent(search));
}

static size_t trials_left_in_stage(const mere_search *search) {
    const size_t stage = search->stage;
    size_t end = (size_t)lround(trial_ends[stage] * (double)search->budget.trials);
    if (search->budget.trials == 0) {
        // however long the time, the small sizes have only so much to show
        const size_t enough = (stage ? 8 : 16) * (search->space.count + 1);
        end = stage == MERE_LAST_STAGE ? MOST_TRIALS : search->stage_first + enough;
    }
    return end > search->count && time_spent(search) < time_ends[stage] ? end - search->count : 0;
}

static mere_status make_room(mere_search *search) {
    if (search->count + search->budget.generation <= search->room) {
        return MERE_OK;
    }
    const size_t room = 2 * (search->count + search->budget.generation);
    mere_point *points = mere_alloc(room, sizeof *points);
    if (!points) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < search->count; i++) {
        points[i] = search->points[i];
    }
    free(search->points);
    search->points = points;
    search->room = room;
    return MERE_OK;
}

static bool lacks_baseline(const mere_search *search) {
    bool lacks = search->has_baseline;
    for (size_t i = search->stage_first; lacks && i < search->count; i++) {
        lacks = !search->points[i].is_baseline;
    }
    return lacks;
}

mere_status mere_search_next(mere_search *search) {
    search->pending_count = 0;
    MERE_TRY(make_room(search));
    for (;; search->stage++, search->stage_first = search->count) {
        const size_t wanted = mere_min(trials_left_in_stage(search), search->budget.generation);
        if (wanted > 0 && lacks_baseline(search)) {
            search->pending[search->pending_count++] =
                (mere_point){.place.stage = search->stage, .is_baseline = true};
        }
        MERE_TRY(mere_search_propose(search, wanted));
        if (search->pending_count > 0 || search->stage == MERE_LAST_STAGE) {
            return MERE_OK;
        }
    }
}

void mere_search_accept(mere_search *search, size_t index, double loss) {
    search->points[search->count] = search->pending[index];
    search->points[search->count++].loss = isfinite(loss) ? loss : INFINITY;
}

void mere_search_importance(mere_search *search, double *shares) {
    // a copy of the kernel goes back afterwards, so that looking does not change the search
    const mere_kernel_search before = search->surrogate->search;
    mere_search_observe(search);
    mere_surrogate_importance(search->surrogate, MERE_TRIAL_STAGES - search->stages, shares);
    search->surrogate->search = before;
}

// ---- Running a generation

typedef struct {
    const mere_search *search;
    const mere_progress *progress;
    atomic_bool *cancelled;
} watch;

static bool goes_on(void *context, const char *stage, double fraction) {
    (void)stage;
    (void)fraction;
    const watch *w = context;
    if (w->progress && !*w->cancelled &&
        mere_report(w->progress, "tuning", mere_search_spent(w->search)) != MERE_OK) {
        *w->cancelled = true;
    }
    return !*w->cancelled && omp_get_wtime() < w->search->deadline;
}

mere_status mere_search_run(const mere_search *search, bool side_by_side, mere_search_work *work,
                            void *context, const mere_progress *progress) {
    atomic_bool cancelled = false;
    const size_t count = search->pending_count;
    goes_on(&(watch){search, progress, &cancelled}, NULL, 0);
#pragma omp parallel num_threads((int)mere_min(side_by_side ? mere_threads() : 1, count))
    {
        omp_set_num_threads(1);  // for this region alone
        watch w = {search, omp_get_thread_num() == 0 ? progress : NULL, &cancelled};
#pragma omp for schedule(dynamic)
        for (size_t k = 0; k < count; k++) {
            if (goes_on(&w, NULL, 0)) {
                work(context, k, &(mere_progress){goes_on, &w});
            }
        }
    }
    return cancelled ? mere_fail(MERE_ECANCELLED, "the search was cancelled") : MERE_OK;
}
