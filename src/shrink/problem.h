// All that is known of the model to shrink and its data, whatever size is tried.
#ifndef MERE_SHRINK_PROBLEM_H
#define MERE_SHRINK_PROBLEM_H

#include "finetune/reference.h"

typedef struct {
    size_t layer;  // its number, which is the same in every smaller model
    size_t neurons;
    size_t degree;        // recurrent weights for each neuron, on average
    double radius;        // of those
    bool fed_by_neurons;  // so its input narrows too
} mere_reservoir;

typedef struct {
    mere_shrink_options options;
    mere_reference reference;
    mere_model *base;  // a changeable copy of the original
    mere_reservoir *reservoirs;
    size_t reservoir_count, neurons;
} mere_problem;

mere_status mere_check_tolerance(double tolerance);

// Finds the reservoirs, and refuses what cannot be shrunk. Release the problem even after a
// failure.
mere_status mere_problem_init(mere_problem *problem, const mere_model *model,
                              const mere_series *series, size_t count,
                              const mere_shrink_options *options);

// Divides the data, and measures the original on it.
mere_status mere_problem_measure(mere_problem *problem);
void mere_problem_release(mere_problem *problem);

// A reservoir's share of so many neurons in all, which is at least 1.
size_t mere_problem_share(const mere_problem *problem, size_t reservoir, size_t neurons);

// The fewest neurons that a search may end with.
size_t mere_problem_least(const mere_problem *problem);

#endif
