#include "base/crowding.h"

#include <math.h>
#include <omp.h>

enum { MOST_SMOOTH_PIECES = 15 };

// Each calling thread has its own team, and so its own experience. Times are in seconds.
static _Thread_local struct {
    double began, resume_at;
    double pause;          // for each second lost; it doubles while the trouble lasts
    size_t smooth_pieces;  // since the last trouble
} team;

size_t mere_crowding_begin(void) {
    team.began = omp_get_wtime();
    return team.began < team.resume_at ? 0 : team.smooth_pieces + 1;
}

void mere_crowding_end(double multiply_adds) {
    const double waking = 3e-4;  // more than it takes to wake a thread, less than a time slice
    const double longest_pause = 2;
    const double now = omp_get_wtime();
    const double lost = now - team.began - (waking + 1e-9 * multiply_adds);
    if (lost > 0) {
        team.pause = fmin(2 * team.pause + 4, 64);
        team.resume_at = now + fmin(team.pause * lost, longest_pause);
        team.smooth_pieces = 0;
    } else {
        team.pause *= 0.99;
        team.smooth_pieces += team.smooth_pieces < MOST_SMOOTH_PIECES;
    }
}
