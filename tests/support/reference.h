// Builds layers from the weights in a reference vector, and compares what they compute.
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "support/vectors.h"

// Sets a weights option to an array of the file, and returns the layer.
mere_spec *with_array(mere_spec *layer, const char *option, vectors *file, const char *path);

// A cell with the file's W, Win, bias and x0, as far as it has them, each name ending in `suffix`.
mere_spec *reference_cell(const char *type, vectors *file, const char *suffix);

// Checks that the layer, which it frees, turns the file's "inputs" into the array at `path`: in
// both precisions and on every instruction set, as one stream and as many side by side.
void assert_layer_matches(mere_spec *layer, vectors *file, const char *path);

// What one layer, which it frees, makes of rows x width values. The caller frees the result.
double *applied(mere_spec *layer, size_t rows, size_t width, const double *inputs);

#endif
