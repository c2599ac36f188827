#include "linalg/band.h"

#include "base/memory.h"

#include <math.h>

size_t mere_band_reach(const mere_matrix *matrix) {
    size_t reach = 0;
    for (size_t i = 0; i < matrix->rows && 2 * reach < matrix->rows; i++) {
        for (size_t k = matrix->starts[i]; k < matrix->starts[i + 1]; k++) {
            const size_t j = matrix->columns[k];
            reach = mere_max(reach, i > j ? i - j : j - i);
        }
    }
    return 2 * reach < matrix->rows ? reach : 0;
}

void mere_band_tilt(mere_matrix *band, double slope) {
    for (size_t i = 0; i < band->rows; i++) {
        for (size_t k = band->starts[i]; k < band->starts[i + 1]; k++) {
            band->values[k] *= exp(slope * ((double)band->columns[k] - (double)i));
        }
    }
}

// The slope for which the sum of sizes[d] exp(slope (d - reach)) is least.
static double best_slope(const double *sizes, size_t reach) {
    double high = 300 / (double)reach;
    double low = -high;
    for (int halving = 0; halving < 30; halving++) {
        const double slope = (low + high) / 2;
        double derivative = 0;
        for (size_t d = 0; d <= 2 * reach; d++) {
            const double offset = (double)d - (double)reach;
            derivative += offset * sizes[d] * exp(slope * offset);
        }
        *(derivative > 0 ? &high : &low) = slope;
    }
    return low;
}

mere_status mere_band_level(mere_matrix *band, size_t reach) {
    double *sizes = mere_alloc(2 * reach + 1, sizeof *sizes);
    if (!sizes) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < band->rows; i++) {
        for (size_t k = band->starts[i]; k < band->starts[i + 1]; k++) {
            sizes[reach + band->columns[k] - i] += fabs(band->values[k]);
        }
    }
    mere_band_tilt(band, best_slope(sizes, reach));
    free(sizes);
    return MERE_OK;
}
