// Weights: given arrays, constants and initialisers. `mere help NAME` lists each one's defaults.
#ifndef MERE_WEIGHTS_H
#define MERE_WEIGHTS_H

#include "spec.h"

// clang-format off
// Copies the caller's own weights, which are never rescaled. A vector may be a row or a column.
MERE_API mere_spec *mere_weights_from(const mere_array *array);
#define mere_values(row_count, col_count, data)                                                    \
    mere_weights_from(&(mere_array){.rows = (row_count), .cols = (col_count), .values = (data)})

// Shows the weights that mere_weights_from was given. The view lasts as long as the spec.
MERE_API mere_status mere_weights_given(const mere_spec *weights, mere_array *array);

#define MERE_FIELDS_constant(X) X(double, value)
typedef MERE_STRUCT(constant) mere_constant_options;
#define mere_constant(...) MERE_SPEC(constant, __VA_ARGS__)

#define MERE_FIELDS_uniform(X) X(double, scale) X(double, low) X(double, high) X(double, radius)
typedef MERE_STRUCT(uniform) mere_uniform_options;
#define mere_uniform(...) MERE_SPEC(uniform, __VA_ARGS__)

#define MERE_FIELDS_normal(X) X(double, scale) X(double, mean) X(double, radius)
typedef MERE_STRUCT(normal) mere_normal_options;
#define mere_normal(...) MERE_SPEC(normal, __VA_ARGS__)

#define MERE_FIELDS_log_uniform(X) X(double, low) X(double, high)
typedef MERE_STRUCT(log_uniform) mere_log_uniform_options;
#define mere_log_uniform(...) MERE_SPEC(log_uniform, __VA_ARGS__)

typedef enum { MERE_SIGNS_RANDOM, MERE_SIGNS_REGULAR, MERE_SIGNS_PI } mere_sign_pattern;
#define MERE_FIELDS_signs(X)                                                                       \
    X(mere_spec *, weight) X(mere_sign_pattern, pattern) X(double, positive)                       \
    X(mere_spec *, strides) X(size_t, start)
typedef MERE_STRUCT(signs) mere_signs_options;
#define mere_signs(...) MERE_SPEC(signs, __VA_ARGS__)

#define MERE_FIELDS_scaled(X)                                                                      \
    X(mere_spec *, weights) X(mere_spec *, columns) X(mere_spec *, offsets) X(double, radius)
typedef MERE_STRUCT(scaled) mere_scaled_options;
#define mere_scaled(...) MERE_SPEC(scaled, __VA_ARGS__)

// ---- Random graphs. All take these options, which say how many edges there are and weigh them.
#define MERE_GRAPH_FIELDS(X)                                                                       \
    X(double, radius) X(double, density) X(size_t, degree) X(mere_spec *, entries)                 \
    X(double, scale) X(double, ei_ratio) X(double, inhibition) X(bool, dale)                       \
    X(bool, excitatory_first) X(bool, allow_acyclic) X(bool, approximate)

#define MERE_FIELDS_sparse(X) MERE_GRAPH_FIELDS(X) X(bool, per_column)
typedef MERE_STRUCT(sparse) mere_sparse_options;
#define mere_sparse(...) MERE_SPEC(sparse, __VA_ARGS__)

#define MERE_FIELDS_erdos_renyi(X) MERE_GRAPH_FIELDS(X) X(bool, ring)
typedef MERE_STRUCT(erdos_renyi) mere_erdos_renyi_options;
#define mere_erdos_renyi(...) MERE_SPEC(erdos_renyi, __VA_ARGS__)

#define MERE_FIELDS_small_world(X)                                                                 \
    MERE_GRAPH_FIELDS(X) X(double, rewiring) X(bool, mutual) X(bool, one_way)
typedef MERE_STRUCT(small_world) mere_small_world_options;
#define mere_small_world(...) MERE_SPEC(small_world, __VA_ARGS__)

