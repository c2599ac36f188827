// The ways of fitting the weights of a model's neurons to its task. Each is in the file of its
// name.
#ifndef MERE_FINETUNE_OPTIMISERS_H
#define MERE_FINETUNE_OPTIMISERS_H

#include "finetune/reference.h"

// A step of Levenberg-Marquardt costs the square of this, so of more it moves a random part.
enum { MERE_MOST_UNKNOWNS = 2048 };

typedef struct {
    const mere_reference *reference;
    double goal;          // a validation error well below which it may stop; 0 for none
    double useful_share;  // only a result whose error is at most this share of the start's is kept
    bool wants_margin;    // go on for some steps once the goal has been passed
    size_t epochs;        // the most passes over the training rows; 0 for the optimiser's own limit
    size_t seed;
    const char *stage;
} mere_finetuning;

// Takes a changeable model that derivatives pass through, and gives a copy with the weights that
// validated best. The caller frees that, even after a failure. *epochs receives the passes made.
typedef mere_status mere_optimise(const mere_model *model, const mere_finetuning *how,
                                  mere_model **tuned, size_t *epochs);

// These minimise the squared error of single steps, and leave the readout to be fitted.
mere_optimise mere_levenberg_marquardt, mere_lbfgs;

// This minimises the reference's own loss, and trains the readout too.
mere_optimise mere_adam;

#endif
