// What coarse-graining will do to each layer of a model, and the doing of it.
#ifndef MERE_COARSE_PLAN_H
#define MERE_COARSE_PLAN_H

#include "coarse/groups.h"
#include "model/state.h"

typedef struct {
    const mere_layer *layer;
    mere_grouping neurons, inputs;
    bool scrambled;  // its inputs have been through a nonlinear layer, and no longer match
} mere_layer_plan;

typedef struct {
    const mere_model *model;
    mere_layer_plan *layers;  // numbered as the model's are
    size_t count;
    mere_grouping features;
    size_t neurons, groups;       // over all layers
    double threshold;             // of the first layer of neurons
    const mere_layer *scrambler;  // the first nonlinear layer after merged neurons, or NULL
} mere_coarse_plan;

// Refuses a model whose neurons are out of reach.
mere_status mere_check_mergeable(const mere_model *model);

// Release the plan even after a failure.
mere_status mere_coarse_plan_init(mere_coarse_plan *plan, const mere_model *model,
                                  const mere_coarse_options *options);
void mere_coarse_plan_release(mere_coarse_plan *plan);

// A copy that states no inner widths and whose readout has no weights, to be edited and rebuilt.
// The caller frees it even after a failure.
mere_status mere_loose_copy(const mere_model *model, mere_model **copy);

// Makes the smaller model, likewise. Its readout has no weights if there is a scrambler.
mere_status mere_coarse_model(const mere_coarse_plan *plan, mere_model **small);

// Carries a state over to one at rest. Feature layers with scrambled inputs stay at rest.
mere_status mere_coarse_state(const mere_coarse_plan *plan, const mere_state *from,
                              const mere_model *small, mere_state *to);

#endif
