// The reference vectors in tests/vectors. Anything absent or malformed fails the test.
#ifndef TESTS_SUPPORT_VECTORS_H
#define TESTS_SUPPORT_VECTORS_H

#include "support/check.h"

typedef struct vectors vectors;

// Opens tests/vectors/NAME.json, where NAME is such as "rate/jl_esn_states".
vectors *vectors_open(const char *name);
void vectors_close(vectors *file);

// A path is keys and list positions joined by dots, such as "params.leak" or "rls.0.W_out".
bool vectors_has(const vectors *file, const char *path);
double vectors_number(const vectors *file, const char *path);
const char *vectors_text(const vectors *file, const char *path);

// A number is 1 x 1 and a flat list is one row. The values last until the file is closed.
mere_array vectors_array(vectors *file, const char *path);
mere_spec *vectors_weights(vectors *file, const char *path);

// Compares `got` with the whole of the array at `path`.
#define assert_matches(got, file, path, tolerance)                                                 \
    check_matches(got, file, path, tolerance, __FILE__, __LINE__)
void check_matches(const double *got, vectors *file, const char *path, double tolerance,
                   const char *source, int line);

#endif
