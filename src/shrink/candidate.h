// A smaller model on its way to being the result, and the readout that it is judged with.
#ifndef MERE_SHRINK_CANDIDATE_H
#define MERE_SHRINK_CANDIDATE_H

#include "linalg/projection.h"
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

// A readout that is fitted to the training rows, and tried on the validation rows.
typedef struct {
    const mere_holdout *holdout;
    double grain;         // the share of the features' variance that is lost to rounding
    mere_projection fit;  // whose table takes the training features, times their factors
    double *held_out;     // takes the validation features likewise
    double *predicted;    // room for the outputs of either subset
    bool *neural;         // whether each feature depends on neurons
} mere_validation_fit;

// Release it even after a failure.
mere_status mere_validation_fit_init(mere_validation_fit *ridge, const mere_holdout *holdout,
                                     const mere_model *model);
void mere_validation_fit_release(mere_validation_fit *ridge);

// The least penalty at which the prepared fit is safe from rounding.
double mere_validation_fit_least_penalty(const mere_validation_fit *ridge);

// Of a prepared fit and centred validation features: the least error over a range of penalties.
double mere_validation_fit_best(mere_validation_fit *ridge, double *penalty);

// Sets a candidate's error, which is infinite if it diverges, and its penalty.
mere_status mere_judge(const mere_problem *problem, mere_candidate *candidate);

// Fits a judged candidate's readout to all rows, with a larger penalty if it needs one to be
// stable, and says what it can do. Its error is then that of a real run.
mere_status mere_finish(const mere_problem *problem, bool check, mere_candidate *candidate);

#endif
