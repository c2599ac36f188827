// Distillation: fits a merged model's readout to the original's outputs, which needs no targets.
#ifndef MERE_COARSE_DISTIL_H
#define MERE_COARSE_DISTIL_H

#include "model/model.h"

// Each is an NRMSE on the last fifth of the rows, or NaN.
typedef struct {
    double
        deviation;  // of the outputs from the original's, with a readout not fitted to those rows
    double bound;   // the same in the units of the narrowest target, if the model has scaling
    double original, merged;  // the two models' own errors, if the excerpt has targets
    bool loses_loop;  // the original's closed loop is stable from these rows, and the result's is
                      // not
} mere_fidelity;

// Gives `small` its readout.
mere_status mere_distil(const mere_model *original, const mere_excerpt *excerpt, bool generated,
                        const mere_progress *progress, mere_model *small, mere_fidelity *fidelity);

#endif
