// NARMA of order m (Atiya and Parlos 2000), with u and y zero before row 0:
// y[t+1] = a1 y[t] + a2 y[t] (y[t] + ... + y[t-m+1]) + b u[t-m+1] u[t] + c.
//
// A run of large inputs makes it explode, so random inputs that lead there are drawn again.
#include "datasets/generator.h"

static const double exploded = 100;

// Computes y after row `from`, and returns the row at which it explodes, or else `rows`.
static size_t respond(const mere_narma_options *p, size_t from, size_t rows, const double *u,
                      double *y) {
    double window = 0;
    for (size_t t = from - mere_min(from, p->order - 1); t < from; t++) {
        window += y[t];
    }
    for (size_t t = from; t + 1 < rows; t++) {
        const bool full = t + 1 >= p->order;
        const double drive = full ? p->b * u[t + 1 - p->order] * u[t] : 0;
        window += y[t];
        y[t + 1] = (p->a1 + p->a2 * window) * y[t] + (drive + p->c);
        window -= full ? y[t + 1 - p->order] : 0;
        if (!(fabs(y[t + 1]) < exploded)) {
            return t + 1;
        }
    }
    return rows;
}

// `run_up` is longer than an explosion takes to build, or 0 if the inputs cannot be drawn again.
static mere_status drive(mere_generation *job, size_t rows, size_t run_up, double *u, double *y) {
    enum { MOST_TRIES = 50 };  // at one place
    MERE_TRY(mere_generation_draw(job, "inputs", rows, u));
    size_t from = 0;
    size_t farthest = 0;
    for (size_t tries = 0; tries < (run_up ? MOST_TRIES : 1); tries++) {
        const size_t end = respond(job->spec->options, from, rows, u, y);
        if (end == rows) {
            return MERE_OK;
        }
        if (run_up && end > farthest + run_up) {
            tries = 0;
        }
        farthest = mere_max(farthest, end);
        from = end - mere_min(end, run_up);
        if (run_up) {
            MERE_TRY(mere_generation_draw(job, "inputs", end - from, u + from));
        }
    }
    return mere_fail(MERE_ENUMERIC, "the series diverges at step %zu with these options", farthest);
}

static mere_status generate_narma(mere_generation *job) {
    const mere_narma_options *given = job->spec->options;
    const size_t run_up = mere_spec_held(job->spec, "inputs") ? 0 : 20 * given->order;
    // rows past the end show whether the last ones begin an explosion
    const size_t rows = job->rows + run_up;
    double *u = mere_alloc(rows, 2 * sizeof *u);
    const mere_status status = u ? drive(job, rows, run_up, u, u + rows) : MERE_ENOMEM;
    for (size_t t = 0; status == MERE_OK && t < job->rows; t++) {
        job->values[2 * t] = u[t];
        job->values[2 * t + 1] = u[rows + t];
    }
    free(u);
    return status;
}

static mere_spec *usual_inputs(void) {
    return mere_uniform(.low = 0, .high = 0.5);
}

#define NARMA_OPTIONS(usual_order, usual_a1, usual_a2, usual_c)                                    \
    {                                                                                              \
        {MERE_OPTION(narma, order, MERE_COUNT), .fallback = (usual_order), .min = 1, .max = 10000, \
         .help = "how many steps the system remembers"},                                           \
            {MERE_PARAMETER(narma, a1, usual_a1, "the weight of y")},                              \
            {MERE_PARAMETER(narma, a2, usual_a2, "the weight of y times the sum of its past")},    \
            {MERE_PARAMETER(narma, b, 1.5, "the weight of the product of two inputs")},            \
            {MERE_PARAMETER(narma, c, usual_c, "the constant term")},                              \
            {MERE_OPTION(narma, inputs, MERE_WEIGHTS), .fallback_spec = usual_inputs,              \
             .help = "the distribution of u, or its value at every step"},                         \
            {0},                                                                                   \
    }

static const mere_option narma_options[] = NARMA_OPTIONS(30, 0.2, 0.04, 0.001);
const mere_generator_ops mere_narma_ops = {
    MERE_GENERATOR(narma, .help = "a nonlinear response y to noise u, of order 30 by default"),
    .columns = {"u", "y"},
    .inputs = 1,
    .generate = generate_narma,
};

static const mere_option narma10_options[] = NARMA_OPTIONS(10, 0.3, 0.05, 0.1);
const mere_generator_ops mere_narma10_ops = {
    MERE_GENERATOR(narma10, .help = "the usual NARMA task of order 10 (Atiya and Parlos 2000)"),
    .columns = {"u", "y"},
    .inputs = 1,
    .generate = generate_narma,
};
