// What the benchmarks in C have in common.
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "mere.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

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

static inline int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Sorts the values.
static inline double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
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
