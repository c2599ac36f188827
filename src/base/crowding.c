#include "base/crowding.h"

#include <math.h>
#include <omp.h>

bool mere_crowding_begin(mere_crowding *crowding) {
    crowding->began = omp_get_wtime();
    crowding->batch += crowding->batch == 0;
    return crowding->began >= crowding->resume_at;
}

void mere_crowding_end(mere_crowding *crowding, double multiply_adds) {
    const double waking = 3e-4;  // more than it takes to wake a thread, less than a time slice
    const double now = omp_get_wtime();
    const double lost = now - crowding->began - (waking + 1e-9 * multiply_adds);
    if (lost > 0) {
        crowding->pause = fmin(2 * crowding->pause + 8, 64);
        crowding->batch = 1;
        crowding->resume_at = now + fmin(crowding->pause * lost, 2);
    } else {
        crowding->pause *= 0.99;
        crowding->batch += crowding->batch < 8;
    }
}
