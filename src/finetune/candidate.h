// A changed model on its way to being the result, and the readout that it is judged with.
#ifndef MERE_FINETUNE_CANDIDATE_H
#define MERE_FINETUNE_CANDIDATE_H

#include "finetune/reference.h"

typedef struct {
    mere_model *model;         // its own; NULL for no candidate
    double error;              // on validation
    double penalty;            // that gives it
    bool forgets, loses_loop;  // once it is finished
    bool exceeds_mae;  // the original's, beyond the tolerance; only in a search for the size
} mere_candidate;

#define MERE_NO_CANDIDATE ((mere_candidate){.error = INFINITY})

// Replaces the best candidate by another if `better`, and frees the one that loses.
void mere_candidate_offer(mere_candidate *best, mere_candidate other, bool better);

// Sets a candidate's error, which is infinite if it diverges, and its penalty.
mere_status mere_judge(const mere_reference *reference, mere_candidate *candidate);

// Fits a judged candidate's readout to all rows, with a larger penalty if it needs one to be
// stable, and says what it can do. Its error is then that of a real run.
mere_status mere_finish(const mere_reference *reference, bool check, mere_candidate *candidate);

// Says what a candidate with a readout can do.
mere_status mere_check_candidate(const mere_reference *reference, mere_candidate *candidate);

// Says whether a model forgets its start.
mere_status mere_candidate_forgets(const mere_reference *reference, const mere_model *model,
                                   bool *forgets);

// The things that the original can do and a finished candidate cannot.
static inline int mere_candidate_faults(const mere_reference *reference,
                                        const mere_candidate *candidate) {
    return candidate->loses_loop + (reference->forgets && !candidate->forgets);
}

#endif
