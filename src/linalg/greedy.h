// Forward selection of the columns that best explain some targets: a pivoted Cholesky factorisation
// whose pivot is the gain on the targets.
#ifndef MERE_LINALG_GREEDY_H
#define MERE_LINALG_GREEDY_H

#include "base/error.h"

typedef struct {
    size_t width, outputs;
    const double *gram;   // width x width, the upper triangle
    const double *cross;  // outputs x width
    size_t granted;       // the first so many columns are in use already
    double floor;         // above 0; added to the diagonal, so that faint columns count for less
} mere_selection;

// Picks `count` of the columns after the granted ones, best first, and numbers them from there.
mere_status mere_select_columns(const mere_selection *selection, size_t count, size_t *picked);

#endif
