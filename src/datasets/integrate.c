// Ordinary differential equations, by the adaptive 5(4) pair of Dormand and Prince (1980).
#include "datasets/generator.h"

#include <string.h>

enum { STAGES = 7 };
static const double tolerance = 1e-10;  // for each step, relative to 1 + |x|

// The last stage's point is the step's result, and its slope is the next step's first.
static const double tableau[STAGES][STAGES] = {
    {0},
    {1.0 / 5},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
};
static const double error_weights[STAGES] = {
    71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40};

typedef struct {
    const mere_generator_ops *ops;
    const void *options;
    size_t size;
    double *slopes;  // STAGES x size
    double *trial;
    double step;  // the length to try next
} solver;

static inline double blend(const solver *s, const double *weights, size_t stages, size_t i) {
    double sum = 0;
#pragma GCC unroll 7
    for (size_t stage = 0; stage < stages; stage++) {
        sum += weights[stage] * s->slopes[stage * s->size + i];
    }
    return sum;
}

// Leaves the step's result in `trial`, and returns its error as a multiple of the tolerance.
static double try_step(const solver *s, const double *x, double h) {
#pragma GCC unroll 7
    for (size_t stage = 1; stage < STAGES; stage++) {
        for (size_t i = 0; i < s->size; i++) {
            s->trial[i] = x[i] + h * blend(s, tableau[stage], stage, i);
        }
        s->ops->slope(s->options, s->trial, s->slopes + stage * s->size);
    }
    double squares = 0;
    for (size_t i = 0; i < s->size; i++) {
        const double error = blend(s, error_weights, STAGES, i) / (1 + fabs(x[i]));
        squares += error * error;
    }
    return isfinite(squares) ? h * sqrt(squares / (double)s->size) / tolerance : INFINITY;
}

static bool advance(solver *s, double *x, double span) {
    for (size_t tries = 0; span > 0; tries++) {
        if (tries == MERE_MOST_SUBSTEPS) {
            return false;
        }
        const double h = span / fmax(1, ceil(span / s->step));
        const double error = try_step(s, x, h);
        if (error <= 1) {
            memcpy(x, s->trial, s->size * sizeof *x);
            memcpy(s->slopes, s->slopes + (STAGES - 1) * s->size, s->size * sizeof *x);
            span -= h;
        }
        // the fourth root is near enough to the fifth, and far cheaper
        s->step = h * fmin(4, fmax(0.1, 0.9 / sqrt(sqrt(error))));
    }
    return true;
}

mere_status mere_integrate_flow(mere_generation *job) {
    const size_t size = job->cols;
    const mere_option *dt_option = mere_find_option(job->spec->kind, "dt");
    const double dt = *(const double *)mere_option_field(job->spec, dt_option);
    double *memory = mere_alloc(size, (STAGES + 1) * sizeof *memory);
    if (!memory) {
        return MERE_ENOMEM;
    }
    solver s = {.ops = (const mere_generator_ops *)job->spec->kind,
                .options = job->spec->options,
                .size = size,
                .slopes = memory + size,
                .trial = memory,
                .step = dt};
    s.ops->slope(s.options, job->values, s.slopes);
    mere_status status = MERE_OK;
    for (size_t t = 1; status == MERE_OK && t < job->rows; t++) {
        double *x = job->values + t * size;
        memcpy(x, x - size, size * sizeof *x);
        if (!advance(&s, x, dt)) {
            status = mere_fail(MERE_ENUMERIC,
                               "the series diverges at step %zu, or changes too fast for a \"dt\" "
                               "of %g",
                               t, dt);
        }
    }
    free(memory);
    return status;
}
