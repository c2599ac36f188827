// Reaching one size, from one start after another.
#ifndef MERE_SHRINK_ATTEMPT_H
#define MERE_SHRINK_ATTEMPT_H

#include "finetune/candidate.h"
#include "shrink/problem.h"

typedef struct {
    size_t neurons;
    mere_candidate best;   // finished; it has no model if every start diverged
    mere_candidate fresh;  // only judged
    size_t attempts;
    double least_error;  // of any start, before a larger penalty had to make its loop stable
} mere_result;

// Whether a finished candidate is within the tolerance, and can do what the original can.
bool mere_is_enough(const mere_problem *problem, const mere_candidate *candidate);

// Tries until a start is enough. In a search, it soon gives up on a size that falls far short.
// The caller frees the models of the result, even after a failure.
mere_status mere_reach(const mere_problem *problem, size_t neurons, mere_result *result);

#endif
