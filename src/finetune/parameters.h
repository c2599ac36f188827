// The weights that fine-tuning moves, in coordinates where like steps have like effects and no step
// leaves their range.
#ifndef MERE_FINETUNE_PARAMETERS_H
#define MERE_FINETUNE_PARAMETERS_H

#include "finetune/forward.h"

typedef struct {
    const mere_model *model;
    mere_tracer tracer;
    mere_forward training;  // its circuit on the subset
    size_t count;
    double *start;    // the model's own coordinates
    double *units;    // the weight that a coordinate of 1 stands for; 0 for a leak
    double *weights;  // as they were last set
    double *slopes;   // of those, with respect to their coordinates
} mere_parameters;

// What stands in the way of derivatives.
typedef struct {
    size_t weights;            // that fine-tuning would move, without the readout's
    bool blocked;              // they do not reach from the features to all the neurons
    const mere_layer *opaque;  // a layer that they do not pass: the one that blocks, if any does
} mere_reach_of_derivatives;
mere_status mere_survey_derivatives(const mere_model *model, mere_reach_of_derivatives *reach);

// The model must not be blocked, and must outlast them. Release them even after a failure.
mere_status mere_parameters_init(mere_parameters *parameters, const mere_model *model,
                                 const mere_subset *training);
void mere_parameters_release(mere_parameters *parameters);

// Gives the circuit the weights at these coordinates.
void mere_parameters_set(const mere_parameters *parameters, const double *coordinates);

// A copy of the model with the weights that were last set. The caller frees it, even after a
// failure.
mere_status mere_parameters_copy_model(const mere_parameters *parameters, mere_model **copy);

#endif
