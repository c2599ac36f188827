// Initialisers: descriptions that become a matrix once its shape is known.
#ifndef MERE_WEIGHTS_WEIGHTS_H
#define MERE_WEIGHTS_WEIGHTS_H

#include "weights/recipe.h"

// Every initialiser; the list ends with NULL.
extern const mere_weights_ops *const mere_all_weights[];

// Draws a rows x cols matrix. A given array is shared, or refused if it has another shape.
mere_status mere_weights_draw(const mere_spec *spec, size_t rows, size_t cols, uint64_t seed,
                              const mere_progress *progress, mere_matrix **matrix);

// The entries that such a draw is sure to store, without drawing.
double mere_least_entries(const mere_spec *spec, double rows, double cols);

#endif
