// Ordinary differential equations, by midpoint steps extrapolated to a length of zero (Gragg 1965;
// Bulirsch and Stoer 1966). The order rises until two estimates agree.
#include "datasets/generator.h"

#include <string.h>

enum { LEVELS = 7, EASY_LEVELS = 5 };
static const double tolerance = 1e-11;  // for each step, relative to 1 + |x|

typedef struct {
    const mere_generator_ops *ops;
    const void *options;
    size_t size;
    double *first_slope, *slope;
    double *even, *odd;  // the latest two points of the midpoint rule
    double *estimates;   // LEVELS x size: the latest row of Neville's table
    double step;         // the length to try next
} solver;

static void add_scaled(size_t size, const double *x, double factor, const double *slope,
                       double *sum) {
    for (size_t i = 0; i < size; i++) {
        sum[i] = x[i] + factor * slope[i];
    }
}

// Crosses h in twice `pairs` midpoint steps, and leaves the result in `even`.
static void leapfrog(const solver *s, const double *x, double h, size_t pairs) {
    const double leap = h / (double)pairs;
    add_scaled(s->size, x, leap / 2, s->first_slope, s->odd);
    for (size_t pair = 0; pair < pairs; pair++) {
        if (pair > 0) {
            s->ops->slope(s->options, s->even, s->slope);
            add_scaled(s->size, s->odd, leap, s->slope, s->odd);
        }
        s->ops->slope(s->options, s->odd, s->slope);
        add_scaled(s->size, pair > 0 ? s->even : x, leap, s->slope, s->even);
    }
}

// Improves `even` by the estimates of lower levels, and tells whether the last of them agreed.
static bool extrapolate(const solver *s, size_t level) {
    double *restrict best = s->even;
    for (size_t k = 1; k < level; k++) {
        double *restrict earlier = s->estimates + (k - 1) * s->size;
        const double coarser = (double)((level - k) * (level - k));
        const double gain = coarser / ((double)(level * level) - coarser);
        for (size_t i = 0; i < s->size; i++) {
            const double change = gain * (best[i] - earlier[i]);
            earlier[i] = best[i];
            best[i] += change;
        }
    }
    memcpy(s->estimates + (level - 1) * s->size, best, s->size * sizeof *best);
    bool agreed = level > 2;
    for (size_t i = 0; agreed && i < s->size; i++) {
        const double change = best[i] - s->estimates[(level - 2) * s->size + i];
        agreed = isfinite(change) && fabs(change) <= tolerance * (1 + fabs(best[i]));
    }
    return agreed;
}

static bool advance(solver *s, double *x, double span) {
    for (size_t tries = 0; span > 0 && tries < MERE_MOST_SUBSTEPS; tries++) {
        const double h = span / fmax(1, ceil(span / s->step));
        s->ops->slope(s->options, x, s->first_slope);
        size_t level = 0;
        bool agreed = false;
        while (!agreed && level++ < LEVELS) {
            leapfrog(s, x, h, level);
            agreed = extrapolate(s, level);
        }
        if (agreed) {
            memcpy(x, s->even, s->size * sizeof *x);
            span -= h;
        }
        s->step = !agreed ? h / 2 : level <= EASY_LEVELS ? 2 * h : s->step;
    }
    return span <= 0;
}

mere_status mere_integrate_flow(mere_generation *job) {
    const size_t size = job->cols;
    const mere_option *dt_option = mere_find_option(job->spec->kind, "dt");
    const double dt = *(const double *)mere_option_field(job->spec, dt_option);
    double *memory = mere_alloc(size, (4 + LEVELS) * sizeof *memory);
    if (!memory) {
        return MERE_ENOMEM;
    }
    solver s = {.ops = (const mere_generator_ops *)job->spec->kind,
                .options = job->spec->options,
                .size = size,
                .first_slope = memory,
                .slope = memory + size,
                .even = memory + 2 * size,
                .odd = memory + 3 * size,
                .estimates = memory + 4 * size,
                .step = dt};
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
        status = status == MERE_OK ? mere_generation_report(job, t) : status;
    }
    free(memory);
    return status;
}
