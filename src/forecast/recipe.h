// The family of networks that automatic settings choose from: delay taps alone or beside a
// reservoir, and then a ridge readout.
#ifndef MERE_FORECAST_RECIPE_H
#define MERE_FORECAST_RECIPE_H

#include "model/model.h"

typedef struct {
    size_t taps;     // how many rows of inputs the readout sees, the present one included
    size_t season;   // unless 0, the readout also sees the taps as they were this many rows ago
    size_t neurons;  // 0 for a linear model, which has no use for the next four
    double input_scale, radius;
    double slowest_leak, fastest_leak;
    double noise;   // on the reservoir's input, while fitting
    double margin;  // of the bounds
    bool bounded, residual;
    size_t first_own;  // the input that is the first target's own past, for a residual readout

    // For the candidates of forecast/dynamics.h. Each is left out if it is 0.
    size_t degree;  // of a polynomial of the taps, in place of a reservoir
    double bias, penalty;
    mere_solver solver;
} mere_recipe;

// Spreads the scale for one input over several, and rounds it.
double mere_input_scale_for(double scale, size_t inputs);

mere_spec *mere_recipe_network(const mere_recipe *recipe, size_t inputs);

// Writes a line for people, which the caller releases with free().
mere_status mere_recipe_describe(const mere_recipe *recipe, const mere_model *fitted, char **line);

#endif
