// Initialisers: descriptions that become a matrix once its shape is known.
#ifndef MERE_WEIGHTS_WEIGHTS_H
#define MERE_WEIGHTS_WEIGHTS_H

#include "base/random.h"
#include "spec/spec.h"

typedef struct {
    mere_kind kind;      // first, so that a spec's kind leads back here
    bool square;         // other shapes are refused
    bool dense;          // it draws every entry
    bool scales_itself;  // otherwise an option named "radius" is applied after the draw
    // What a failure leaves in *matrix is freed by the caller.
    mere_status (*draw)(const mere_spec *spec, size_t rows, size_t cols, mere_random *random,
                        mere_matrix **matrix);
} mere_weights_ops;

// Every initialiser; the list ends with NULL.
extern const mere_weights_ops *const mere_all_weights[];

// Draws a rows x cols matrix. A given array is shared, or refused if it has another shape.
mere_status mere_weights_draw(const mere_spec *spec, size_t rows, size_t cols, uint64_t seed,
                              mere_matrix **matrix);

// The entries that such a draw is sure to store, without drawing.
double mere_least_entries(const mere_spec *spec, double rows, double cols);

#endif
