// Weights: given arrays, constants and initialisers. `mere help NAME` lists each one's defaults.
#ifndef MERE_WEIGHTS_H
#define MERE_WEIGHTS_H

#include "spec.h"

// Copies the caller's own weights, which are never rescaled. A vector may be a row or a column.
MERE_API mere_spec *mere_weights_from(const mere_array *array);
#define mere_values(row_count, col_count, data)                                                    \
    mere_weights_from(&(mere_array){.rows = (row_count), .cols = (col_count), .values = (data)})

typedef struct {
    const char *written;
    double value;
} mere_constant_options;
#define mere_constant(...) MERE_SPEC(constant, #__VA_ARGS__, __VA_ARGS__)

typedef struct {
    const char *written;
    double scale;
} mere_uniform_options;
#define mere_uniform(...) MERE_SPEC(uniform, #__VA_ARGS__, __VA_ARGS__)

#endif
