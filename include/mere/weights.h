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

typedef enum { MERE_SIGNS_RANDOM, MERE_SIGNS_REGULAR, MERE_SIGNS_PI } mere_sign_pattern;
typedef struct {
    const char *written;
    mere_spec *weight;
    mere_sign_pattern pattern;
    double positive;
    mere_spec *strides;
    size_t start;
} mere_signs_options;
#define mere_signs(...) MERE_SPEC(signs, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weights, *columns, *offsets;
    double radius;
} mere_scaled_options;
#define mere_scaled(...) MERE_SPEC(scaled, #__VA_ARGS__, __VA_ARGS__)

// ---- Random graphs. All take these options, which say how many edges there are and weigh them.
#define MERE_GRAPH_FIELDS                                                                          \
    double radius, density;                                                                        \
    size_t degree;                                                                                 \
    mere_spec *entries;                                                                            \
    double scale, ei_ratio, inhibition;                                                            \
    bool dale, excitatory_first, allow_acyclic, approximate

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

// ---- Lines and cycles.
typedef struct {
    const char *written;
    mere_spec *weight;
    size_t shift;
} mere_delay_line_options;
#define mere_delay_line(...) MERE_SPEC(delay_line, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *back;
    size_t shift, back_shift;
    double radius;
} mere_delay_line_backward_options;
#define mere_delay_line_backward(...) MERE_SPEC(delay_line_backward, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *back, *self;
    size_t shift, back_shift;
    double radius;
} mere_self_loop_delay_line_backward_options;
#define mere_self_loop_delay_line_backward(...)                                                    \
    MERE_SPEC(self_loop_delay_line_backward, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *self;
    size_t shift;
    double radius;
} mere_self_loop_forward_options;
#define mere_self_loop_forward(...) MERE_SPEC(self_loop_forward, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight;
    double radius;
} mere_simple_cycle_options;
#define mere_simple_cycle(...) MERE_SPEC(simple_cycle, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *jump;
    size_t jump_size;
    double radius;
} mere_cycle_jumps_options;
#define mere_cycle_jumps(...) MERE_SPEC(cycle_jumps, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *back;
    double radius;
} mere_double_cycle_options;
#define mere_double_cycle(...) MERE_SPEC(double_cycle, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *back;
    double radius;
} mere_true_double_cycle_options;
#define mere_true_double_cycle(...) MERE_SPEC(true_double_cycle, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *self;
    double radius;
} mere_self_loop_cycle_options;
#define mere_self_loop_cycle(...) MERE_SPEC(self_loop_cycle, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *back, *self;
    double radius;
} mere_self_loop_backward_cycle_options;
#define mere_self_loop_backward_cycle(...)                                                         \
    MERE_SPEC(self_loop_backward_cycle, #__VA_ARGS__, __VA_ARGS__)

// ---- Other reservoirs.
typedef struct {
    const char *written;
    mere_spec *weight;
    double radius;
} mere_diagonal_options;
#define mere_diagonal(...) MERE_SPEC(diagonal, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight;
    size_t size;
    double radius;
} mere_block_diagonal_options;
#define mere_block_diagonal(...) MERE_SPEC(block_diagonal, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    mere_spec *weight, *order;
    bool connected, cut;
    double radius;
} mere_permutation_options;
#define mere_permutation(...) MERE_SPEC(permutation, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double radius, density;
    mere_spec *entries;
    bool lower, toeplitz;
} mere_band_options;
#define mere_band(...) MERE_SPEC(band, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double radius;
} mere_orthogonal_options;
#define mere_orthogonal(...) MERE_SPEC(orthogonal, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double scale, diagonal_scale, radius;
} mere_wigner_options;
#define mere_wigner(...) MERE_SPEC(wigner, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double largest, density;
    bool sorted;
} mere_pseudo_svd_options;
#define mere_pseudo_svd(...) MERE_SPEC(pseudo_svd, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double radius, sigma;
    size_t degree;
} mere_hyperbolic_options;
#define mere_hyperbolic(...) MERE_SPEC(hyperbolic, #__VA_ARGS__, __VA_ARGS__)

// ---- Input weights.
typedef struct {
    const char *written;
    mere_spec *entries;
} mere_weighted_options;
#define mere_weighted(...) MERE_SPEC(weighted, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    size_t model_inputs;
    double gamma;
    mere_spec *entries;
    bool model_first;
} mere_informed_options;
#define mere_informed(...) MERE_SPEC(informed, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double amplitude, divisor, parameter;
} mere_mapping_options;
typedef mere_mapping_options mere_chebyshev_mapping_options, mere_logistic_mapping_options,
    mere_block_logistic_mapping_options;
#define mere_chebyshev_mapping(...) MERE_SPEC(chebyshev_mapping, #__VA_ARGS__, __VA_ARGS__)
#define mere_logistic_mapping(...) MERE_SPEC(logistic_mapping, #__VA_ARGS__, __VA_ARGS__)
#define mere_block_logistic_mapping(...)                                                           \
    MERE_SPEC(block_logistic_mapping, #__VA_ARGS__, __VA_ARGS__)

// Draws what an initialiser describes into `values`: rows x cols, dense and row-major.
MERE_API mere_status mere_weights_fill(const mere_spec *weights, size_t rows, size_t cols,
                                       uint64_t seed, double *values);

// Draws the same as given weights, which stay sparse where they are; mere_weights_given shows them.
MERE_API mere_spec *mere_weights_drawn(const mere_spec *weights, size_t rows, size_t cols,
                                       uint64_t seed);

// The largest modulus among the eigenvalues of leak W + (1 - leak) I, to one part in a million.
// A leak of 1 gives the spectral radius of W, and a smaller one the effective radius (Jaeger 2007).
MERE_API mere_status mere_spectral_radius(const mere_array *weights, double leak, double *radius);

#endif
