// What a validation error does not show: whether a model forgets, and whether its loop stays put.
#ifndef MERE_SHRINK_STABILITY_H
#define MERE_SHRINK_STABILITY_H

#include "shrink/problem.h"

// The steps in which the original all but forgets its start, up to a limit, and whether it wholly
// does in the end.
mere_status mere_measure_memory(const mere_problem *problem, size_t *steps, bool *forgets);
mere_status mere_check_forgets(const mere_problem *problem, const mere_model *model, bool *forgets);

// Says for each trial whether the original's closed loop stays near the data. None does unless the
// targets are the next inputs. *pinned rises to the share of steps that rest on the limits of a
// bounded readout.
mere_status mere_measure_loops(const mere_problem *problem, bool *loops, double *pinned);

// Whether a model passes all the trials that the original did.
mere_status mere_check_loops(const mere_problem *problem, const mere_model *model, bool *holds,
                             double *pinned);

#endif
