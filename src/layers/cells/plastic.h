// What the cells with plasticity share. Each is two stages: the potentials, then their activation.
#ifndef MERE_LAYERS_CELLS_PLASTIC_H
#define MERE_LAYERS_CELLS_PLASTIC_H

#include "layers/cells/cell.h"

// clang-format off
#define MERE_LEARNING_OPTIONS(kind, default_rate)                                                  \
    {MERE_OPTION(kind, learning_rate, MERE_REAL), .fallback = (default_rate), .min = 0,            \
     .max = INFINITY, .help = "the size of each step of learning"},                                \
    {MERE_OPTION(kind, epochs, MERE_COUNT), .fallback = 1, .min = 0, .max = 1e6,                   \
     .help = "the passes over the inputs when the model is fitted; 0 leaves the cell as it is"}
// clang-format on

// One step, as a rule sees it.
typedef struct {
    const double *earlier, *potentials, *activations;
} mere_activity;

// A rule changes the matrix of a stage's first term, and perhaps that stage's bias. They are held
// under these names. A matrix that is held as a vector is the diagonal of that term.
typedef struct {
    size_t stage;
    const char *matrix_name;
    const char *bias_name;  // may be NULL

    // Returns a bound on the size of the new values, which tells whether they are finite.
    double (*learn)(const mere_layer *layer, const mere_activity *activity, mere_matrix *matrix,
                    double *bias);
} mere_plastic_rule;

// Call it after drawing the cell's own weights.
mere_status mere_plastic_build(mere_layer *layer, mere_builder *builder);

// Adds the stages, of which the first leaks from `before`. `gain` and `shift` may be NULL.
void mere_plastic_add_stages(const mere_layer *layer, mere_cell *cell, mere_operand before,
                             const mere_matrix *gain, const mere_matrix *shift);

// These fill the slots `adapt` and `epochs`.
mere_status mere_plastic_adapt(mere_layer *layer, const mere_block *block,
                               const mere_plastic_rule *rule);
size_t mere_plastic_epochs(const mere_layer *layer);

#endif
