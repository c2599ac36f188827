// What the benchmarks that Python scripts drive have in common.
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "clock.h"
#include "mere.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(mere_status status) {
    if (status != MERE_OK) {
        fprintf(stderr, "%s\n", mere_last_error());
        exit(1);
    }
}

static inline double *doubles(size_t count) {
    double *values = malloc(count * sizeof *values);
    must(values ? MERE_OK : MERE_ENOMEM);
    return values;
}

// Each benchmark defines its own.
typedef struct job job;

// The best of as many calls as start within so many seconds, which is the scripts' rule too.
static inline double best_time(void (*task)(job *), job *j, double seconds) {
    const double start = seconds_now();
    double best = INFINITY;
    do {
        const double before = seconds_now();
        task(j);
        best = fmin(best, seconds_now() - before);
    } while (seconds_now() - start < seconds);
    return best;
}

#endif
