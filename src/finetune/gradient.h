// The gradient of a loss with respect to all weights, by backpropagation through time (Werbos
// 1990).
#ifndef MERE_FINETUNE_GRADIENT_H
#define MERE_FINETUNE_GRADIENT_H

#include "finetune/parameters.h"

// Some steps of one of the subset's pieces, run from rest.
typedef struct {
    size_t piece, skipped, steps;
    size_t first, stop;  // the scored rows that count
    size_t open_steps;   // after so many, the outputs come back as the inputs
} mere_window;

mere_window mere_whole_piece(const mere_subset *subset, size_t piece);

// outputs = weights (features x factors - mean) + bias
typedef struct {
    const double *weights, *mean, *bias;
} mere_linear_map;

typedef struct {
    const mere_parameters *parameters;
    const mere_holdout *holdout;
    mere_precision precision;
    size_t most_steps, most_windows;  // in one window, and in one call

    // With these, the outputs are logits and the loss is their cross-entropy, times the weight of
    // the true class. Otherwise it is the squared error of standardised targets.
    const double *class_weights;
    bool closes;  // some windows close the loop
} mere_backprop_options;

typedef struct mere_backprop mere_backprop;

// Free it even after a failure.
mere_status mere_backprop_new(const mere_backprop_options *options, mere_backprop **backprop);
void mere_backprop_free(mere_backprop *backprop);

// Returns the loss, summed over the windows at the weights that were last set. Writes its gradient
// with respect to the coordinates, then the readout's weights, then its bias.
double mere_backpropagate(mere_backprop *backprop, const mere_window *windows, size_t count,
                          mere_linear_map readout, double *gradient);

#endif
