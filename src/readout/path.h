// The regularisation path of ridge regression: the penalties that are tried, the solution for each,
// and the choice among them. Every search for a penalty uses these, and brings its own errors.
#ifndef MERE_READOUT_PATH_H
#define MERE_READOUT_PATH_H

#include "base/error.h"

// The penalties fall by half decades, from ten times the equations' trace, where the weights are
// all but 0, to where rounding takes over.
enum { MERE_PENALTIES = 33 };
double mere_penalty_at(double trace, size_t index);

// Solves (gram + penalty I) weights = cross, for `outputs` vectors of n and each of `count`
// penalties. It destroys the Gram matrix's upper triangle. A penalty that rounding leaves without a
// solution becomes NaN.
mere_status mere_solve_path(size_t n, double *gram, size_t outputs, const double *cross,
                            size_t count, double *penalties, double *weights);

// Of errors at falling penalties: the index of the first, and so the safest, that is the least to
// within what cannot matter.
size_t mere_best_penalty(const double *errors, size_t count);

#endif
