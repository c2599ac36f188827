// Decides which points to try next, and at which stage, within a budget.
#ifndef MERE_SEARCH_SEARCH_H
#define MERE_SEARCH_SEARCH_H

#include "base/random.h"
#include "search/space.h"

typedef struct {
    mere_cube_point place;
    double values[MERE_MOST_RANGES];
    double loss;
    bool is_baseline;  // a candidate from outside the space, which opens each stage
} mere_point;

// The caller sets the fields down to `began`, and zeroes the rest.
typedef struct {
    mere_space space;
    mere_budget budget;
    mere_cube_point start;
    size_t stages;  // 1 to try everything at the last stage, or MERE_TRIAL_STAGES
    bool has_baseline;
    double began;  // by omp_get_wtime

    mere_random random;
    double opened, deadline;
    size_t stage, stage_first;  // and the index of its first point
    mere_point *points, *pending;
    size_t count, room, pending_count;
    mere_surrogate *surrogate;
} mere_search;

mere_status mere_budget_check(const mere_budget *budget);

// Release the search even after a failure.
mere_status mere_search_open(mere_search *search, uint64_t seed);
void mere_search_release(mere_search *search);

// Ends a search in seconds so much early, by half of them at most. At first that is a tenth.
void mere_search_set_aside(mere_search *search, double seconds);

// Fills `pending` with the next generation, for which `points` then has room: none at the end.
mere_status mere_search_next(mere_search *search);

// Moves a pending point to `points`. A failure has an infinite loss.
void mere_search_accept(mere_search *search, size_t index, double loss);

double mere_search_spent(const mere_search *search);
void mere_search_importance(mere_search *search, double *shares);

// Does one pending point's work, and should give up when `progress` says so.
typedef void mere_search_work(void *context, size_t index, const mere_progress *progress);

// Works on each pending point with one thread, unless time runs out or `progress` cancels.
mere_status mere_search_run(const mere_search *search, bool side_by_side, mere_search_work *work,
                            void *context, const mere_progress *progress);

#endif
