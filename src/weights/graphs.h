// What random graphs share: a topology places the edges, and these options weigh them.
#ifndef MERE_WEIGHTS_GRAPHS_H
#define MERE_WEIGHTS_GRAPHS_H

#include "weights/recipe.h"

// How every graph's options begin.
#define MERE_FIELDS_graph MERE_GRAPH_FIELDS
typedef MERE_STRUCT(graph) mere_graph_options;

// clang-format off
#define MERE_GRAPH_OPTIONS                                                                         \
    {MERE_OPTION(graph, radius, MERE_REAL), .optional = true, MERE_NOT_NEGATIVE,                   \
     .help = "the spectral radius; 0.9 for a square matrix given neither scale nor entries"},      \
    {MERE_OPTION(graph, density, MERE_REAL), .optional = true, MERE_SHARE,                         \
     .help = "the share of possible connections that exist; degree decides if absent"},            \
    {MERE_OPTION(graph, degree, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,   \
     .help = "connections for each neuron; 10, or as many as fit, if absent"},                     \
    {MERE_OPTION(graph, entries, MERE_WEIGHTS), .fallback_spec = mere_unit_uniform,                \
     .help = "the distribution of the weights"},                                                   \
    {MERE_OPTION(graph, scale, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,                       \
     .help = "multiplies the weights"},                                                            \
    {MERE_OPTION(graph, ei_ratio, MERE_REAL), .optional = true, MERE_SHARE,                        \
     .help = "the chance of a positive sign; if absent, signs stay as drawn, or 0.8 with dale"},   \
    {MERE_OPTION(graph, inhibition, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,                  \
     .help = "multiplies the negative weights"},                                                   \
    {MERE_OPTION(graph, dale, MERE_FLAG),                                                          \
     .help = "Dale's law: all weights from one neuron have the same sign"},                        \
    {MERE_OPTION(graph, excitatory_first, MERE_FLAG),                                              \
     .help = "with dale: exactly the first ei_ratio of the neurons excite"},                       \
    {MERE_OPTION(graph, allow_acyclic, MERE_FLAG),                                                 \
     .help = "leave a graph without loops, whose radius is 0, unscaled instead of refusing it"},    \
    {MERE_OPTION(graph, approximate, MERE_FLAG),                                                   \
     .help = "take the radius from the circular law, without eigenvalues (Gallicchio 2020)"}
// clang-format on

#define MERE_GRAPH(name, text)                                                                     \
    MERE_INITIALISER(name, .check = mere_check_graph, .help = (text)), .scales_itself = true

mere_status mere_check_graph(const mere_spec *spec);

// The mean number of edges for each of `neurons` that could have `places`, if memory allows them.
mere_status mere_graph_degree(const mere_spec *spec, size_t neurons, size_t places, double *degree);

// Gives each entry its weight and sign, and scales them all. NULL stands for a failed allocation.
mere_status mere_weigh_graph(const mere_spec *spec, mere_drawing *draw, mere_matrix *matrix);

#endif
