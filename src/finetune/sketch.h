// A step of fine-tuning costs in proportion to the outputs. So many outputs are stood in for by a
// few orthonormal combinations, drawn anew for each step from the directions that the neurons move.
#ifndef MERE_FINETUNE_SKETCH_H
#define MERE_FINETUNE_SKETCH_H

#include "base/random.h"
#include "finetune/validation_fit.h"

typedef struct {
    size_t outputs, count;  // if these are equal, nothing is blended
    size_t length;          // of each output's residuals
    double *shares;         // count x outputs
    double *readout;        // count x features
    float *residual;        // count x length
} mere_sketch;

// Release it even after a failure.
mere_status mere_sketch_init(mere_sketch *sketch, const mere_validation_fit *ridge);
void mere_sketch_release(mere_sketch *sketch);

// Draws the combinations for the validation's solved readout, and points *readout to their weights.
mere_status mere_sketch_draw(const mere_sketch *sketch, const mere_validation_fit *ridge,
                             mere_random *random, const double **readout);

// The combinations' residuals, from those of the outputs. They last until the next call.
const float *mere_sketch_residual(const mere_sketch *sketch, const float *residual);

#endif
