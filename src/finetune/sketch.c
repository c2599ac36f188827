#include "finetune/sketch.h"

#include "linalg/dense.h"
#include "linalg/span.h"

#include <string.h>

enum {
    FEWEST_COMBINATIONS = 12,
    AFFORDABLE_RESIDUALS = 25000,  // in all, where that allows more combinations
};

mere_status mere_sketch_init(mere_sketch *sketch, const mere_validation_fit *ridge) {
    const mere_projection *fit = &ridge->fit;
    const size_t length = fit->rows + fit->width;
    const size_t count =
        mere_min(fit->outputs, mere_max(FEWEST_COMBINATIONS, AFFORDABLE_RESIDUALS / length));
    *sketch = (mere_sketch){fit->outputs, count, length, NULL, NULL, NULL};
    if (count == fit->outputs) {
        return MERE_OK;
    }
    sketch->shares = mere_alloc(2 * count * fit->outputs, sizeof *sketch->shares);
    sketch->readout = mere_alloc(count * fit->width, sizeof *sketch->readout);
    sketch->residual = mere_alloc(count * length, sizeof *sketch->residual);
    return sketch->shares && sketch->readout && sketch->residual ? MERE_OK : MERE_ENOMEM;
}

void mere_sketch_release(mere_sketch *sketch) {
    free(sketch->shares);
    free(sketch->readout);
    free(sketch->residual);
}

mere_status mere_sketch_draw(const mere_sketch *sketch, const mere_validation_fit *ridge,
                             mere_random *random, const double **readout) {
    const mere_projection *fit = &ridge->fit;
    *readout = sketch->shares ? sketch->readout : fit->weights;
    if (!sketch->shares) {
        return MERE_OK;
    }
    // the outputs' responses to random changes of the neurons
    double *changes = sketch->readout;
    double *responses = sketch->shares + sketch->count * sketch->outputs;
    for (size_t k = 0; k < sketch->count * fit->width; k++) {
        changes[k] = ridge->neural[k % fit->width] ? mere_random_between(random, -1, 1) : 0;
    }
    mere_dense_product(MERE_A_BT, sketch->count, sketch->outputs, fit->width, changes, fit->weights,
                       responses);
    MERE_TRY(mere_span_basis(
        (mere_span){sketch->count, sketch->outputs, sketch->outputs, responses, NULL},
        sketch->shares));
    mere_dense_product(MERE_A_B, sketch->count, fit->width, sketch->outputs, sketch->shares,
                       fit->weights, sketch->readout);
    return MERE_OK;
}

const float *mere_sketch_residual(const mere_sketch *sketch, const float *residual) {
    if (!sketch->shares) {
        return residual;
    }
    memset(sketch->residual, 0, sketch->count * sketch->length * sizeof *sketch->residual);
    for (size_t k = 0; k < sketch->count * sketch->outputs; k++) {
        float *restrict to = sketch->residual + k / sketch->outputs * sketch->length;
        const float *from = residual + k % sketch->outputs * sketch->length;
        for (size_t i = 0; i < sketch->length; i++) {
            to[i] += (float)sketch->shares[k] * from[i];
        }
    }
    return sketch->residual;
}
