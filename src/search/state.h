// The points of a search, and how far it has come.
#ifndef MERE_SEARCH_STATE_H
#define MERE_SEARCH_STATE_H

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

#endif
