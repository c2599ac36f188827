// Collects the solutions for a ridge readout's outputs, and puts them into the model.
#ifndef MERE_READOUT_SOLUTIONS_H
#define MERE_READOUT_SOLUTIONS_H

#include "model/model.h"
#include "readout/equations.h"

typedef struct {
    mere_matrix *weights, *bias, *penalties;
} mere_solution;

// The penalties start as the readout's own, if it has one. Release it even after a failure.
mere_status mere_solution_init(mere_solution *solution, const mere_model *model);
void mere_solution_release(mere_solution *solution);

// Records a regression's count x features weights for gathered rows that have this mean, which is
// as wide as a row and is not shifted.
void mere_solution_set(const mere_solution *solution, const mere_model *model,
                       const mere_regression *regression, const double *weights,
                       const double *mean);

// Writes count x features weights. The penalties go by the number of the output.
mere_status mere_regression_solve(const mere_regression *regression, const mere_gram_sums *moments,
                                  const double *penalties, double *weights);

// Solves a regression from the sums of gathered rows with the solution's penalties, and records it.
mere_status mere_solution_solve(const mere_solution *solution, const mere_model *model,
                                const mere_regression *regression, const mere_gram_sums *moments);

// A failure may leave the model changed.
mere_status mere_solution_install(const mere_solution *solution, mere_model *model);

#endif
