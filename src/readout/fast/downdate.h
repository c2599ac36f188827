// Fits many outputs that each lack a few different rows, without a full pass for each: the sums of
// all rows are made once, and each output's missing rows are taken out of a copy.
#ifndef MERE_READOUT_FAST_DOWNDATE_H
#define MERE_READOUT_FAST_DOWNDATE_H

#include "readout/penalty.h"
#include "readout/solutions.h"
#include "readout/training.h"

// Outputs that are missing from the same rows.
typedef struct {
    mere_regression regression;
    bool solved;
} mere_output_group;

// Solves those groups for which that is quicker and as exact, which may be none. `choices` is NULL
// if the penalty is given.
mere_status mere_solve_around_gaps(const mere_model *model, const mere_training *training,
                                   const mere_choices *choices, mere_output_group *groups,
                                   size_t count, const mere_solution *solution);

#endif
