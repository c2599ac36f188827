// Explicit Runge-Kutta methods with fixed steps, for the layers that solve a differential equation.
#ifndef MERE_LAYERS_RUNGE_KUTTA_H
#define MERE_LAYERS_RUNGE_KUTTA_H

#include "spec/spec.h"

// The methods are those in which each slope is taken at the start plus a multiple of the last one.
typedef struct {
    size_t slopes;
    double weight[4];  // of each slope in the result
    double reach[4];   // how far each slope leads to where the next is taken
} mere_tableau;

extern const mere_tableau mere_tableaus[];
extern const char *const mere_method_names[];

// clang-format off
#define MERE_SOLVER_OPTIONS(kind)                                                                  \
    {MERE_OPTION(kind, dt, MERE_REAL), .fallback = 1, .min = 0, .max = 1000, .above_min = true,    \
     .help = "the time from one row to the next"},                                                 \
    {MERE_OPTION(kind, substeps, MERE_COUNT), .optional = true, .min = 1, .max = 1e5,              \
     .help = "the solver's steps for each row; if absent, enough to keep each within 0.25"},       \
    {MERE_OPTION(kind, method, MERE_CHOICE), .choices = mere_method_names, .help = "the solver"}
// clang-format on

// `given` is 0 if the option is absent.
size_t mere_substeps(size_t given, double dt);

#endif
