// Generators of standard time series. `mere help NAME` lists each one's defaults.
#ifndef MERE_DATASETS_H
#define MERE_DATASETS_H

#include "spec.h"

// clang-format off
typedef struct {
    size_t rows, cols;
    size_t inputs;       // the first so many columns drive the system; 0 if it runs by itself
    double *values;      // row-major, a row for each step
    const char **names;  // of the columns
} mere_dataset;

// Lists the generators, and returns NULL past the last.
MERE_API const mere_kind *mere_generator_at(size_t index);

// Like mere_spec_new, for generators alone. A hyphen may stand for an underscore.
MERE_API mere_spec *mere_generator(const char *name);

// Computes `steps` rows, and takes over `generator`. The seed matters to NARMA and Mackey-Glass,
// and to a `start` that is a random initialiser. On failure *dataset is NULL.
MERE_API mere_status mere_generate(mere_spec *generator, size_t steps, uint64_t seed,
                                   mere_dataset **dataset);
MERE_API void mere_dataset_free(mere_dataset *dataset);

// The same for a series that may take long: the systems that are solved in time report progress.
MERE_API mere_status mere_generate_watched(mere_spec *generator, size_t steps, uint64_t seed,
                                           const mere_progress *progress, mere_dataset **dataset);

// Row 0 is the `start`, unless `discard` rows are dropped first. Rows are `dt` apart in time.
#define MERE_MAP_FIELDS(X) X(mere_spec *, start) X(size_t, discard)
#define MERE_FLOW_FIELDS(X) X(double, dt) MERE_MAP_FIELDS(X)

#define MERE_FIELDS_lorenz(X) MERE_FLOW_FIELDS(X) X(double, sigma) X(double, rho) X(double, beta)
typedef MERE_STRUCT(lorenz) mere_lorenz_options;
#define mere_lorenz(...) MERE_SPEC(lorenz, __VA_ARGS__)

#define MERE_FIELDS_rossler(X) MERE_FLOW_FIELDS(X) X(double, a) X(double, b) X(double, c)
typedef MERE_STRUCT(rossler) mere_rossler_options;
#define mere_rossler(...) MERE_SPEC(rossler, __VA_ARGS__)

#define MERE_FIELDS_multiscroll(X) MERE_FLOW_FIELDS(X) X(double, a) X(double, b) X(double, c)
typedef MERE_STRUCT(multiscroll) mere_multiscroll_options;
#define mere_multiscroll(...) MERE_SPEC(multiscroll, __VA_ARGS__)

#define MERE_FIELDS_double_scroll(X)                                                               \
    MERE_FLOW_FIELDS(X) X(double, r1) X(double, r2) X(double, r4) X(double, ir) X(double, beta)
typedef MERE_STRUCT(double_scroll) mere_double_scroll_options;
#define mere_double_scroll(...) MERE_SPEC(double_scroll, __VA_ARGS__)

#define MERE_FIELDS_rabinovich_fabrikant(X) MERE_FLOW_FIELDS(X) X(double, alpha) X(double, gamma)
typedef MERE_STRUCT(rabinovich_fabrikant) mere_rabinovich_fabrikant_options;
#define mere_rabinovich_fabrikant(...) MERE_SPEC(rabinovich_fabrikant, __VA_ARGS__)

#define MERE_FIELDS_lorenz96(X) MERE_FLOW_FIELDS(X) X(size_t, variables) X(double, forcing)
typedef MERE_STRUCT(lorenz96) mere_lorenz96_options;
#define mere_lorenz96(...) MERE_SPEC(lorenz96, __VA_ARGS__)

#define MERE_FIELDS_multiscale_lorenz96(X)                                                         \
    MERE_FLOW_FIELDS(X) X(size_t, variables) X(size_t, fast) X(size_t, fastest) X(double, forcing) \
    X(double, h) X(double, b) X(double, c) X(double, d) X(double, e) X(double, g)
typedef MERE_STRUCT(multiscale_lorenz96) mere_multiscale_lorenz96_options;
#define mere_multiscale_lorenz96(...) MERE_SPEC(multiscale_lorenz96, __VA_ARGS__)

#define MERE_FIELDS_kuramoto_sivashinsky(X) MERE_FLOW_FIELDS(X) X(size_t, points) X(double, length)
typedef MERE_STRUCT(kuramoto_sivashinsky) mere_kuramoto_sivashinsky_options;
#define mere_kuramoto_sivashinsky(...) MERE_SPEC(kuramoto_sivashinsky, __VA_ARGS__)

#define MERE_FIELDS_mackey_glass(X)                                                                \
    MERE_FLOW_FIELDS(X) X(double, tau) X(double, a) X(double, b) X(double, exponent)               \
    X(mere_spec *, history)
typedef MERE_STRUCT(mackey_glass) mere_mackey_glass_options;
#define mere_mackey_glass(...) MERE_SPEC(mackey_glass, __VA_ARGS__)

#define MERE_FIELDS_henon(X) MERE_MAP_FIELDS(X) X(double, a) X(double, b)
typedef MERE_STRUCT(henon) mere_henon_options;
#define mere_henon(...) MERE_SPEC(henon, __VA_ARGS__)

#define MERE_FIELDS_logistic(X) MERE_MAP_FIELDS(X) X(double, r)
typedef MERE_STRUCT(logistic) mere_logistic_options;
#define mere_logistic(...) MERE_SPEC(logistic, __VA_ARGS__)

#define MERE_FIELDS_mso(X) X(size_t, waves) X(mere_spec *, frequencies) X(bool, normalise)
typedef MERE_STRUCT(mso) mere_mso_options;
#define mere_mso(...) MERE_SPEC(mso, __VA_ARGS__)

#define MERE_FIELDS_narma(X)                                                                       \
    X(size_t, order) X(double, a1) X(double, a2) X(double, b) X(double, c) X(mere_spec *, inputs)
typedef MERE_STRUCT(narma) mere_narma_options;
#define mere_narma(...) MERE_SPEC(narma, __VA_ARGS__)

#define MERE_FIELDS_narma10 MERE_FIELDS_narma
typedef mere_narma_options mere_narma10_options;
#define mere_narma10(...) MERE_SPEC(narma10, __VA_ARGS__)

#endif