#define MERE_FIELDS_scale_free(X) MERE_GRAPH_FIELDS(X)
typedef MERE_STRUCT(scale_free) mere_scale_free_options;
#define mere_scale_free(...) MERE_SPEC(scale_free, __VA_ARGS__)

#define MERE_FIELDS_clustered(X) MERE_GRAPH_FIELDS(X) X(size_t, clusters) X(double, between)
typedef MERE_STRUCT(clustered) mere_clustered_options;
#define mere_clustered(...) MERE_SPEC(clustered, __VA_ARGS__)

// ---- Lines and cycles.
#define MERE_FIELDS_delay_line(X) X(mere_spec *, weight) X(size_t, shift)
typedef MERE_STRUCT(delay_line) mere_delay_line_options;
#define mere_delay_line(...) MERE_SPEC(delay_line, __VA_ARGS__)

#define MERE_FIELDS_delay_line_backward(X)                                                         \
    X(mere_spec *, weight) X(mere_spec *, back) X(size_t, shift) X(size_t, back_shift)             \
    X(double, radius)
typedef MERE_STRUCT(delay_line_backward) mere_delay_line_backward_options;
#define mere_delay_line_backward(...) MERE_SPEC(delay_line_backward, __VA_ARGS__)

#define MERE_FIELDS_self_loop_delay_line_backward(X)                                               \
    X(mere_spec *, weight) X(mere_spec *, back) X(mere_spec *, self) X(size_t, shift)              \
    X(size_t, back_shift) X(double, radius)
typedef MERE_STRUCT(self_loop_delay_line_backward) mere_self_loop_delay_line_backward_options;
#define mere_self_loop_delay_line_backward(...)                                                    \
    MERE_SPEC(self_loop_delay_line_backward, __VA_ARGS__)

#define MERE_FIELDS_self_loop_forward(X)                                                           \
    X(mere_spec *, weight) X(mere_spec *, self) X(size_t, shift) X(double, radius)
typedef MERE_STRUCT(self_loop_forward) mere_self_loop_forward_options;
#define mere_self_loop_forward(...) MERE_SPEC(self_loop_forward, __VA_ARGS__)

#define MERE_FIELDS_simple_cycle(X) X(mere_spec *, weight) X(double, radius)
typedef MERE_STRUCT(simple_cycle) mere_simple_cycle_options;
#define mere_simple_cycle(...) MERE_SPEC(simple_cycle, __VA_ARGS__)

#define MERE_FIELDS_cycle_jumps(X)                                                                 \
    X(mere_spec *, weight) X(mere_spec *, jump) X(size_t, jump_size) X(double, radius)
typedef MERE_STRUCT(cycle_jumps) mere_cycle_jumps_options;
#define mere_cycle_jumps(...) MERE_SPEC(cycle_jumps, __VA_ARGS__)

#define MERE_FIELDS_double_cycle(X) X(mere_spec *, weight) X(mere_spec *, back) X(double, radius)
typedef MERE_STRUCT(double_cycle) mere_double_cycle_options;
#define mere_double_cycle(...) MERE_SPEC(double_cycle, __VA_ARGS__)

#define MERE_FIELDS_true_double_cycle(X)                                                           \
    X(mere_spec *, weight) X(mere_spec *, back) X(double, radius)
typedef MERE_STRUCT(true_double_cycle) mere_true_double_cycle_options;
#define mere_true_double_cycle(...) MERE_SPEC(true_double_cycle, __VA_ARGS__)

#define MERE_FIELDS_self_loop_cycle(X) X(mere_spec *, weight) X(mere_spec *, self) X(double, radius)
typedef MERE_STRUCT(self_loop_cycle) mere_self_loop_cycle_options;
#define mere_self_loop_cycle(...) MERE_SPEC(self_loop_cycle, __VA_ARGS__)

#define MERE_FIELDS_self_loop_backward_cycle(X)                                                    \
    X(mere_spec *, weight) X(mere_spec *, back) X(mere_spec *, self) X(double, radius)
