// An online readout while it learns from rows of features.
#ifndef MERE_READOUT_LEARNER_H
#define MERE_READOUT_LEARNER_H

#include "kernels/lms.h"
#include "linalg/recursive.h"
#include "model/model.h"

// Of the model, only RLS's root changes before mere_learner_finish, and not until a second row
// comes.
typedef struct {
    mere_model *model;
    size_t width;     // the features, and a constant one if there is an intercept
    double *weights;  // outputs x width
    double *offset;   // a given bias that is not learned
    double *rows, *errors;
    size_t most_rows;
    mere_recursive rls;  // its root is NULL for LMS
    mere_lms_rule lms;
    const mere_lms_kernels *lms_kernels;
} mere_learner;

// Goes on from the readout's present weights, or zeros. Release it even after a failure.
mere_status mere_learner_init(mere_learner *learner, mere_model *model, size_t most_rows);
void mere_learner_release(mere_learner *learner);

// Writes the outputs for a row of features, in the data's units.
void mere_learner_predict(const mere_learner *learner, const double *features, double *outputs);

// Learns from each row that has all its targets. Unless `predictions` is NULL, it receives each
// row's outputs from just before that. `first_row` is for messages.
mere_status mere_learner_take(mere_learner *learner, size_t count, const double *features,
                              const double *targets, double *predictions, size_t first_row);

// Puts what was learned into the model.
mere_status mere_learner_finish(mere_learner *learner);

#endif
