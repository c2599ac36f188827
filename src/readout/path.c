#include "readout/path.h"

#include "linalg/reduced.h"

#include <math.h>
#include <string.h>

double mere_penalty_at(double trace, size_t index) {
    return (trace > 0 ? trace : 1) * pow(10, 1 - 0.5 * (double)index);
}

static mere_status solve_each(const mere_reduced *reduced, size_t outputs, size_t count,
                              double *penalties, double *weights) {
    const size_t size = outputs * reduced->n;
    MERE_TRY(mere_reduced_rotate(reduced, false, outputs, weights));
    for (size_t k = 1; k < count; k++) {
        memcpy(weights + k * size, weights, size * sizeof *weights);
    }
    for (size_t k = 0; k < count; k++) {
        const mere_status status =
            mere_reduced_solve(reduced, penalties[k], outputs, weights + k * size);
        MERE_TRY(status == MERE_ENUMERIC ? MERE_OK : status);
        penalties[k] = status == MERE_OK ? penalties[k] : NAN;
    }
    return mere_reduced_rotate(reduced, true, count * outputs, weights);
}

mere_status mere_solve_path(size_t n, double *gram, size_t outputs, const double *cross,
                            size_t count, double *penalties, double *weights) {
    memcpy(weights, cross, outputs * n * sizeof *weights);
    mere_reduced reduced;
    mere_status status = mere_reduced_init(&reduced, n, gram);
    status = status == MERE_OK ? solve_each(&reduced, outputs, count, penalties, weights) : status;
    mere_reduced_release(&reduced);
    return status;
}

size_t mere_best_penalty(const double *errors, size_t count) {
    double least = INFINITY;
    for (size_t k = 0; k < count; k++) {
        least = fmin(least, errors[k]);
    }
    size_t best = 0;
    while (best + 1 < count && !(errors[best] <= 1.001 * least)) {
        best++;
    }
    return best;
}
