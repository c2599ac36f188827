// Generators: descriptions that become a series once its length is known.
#ifndef MERE_DATASETS_GENERATOR_H
#define MERE_DATASETS_GENERATOR_H

#include "base/memory.h"
#include "weights/recipe.h"

typedef struct {
    const mere_spec *spec;
    size_t rows, cols;
    double *values;  // zeros, but for the start in row 0
    mere_random random;
    const mere_progress *progress;
} mere_generation;

typedef struct {
    mere_kind kind;  // first, so that a spec's kind leads back here
    const char *columns[4];
    const char *counted_by;  // or the option that counts the columns, which are then x1, x2 ...
    size_t inputs;
    // A failure need not be reported if it leaves values that are not finite.
    mere_status (*generate)(mere_generation *job);
    // the time derivative, for mere_integrate_flow
    void (*slope)(const void *options, const double *x, double *dx);
} mere_generator_ops;

#define MERE_GENERATOR(name, ...)                                                                  \
    .kind = {MERE_KIND(name, MERE_FAMILY_OTHER, name##_options), __VA_ARGS__}

#define MERE_DT_OPTION(kind, usual)                                                                \
    MERE_OPTION(kind, dt, MERE_REAL), .fallback = (usual), MERE_POSITIVE,                          \
                                      .help = "the time between rows"
#define MERE_DISCARD_OPTION(kind)                                                                  \
    MERE_OPTION(kind, discard, MERE_COUNT), .help = "rows to drop from the beginning"
#define MERE_START_OPTION(kind) MERE_OPTION(kind, start, MERE_WEIGHTS), .help = "the first state"
#define MERE_PARAMETER(kind, field, usual, text)                                                   \
    MERE_OPTION(kind, field, MERE_REAL), .fallback = (usual), .help = (text)

// Limits the work for one row, so that an absurd `dt` is refused instead of running for hours.
enum { MERE_MOST_SUBSTEPS = 100000 };

// Reports progress at every 256th row.
static inline mere_status mere_generation_report(const mere_generation *job, size_t row) {
    return row % 256 ? MERE_OK
                     : mere_report(job->progress, "generating", (double)row / (double)job->rows);
}

// Fills the rows by solving dx/dt = slope(x).
mere_status mere_integrate_flow(mere_generation *job);

// The same for a system of `size` variables, from x, of which the rows show only the first.
mere_status mere_integrate_observed(mere_generation *job, size_t size, const double *start);

// Draws the `count` values of a weights option into `values`.
mere_status mere_generation_draw(mere_generation *job, const char *option, size_t count,
                                 double *values);

extern const mere_generator_ops mere_lorenz_ops, mere_rossler_ops, mere_multiscroll_ops,
    mere_double_scroll_ops, mere_rabinovich_fabrikant_ops, mere_lorenz96_ops,
    mere_kuramoto_sivashinsky_ops, mere_mackey_glass_ops, mere_henon_ops, mere_logistic_ops,
    mere_mso_ops, mere_narma_ops, mere_narma10_ops, mere_multiscale_lorenz96_ops;

#endif
