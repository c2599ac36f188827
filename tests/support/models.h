// Shorthands for building and running models in tests. Any failure fails the test.
#ifndef TESTS_SUPPORT_MODELS_H
#define TESTS_SUPPORT_MODELS_H

#include "support/check.h"

mere_model *built(mere_spec *network);
mere_state *rested(const mere_model *model);

// These return arrays that the caller frees. A NULL state starts from rest.
double *outputs_of(const mere_model *model, mere_state *state, size_t rows, const double *inputs);
double *stepped_outputs_of(const mere_model *model, mere_state *state, size_t rows,
                           const double *inputs);

#endif
