// The parts of a field or an ensemble, each as a model.
//
// The layer's "layers" are only a pattern. What each part has drawn or learned is held by the layer
// itself, under names such as "3.1.weights": part 3, its layer 1. Shared weights are part 0's.
#ifndef MERE_MODEL_PARTS_H
#define MERE_MODEL_PARTS_H

#include "model/model.h"
#include "model/tiling.h"

// Builds a part, without any scaling. On failure *part is NULL.
mere_status mere_part_new(const mere_layer *whole, const mere_tiling *tiling, size_t index,
                          mere_model **part);

// Gives a part the scaling that the model has for its columns.
mere_status mere_part_take_scaling(const mere_model *model, const mere_tiling *tiling, size_t index,
                                   mere_model *part);

// Has the layer hold all that the part does.
mere_status mere_part_keep(const mere_layer *whole, size_t index, const mere_model *part);

// The reals that a part takes in the layer's state: its own state, and then its history.
static inline size_t mere_part_reals(const mere_model *part) {
    return part->size.state + part->size.history;
}

// Whether a layer, which may be NULL, is a field or an ensemble.
bool mere_has_parts(const mere_spec *layer);

mere_spec *const *mere_part_pattern(const mere_spec *layer);

// The columns after which a model's scaling must repeat, since weights are shared among them; or 0.
size_t mere_scaling_period(const mere_model *model);

#endif
