#include "base/contention.h"

#include "base/memory.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>

enum { MOST_SMOOTH_PIECES = 15 };

// Each calling thread has its own team, and so its own experience. Times are in seconds.
static _Thread_local struct {
    double began, resume_at;
    double pause;          // for each second lost; it doubles while the trouble lasts
    size_t smooth_pieces;  // since the last trouble
    double asked, busy_since;
    double passing, retime_at;
} team;

// The time that a cache line takes from the first thread to the last, which pass one to and fro:
// some 40 ns where they share a cache, and 200 where not. Infinite if either is not running.
static double time_passing(int workers) {
    enum { WARM_PASSES = 8, PASSES = 40, PATIENCE = 100000 };
    _Alignas(MERE_CACHE_LINE) atomic_int passed = 0;
    double seconds = INFINITY;
#pragma omp parallel num_threads(workers)
    {
        const int own = omp_get_thread_num();
        int turn = own == 0 ? 0 : own == workers - 1 ? 1 : PASSES + 1;
        double start = 0;
#pragma omp barrier
        for (int tries = 0; turn <= PASSES && tries < PATIENCE; tries++) {
            if (passed == turn) {
                start = turn == WARM_PASSES ? omp_get_wtime() : start;
                passed++;
                turn += 2;
            }
        }
        if (own == 0 && turn > PASSES) {
            seconds = (omp_get_wtime() - start) / (PASSES - WARM_PASSES);
        }
    }
    return seconds;
}

static int takers(double multiply_adds, double each, int most) {
    return multiply_adds < 2 * each      ? 1
           : multiply_adds < most * each ? (int)(multiply_adds / each)
                                         : most;
}

int mere_contention_workers(double multiply_adds, int most) {
    const double enough = 48000;  // for each thread, even between cores that share no cache
    const double per_second_of_passing = 2.2e11;
    const int sure = takers(multiply_adds, enough, most);
    const int hopeful = takers(multiply_adds, MERE_LEAST_BETWEEN_MEETINGS, most);
    if (sure == hopeful) {
        return sure;
    }
    // such small gains do not repay waking threads for a moment's work
    const double moment = 2e-3;
    const double now = omp_get_wtime();
    team.busy_since = now - team.asked > moment ? now : team.busy_since;
    team.asked = now;
    if (now - team.busy_since < moment) {
        return sure;
    }
    // threads move between cores, so it is timed again and again, in a fiftieth of the time at most
    if (now > team.retime_at) {
        team.passing = time_passing(hopeful);
        team.asked = omp_get_wtime();
        team.retime_at = now + fmax(0.25, 50 * (team.asked - now));
    }
    const double each = fmax(per_second_of_passing * team.passing, MERE_LEAST_BETWEEN_MEETINGS);
    return takers(multiply_adds, fmin(each, enough), most);
}

size_t mere_contention_begin(void) {
    team.began = omp_get_wtime();
    return team.began < team.resume_at ? 0 : team.smooth_pieces + 1;
}

void mere_contention_end(double multiply_adds) {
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
