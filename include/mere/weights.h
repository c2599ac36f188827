// Weights: given arrays, constants and initialisers. `mere help NAME` lists each one's defaults.
#ifndef MERE_WEIGHTS_H
#define MERE_WEIGHTS_H

#include "spec.h"

// Copies the caller's own weights, which are never rescaled. A vector may be a row or a column.
MERE_API mere_spec *mere_weights_from(const mere_array *array);
#define mere_values(row_count, col_count, data)                                                    \
    mere_weights_from(&(mere_array){.rows = (row_count), .cols = (col_count), .values = (data)})

// Shows the weights that mere_weights_from was given. The view lasts as long as the spec.
MERE_API mere_status mere_weights_given(const mere_spec *weights, mere_array *array);

typedef struct {
    const char *written;
    double value;
} mere_constant_options;
#define mere_constant(...) MERE_SPEC(constant, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double scale, low, high, radius;
} mere_uniform_options;
#define mere_uniform(...) MERE_SPEC(uniform, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double scale, mean, radius;
} mere_normal_options;
#define mere_normal(...) MERE_SPEC(normal, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double low, high;
} mere_log_uniform_options;
#define mere_log_uniform(...) MERE_SPEC(log_uniform, #__VA_ARGS__, __VA_ARGS__)

// ---- Random graphs. All take these options, which say how many edges there are and weigh them.
#define MERE_GRAPH_FIELDS                                                                          \
    double radius, density;                                                                        \
    size_t degree;                                                                                 \
    mere_spec *entries;                                                                            \
    double scale, ei_ratio, inhibition;                                                            \
    bool dale, excitatory_first, allow_acyclic

typedef struct {
    const char *written;
    MERE_GRAPH_FIELDS;
    bool per_column;
} mere_sparse_options;
#define mere_sparse(...) MERE_SPEC(sparse, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_GRAPH_FIELDS;
    bool ring;
} mere_erdos_renyi_options;
#define mere_erdos_renyi(...) MERE_SPEC(erdos_renyi, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_GRAPH_FIELDS;
    double rewiring;
    bool mutual, one_way;
} mere_small_world_options;
#define mere_small_world(...) MERE_SPEC(small_world, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_GRAPH_FIELDS;
} mere_scale_free_options;
#define mere_scale_free(...) MERE_SPEC(scale_free, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    MERE_GRAPH_FIELDS;
    size_t clusters;
    double between;
} mere_clustered_options;
#define mere_clustered(...) MERE_SPEC(clustered, #__VA_ARGS__, __VA_ARGS__)

// Draws what an initialiser describes into `values`: rows x cols, dense and row-major.
MERE_API mere_status mere_weights_fill(const mere_spec *weights, size_t rows, size_t cols,
                                       uint64_t seed, double *values);

// The largest modulus among the eigenvalues of leak W + (1 - leak) I, to one part in a million.
// A leak of 1 gives the spectral radius of W, and a smaller one the effective radius (Jaeger 2007).
MERE_API mere_status mere_spectral_radius(const mere_array *weights, double leak, double *radius);

#endif
