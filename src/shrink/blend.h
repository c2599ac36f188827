// A step of fine-tuning costs in proportion to the outputs. So many outputs are stood in for by a
// few orthonormal blends, drawn anew for each step from the directions that the neurons move.
#ifndef MERE_SHRINK_BLEND_H
#define MERE_SHRINK_BLEND_H

#include "base/random.h"
#include "shrink/candidate.h"

typedef struct {
    size_t outputs, count;  // if these are equal, nothing is blended
    size_t length;          // of each output's residuals
    double *shares;         // count x outputs
    double *readout;        // count x features
    float *residual;        // count x length
} mere_blend;

// Release it even after a failure.
mere_status mere_blend_init(mere_blend *blend, const mere_exam *exam);
void mere_blend_release(mere_blend *blend);

// Draws the blends for the exam's solved readout, and points *readout to their weights.
mere_status mere_blend_draw(const mere_blend *blend, const mere_exam *exam, mere_random *random,
                            const double **readout);

// The blends' residuals, from those of the outputs. They last until the next call.
const float *mere_blend_residual(const mere_blend *blend, const float *residual);

#endif
