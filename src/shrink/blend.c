#include "shrink/blend.h"

#include "linalg/dense.h"
#include "linalg/span.h"

#include <string.h>

enum {
    FEWEST_BLENDS = 12,
    AFFORDABLE_RESIDUALS = 25000,  // in all, where that allows more blends
};

mere_status mere_blend_init(mere_blend *blend, const mere_exam *exam) {
    const mere_projection *fit = &exam->fit;
    const size_t length = fit->rows + fit->width;
    const size_t count =
        mere_min(fit->outputs, mere_max(FEWEST_BLENDS, AFFORDABLE_RESIDUALS / length));
    *blend = (mere_blend){fit->outputs, count, length, NULL, NULL, NULL};
    if (count == fit->outputs) {
        return MERE_OK;
    }
    blend->shares = mere_alloc(2 * count * fit->outputs, sizeof *blend->shares);
    blend->readout = mere_alloc(count * fit->width, sizeof *blend->readout);
    blend->residual = mere_alloc(count * length, sizeof *blend->residual);
    return blend->shares && blend->readout && blend->residual ? MERE_OK : MERE_ENOMEM;
}

void mere_blend_release(mere_blend *blend) {
    free(blend->shares);
    free(blend->readout);
    free(blend->residual);
}

mere_status mere_blend_draw(const mere_blend *blend, const mere_exam *exam, mere_random *random,
                            const double **readout) {
    const mere_projection *fit = &exam->fit;
    *readout = blend->shares ? blend->readout : fit->weights;
    if (!blend->shares) {
        return MERE_OK;
    }
    // the outputs' responses to random changes of the neurons
    double *changes = blend->readout;
    double *responses = blend->shares + blend->count * blend->outputs;
    for (size_t k = 0; k < blend->count * fit->width; k++) {
        changes[k] = exam->neural[k % fit->width] ? mere_random_between(random, -1, 1) : 0;
    }
    mere_dense_product(MERE_A_BT, blend->count, blend->outputs, fit->width, changes, fit->weights,
                       responses);
    MERE_TRY(mere_span_basis(
        (mere_span){blend->count, blend->outputs, blend->outputs, responses, NULL}, blend->shares));
    mere_dense_product(MERE_A_B, blend->count, fit->width, blend->outputs, blend->shares,
                       fit->weights, blend->readout);
    return MERE_OK;
}

const float *mere_blend_residual(const mere_blend *blend, const float *residual) {
    if (!blend->shares) {
        return residual;
    }
    memset(blend->residual, 0, blend->count * blend->length * sizeof *blend->residual);
    for (size_t k = 0; k < blend->count * blend->outputs; k++) {
        float *restrict to = blend->residual + k / blend->outputs * blend->length;
        const float *from = residual + k % blend->outputs * blend->length;
        for (size_t i = 0; i < blend->length; i++) {
            to[i] += (float)blend->shares[k] * from[i];
        }
    }
    return blend->residual;
}
