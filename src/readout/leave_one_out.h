// Weighted ridge regression with an intercept on a table of rows that have no order, judged by
// exact leave-one-out cross-validation. It works with the rows' kernel or with the columns' Gram
// matrix, whichever is smaller.
#ifndef MERE_READOUT_LEAVE_ONE_OUT_H
#define MERE_READOUT_LEAVE_ONE_OUT_H

#include "evaluate/tally.h"
#include "linalg/leave_out.h"
#include "readout/gram.h"

typedef struct {
    mere_table_view features;  // roughly centred; the factors make all deserve one penalty
    size_t outputs;
    const double *targets;  // rows x outputs
    const double *weights;  // of the rows, above 0; a row of weight 2 counts as two that are alike
    bool classifies;        // the targets are 1 or 0, and an output beyond its target is no error
    mere_precision precision;

    // The sums of further rows, which are fitted but never left out; may be NULL. The regression
    // adds its own rows to them.
    mere_gram_sums *others;
} mere_design;

// Writes a row of features and targets as the sums take it.
void mere_design_row(const mere_design *design, size_t row, double *out);

// Adds all rows to sums of the design's shape.
mere_status mere_design_sum(const mere_design *design, mere_gram_sums *sums);

typedef struct {
    double penalty;
    double error;          // of the estimates, as a share of that of the mean; infinite if unsolved
    double *estimates;     // rows x outputs: what the fit to all the other rows makes of each
    double *coefficients;  // of the rows or of the columns
} mere_left_out;

typedef struct {
    mere_design design;
    mere_left_out best, next;
    double trace;     // of the equations
    double baseline;  // the error of the mean
    double total;     // of the weights
    double *means;    // of the targets

    double *kernel, *kernel_means;  // NULL if it works with the sums
    mere_gram_sums own, *sums;
    double *factor, *work;
    mere_tally tally;
} mere_leave_one_out;

// Release it even after a failure.
mere_status mere_leave_one_out_init(mere_leave_one_out *fit, const mere_design *design);
void mere_leave_one_out_release(mere_leave_one_out *fit);

// The least that is not lost in rounding.
double mere_least_penalty(const mere_leave_one_out *fit);

// Both leave their outcome in `best`. A penalty below the least is raised.
void mere_leave_one_out_at(mere_leave_one_out *fit, double penalty);

// Walks along the penalty path from near `start`, or a usual place for 0, `stride` places at a
// time, for as long as that helps.
void mere_leave_one_out_search(mere_leave_one_out *fit, double start, size_t stride);

// Writes the best fit's outputs x width weights, which apply to the features times their factors,
// and then its biases.
mere_status mere_leave_one_out_weights(const mere_leave_one_out *fit, double *weights);

#endif
