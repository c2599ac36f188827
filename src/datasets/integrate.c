// Ordinary differential equations, by midpoint steps extrapolated to a length of zero (Gragg 1965;
// Bulirsch and Stoer 1966). The order rises until two estimates agree.
#include "datasets/generator.h"

#include <string.h>

enum { LEVELS = 7, EASY_LEVELS = 5 };

// For each step, relative to 1 + |x|. A model can learn a flow as exactly as it is solved.
static const double tolerance = 1e-14;

typedef struct {
    const mere_generator_ops *ops;
    const void *options;
    size_t size;
    double *first_slope, *slope;
    double *even, *odd;  // the latest two points of the midpoint rule, less x to save their digits
    double *point;
    double *estimates;  // LEVELS x size: the latest row of Neville's table
    double step;        // the length to try next
} solver;

static void add_scaled(size_t size, const double *x, double factor, const double *slope,
                       double *sum) {
    for (size_t i = 0; i < size; i++) {
        sum[i] = x[i] + factor * slope[i];
    }
}

static const double *slope_at(const solver *s, const double *x, const double *offset) {
    add_scaled(s->size, x, 1, offset, s->point);
    s->ops->slope(s->options, s->point, s->slope);
    return s->slope;
}

// Crosses h in twice `pairs` midpoint steps, and leaves the change in `even`.
static void leapfrog(const solver *s, const double *x, double h, size_t pairs) {
    const double leap = h / (double)pairs;
    memset(s->even, 0, s->size * sizeof *s->even);
    add_scaled(s->size, s->even, leap / 2, s->first_slope, s->odd);
    for (size_t pair = 0; pair < pairs; pair++) {
        if (pair > 0) {
            add_scaled(s->size, s->odd, leap, slope_at(s, x, s->even), s->odd);
        }
        add_scaled(s->size, s->even, leap, slope_at(s, x, s->odd), s->even);
    }
}

// Improves `even` by the estimates of lower levels, and tells whether the last of them agreed.
static bool extrapolate(const solver *s, const double *x, size_t level) {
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
        agreed = isfinite(change) && fabs(change) <= tolerance * (1 + fabs(x[i] + best[i]));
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
            agreed = extrapolate(s, x, level);
        }
        if (agreed) {
            add_scaled(s->size, x, 1, s->even, x);
            span -= h;
        }
        s->step = !agreed ? h / 2 : level <= EASY_LEVELS ? 2 * h : s->step;
    }
    return span <= 0;
}

mere_status mere_integrate_observed(mere_generation *job, size_t size, const double *start) {
    const mere_option *dt_option = mere_find_option(job->spec->kind, "dt");
    const double dt = *(const double *)mere_option_field(job->spec, dt_option);
    double *memory = mere_alloc(size, (6 + LEVELS) * sizeof *memory);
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
                .point = memory + 4 * size,
                .estimates = memory + 5 * size,
                .step = dt};
    double *x = memcpy(memory + (5 + LEVELS) * size, start, size * sizeof *x);
    mere_status status = MERE_OK;
    for (size_t t = 1; status == MERE_OK && t < job->rows; t++) {
        if (!advance(&s, x, dt)) {
            status = mere_fail(MERE_ENUMERIC,
                               "the series diverges at step %zu, or changes too fast for a \"dt\" "
                               "of %g",
                               t, dt);
        }
        memcpy(job->values + t * job->cols, x, job->cols * sizeof *x);
        status = status == MERE_OK ? mere_generation_report(job, t) : status;
    }
    free(memory);
    return status;
}

mere_status mere_integrate_flow(mere_generation *job) {
    return mere_integrate_observed(job, job->cols, job->values);
}
