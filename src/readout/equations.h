// The normal equations of ridge regression, made from sums.
#ifndef MERE_READOUT_EQUATIONS_H
#define MERE_READOUT_EQUATIONS_H

#include "readout/gram.h"

// Which of the sums' targets to fit, and how.
typedef struct {
    const size_t *outputs;
    size_t count;
    bool intercept;
    bool standardised;  // the targets had a variance of 1, before any prior was taken from them
} mere_regression;

// With an intercept they are centred. A constant feature has a row of zeros, and so gets no weight.
typedef struct {
    double *gram;   // features x features, the upper triangle
    double *cross;  // count x features
    double *mean;   // of the shifted rows; zeros without an intercept
} mere_equations;

// Release them even after a failure.
mere_status mere_equations_init(mere_equations *equations, const mere_gram_sums *moments,
                                const mere_regression *regression);
void mere_equations_release(mere_equations *equations);

// A diagonal entry of the equations: a feature's or a target's sum of squares, about its mean if
// `centred`. It is 0 for an entry that varies by no more than rounding.
double mere_spread(const mere_gram_sums *moments, size_t entry, bool centred);

// Sums the features' spreads. It refuses sums that have overflowed.
mere_status mere_checked_trace(const mere_gram_sums *moments, const mere_regression *regression,
                               double *trace);

#endif
