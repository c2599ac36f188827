// Compiles and runs a model's exported C.
#ifndef TESTS_SUPPORT_EXPORTED_H
#define TESTS_SUPPORT_EXPORTED_H

#include "support/folder.h"

#define STRICT "-Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Werror"
#define STRICT_C99 "-std=c99 -Wpedantic " STRICT
#define STRICT_CXX "-xc++ -std=c++11 " STRICT
#define EXPORT_DRIVER "-I. '" MERE_TESTS_FOLDER "/programs/run_exported.c' model.c -lm"

// Exports the model in its own precision. gcc, clang and g++ must take it without a warning, and
// from rest both programs must give the library's outputs, as assert_all_close compares them. A
// failure leaves the test in a folder that holds model.c.
void assert_export_matches(const mere_model *model, size_t rows, const double *inputs,
                           double tolerance);

// Runs a command that builds and runs EXPORT_DRIVER on the model.c of the current folder, and
// returns the outputs, which the caller frees.
double *run_exported(const char *command, const mere_model *model, size_t rows,
                     const double *inputs);

#endif