typedef MERE_STRUCT(self_loop_backward_cycle) mere_self_loop_backward_cycle_options;
#define mere_self_loop_backward_cycle(...) MERE_SPEC(self_loop_backward_cycle, __VA_ARGS__)

// ---- Other reservoirs.
#define MERE_FIELDS_diagonal(X) X(mere_spec *, weight) X(double, radius)
typedef MERE_STRUCT(diagonal) mere_diagonal_options;
#define mere_diagonal(...) MERE_SPEC(diagonal, __VA_ARGS__)

#define MERE_FIELDS_block_diagonal(X) X(mere_spec *, weight) X(size_t, size) X(double, radius)
typedef MERE_STRUCT(block_diagonal) mere_block_diagonal_options;
#define mere_block_diagonal(...) MERE_SPEC(block_diagonal, __VA_ARGS__)

#define MERE_FIELDS_permutation(X)                                                                 \
    X(mere_spec *, weight) X(mere_spec *, order) X(bool, connected) X(bool, cut) X(double, radius)
typedef MERE_STRUCT(permutation) mere_permutation_options;
#define mere_permutation(...) MERE_SPEC(permutation, __VA_ARGS__)

#define MERE_FIELDS_band(X)                                                                        \
    X(double, radius) X(double, density) X(mere_spec *, entries) X(bool, lower) X(bool, toeplitz)
typedef MERE_STRUCT(band) mere_band_options;
#define mere_band(...) MERE_SPEC(band, __VA_ARGS__)

#define MERE_FIELDS_orthogonal(X) X(double, radius)
typedef MERE_STRUCT(orthogonal) mere_orthogonal_options;
#define mere_orthogonal(...) MERE_SPEC(orthogonal, __VA_ARGS__)

#define MERE_FIELDS_wigner(X) X(double, scale) X(double, diagonal_scale) X(double, radius)
typedef MERE_STRUCT(wigner) mere_wigner_options;
#define mere_wigner(...) MERE_SPEC(wigner, __VA_ARGS__)

#define MERE_FIELDS_pseudo_svd(X) X(double, largest) X(double, density) X(bool, sorted)
typedef MERE_STRUCT(pseudo_svd) mere_pseudo_svd_options;
#define mere_pseudo_svd(...) MERE_SPEC(pseudo_svd, __VA_ARGS__)

#define MERE_FIELDS_hyperbolic(X) X(double, radius) X(double, sigma) X(size_t, degree)
typedef MERE_STRUCT(hyperbolic) mere_hyperbolic_options;
#define mere_hyperbolic(...) MERE_SPEC(hyperbolic, __VA_ARGS__)

// ---- Input weights.
#define MERE_FIELDS_weighted(X) X(mere_spec *, entries)
typedef MERE_STRUCT(weighted) mere_weighted_options;
#define mere_weighted(...) MERE_SPEC(weighted, __VA_ARGS__)

#define MERE_FIELDS_informed(X)                                                                    \
    X(size_t, model_inputs) X(double, gamma) X(mere_spec *, entries) X(bool, model_first)
typedef MERE_STRUCT(informed) mere_informed_options;
#define mere_informed(...) MERE_SPEC(informed, __VA_ARGS__)

#define MERE_FIELDS_mapping(X) X(double, amplitude) X(double, divisor) X(double, parameter)
#define MERE_FIELDS_chebyshev_mapping MERE_FIELDS_mapping
#define MERE_FIELDS_logistic_mapping MERE_FIELDS_mapping
#define MERE_FIELDS_block_logistic_mapping MERE_FIELDS_mapping
typedef MERE_STRUCT(mapping) mere_mapping_options, mere_chebyshev_mapping_options,
    mere_logistic_mapping_options, mere_block_logistic_mapping_options;
#define mere_chebyshev_mapping(...) MERE_SPEC(chebyshev_mapping, __VA_ARGS__)
#define mere_logistic_mapping(...) MERE_SPEC(logistic_mapping, __VA_ARGS__)
#define mere_block_logistic_mapping(...) MERE_SPEC(block_logistic_mapping, __VA_ARGS__)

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
