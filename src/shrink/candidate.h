// A smaller model on its way to being the result, and the readout that it is judged with.
#ifndef MERE_SHRINK_CANDIDATE_H
#define MERE_SHRINK_CANDIDATE_H

#include "shrink/problem.h"

typedef struct {
    mere_model *model;         // its own; NULL for no candidate
    double error;              // on validation
    double penalty;            // that gives it
    bool forgets, loses_loop;  // once it is finished
    double pinned;             // likewise: the share of its forecasts that rests on its limits
} mere_candidate;

#define MERE_NO_CANDIDATE ((mere_candidate){.error = INFINITY})

// Replaces the best candidate by another if `better`, and frees the one that loses.
void mere_candidate_offer(mere_candidate *best, mere_candidate other, bool better);

// Sets a candidate's error, which is infinite if it diverges, and its penalty.
mere_status mere_judge(const mere_problem *problem, mere_candidate *candidate);

// Fits a judged candidate's readout to all rows, with a larger penalty if it needs one to be
// stable, and says what it can do. Its error is then that of a real run.
mere_status mere_finish(const mere_problem *problem, bool check, mere_candidate *candidate);

#endif
