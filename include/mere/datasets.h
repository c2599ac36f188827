// Generators of standard time series. `mere help NAME` lists each one's defaults.
#ifndef MERE_DATASETS_H
#define MERE_DATASETS_H

#include "spec.h"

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
#define MERE_MAP_FIELDS                                                                            \
    mere_spec *start;                                                                              \
    size_t discard
#define MERE_FLOW_FIELDS                                                                           \
    double dt;                                                                                     \
    MERE_MAP_FIELDS

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    double sigma, rho, beta;
} mere_lorenz_options;
#define mere_lorenz(...) MERE_SPEC(lorenz, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    double a, b, c;
} mere_rossler_options;
#define mere_rossler(...) MERE_SPEC(rossler, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    double a, b, c;
} mere_multiscroll_options;
#define mere_multiscroll(...) MERE_SPEC(multiscroll, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    double r1, r2, r4, ir, beta;
} mere_double_scroll_options;
#define mere_double_scroll(...) MERE_SPEC(double_scroll, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    double alpha, gamma;
} mere_rabinovich_fabrikant_options;
#define mere_rabinovich_fabrikant(...) MERE_SPEC(rabinovich_fabrikant, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    size_t variables;
    double forcing;
} mere_lorenz96_options;
#define mere_lorenz96(...) MERE_SPEC(lorenz96, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    size_t points;
    double length;
} mere_kuramoto_sivashinsky_options;
#define mere_kuramoto_sivashinsky(...) MERE_SPEC(kuramoto_sivashinsky, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_FLOW_FIELDS;
    double tau, a, b, exponent;
    mere_spec *history;
} mere_mackey_glass_options;
#define mere_mackey_glass(...) MERE_SPEC(mackey_glass, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_MAP_FIELDS;
    double a, b;
} mere_henon_options;
#define mere_henon(...) MERE_SPEC(henon, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_MAP_FIELDS;
    double r;
} mere_logistic_options;
#define mere_logistic(...) MERE_SPEC(logistic, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    size_t waves;
    mere_spec *frequencies;
    bool normalise;
} mere_mso_options;
#define mere_mso(...) MERE_SPEC(mso, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    size_t order;
    double a1, a2, b, c;
    mere_spec *inputs;
} mere_narma_options;
#define mere_narma(...) MERE_SPEC(narma, #__VA_ARGS__, __VA_ARGS__)

typedef mere_narma_options mere_narma10_options;
#define mere_narma10(...) MERE_SPEC(narma10, #__VA_ARGS__, __VA_ARGS__)

#endif
