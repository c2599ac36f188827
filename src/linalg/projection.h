// Ridge regression on a table that is in memory, for fits that are repeated many times.
#ifndef MERE_LINALG_PROJECTION_H
#define MERE_LINALG_PROJECTION_H

#include "base/error.h"

typedef struct {
    size_t rows, width, outputs;
    double *table;    // rows x width, which the caller fills in
    double *mean;     // of its columns
    double *gram;     // of the centred columns; the upper triangle
    double *weights;  // outputs x width
    double penalty;   // of the weights
    double *cross, *factor;
} mere_projection;

// Release it even after a failure.
mere_status mere_projection_init(mere_projection *fit, size_t rows, size_t width, size_t outputs);
void mere_projection_release(mere_projection *fit);

// Centres the table, and takes its sums with targets (rows x outputs) whose means are 0.
void mere_projection_prepare(mere_projection *fit, const double *targets);

// Finds the weights, unless the table is not finite or rounding has made the system indefinite.
bool mere_projection_solve(mere_projection *fit, double penalty);

// Takes the table's means from other rows.
void mere_projection_centre(const mere_projection *fit, size_t rows, double *table);

// Writes rows x outputs for centred rows.
void mere_projection_predict(const mere_projection *fit, size_t rows, const double *table,
                             double *predicted);

// With the solved fit's Cholesky factor, whose inverse whitens the table: turns a gradient for the
// weights into one for weights on whitened rows, or such weights `back` into plain ones.
void mere_projection_whiten(const mere_projection *fit, bool back, double *weights);

// The solved fit is plain least squares on a constant and the table, with sqrt(penalty) I below it.
// This destroys the table, and writes an orthonormal basis for that: (rows + width) x (width + 1).
void mere_projection_basis(mere_projection *fit, float *basis);

#endif
