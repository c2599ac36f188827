#include "data/targets.h"

bool mere_has_target(const mere_target_rows *rows, size_t series, size_t row) {
    const double *targets = mere_targets_at(rows, series, row);
    size_t m = 0;
    while (m < rows->outputs && isnan(targets[m])) {
        m++;
    }
    return m < rows->outputs;
}

size_t mere_rows_with_targets(mere_target_rows rows) {
    size_t count = 0;
    for (size_t s = 0; s < rows.count; s++) {
        for (size_t row = mere_first_row(&rows, s); row < rows.series[s].rows; row++) {
            count += mere_has_target(&rows, s, row);
        }
    }
    return count;
}

mere_matrix *mere_target_range(mere_target_rows rows) {
    const size_t width = rows.outputs;
    mere_matrix *range = mere_matrix_dense(2, width);
    for (size_t m = 0; range && m < width; m++) {
        range->values[m] = INFINITY;
        range->values[width + m] = -INFINITY;
    }
    for (size_t s = 0; range && s < rows.count; s++) {
        double *low = range->values;
        double *high = low + width;
        for (size_t row = mere_first_row(&rows, s); row < rows.series[s].rows; row++) {
            const double *targets = mere_targets_at(&rows, s, row);
            for (size_t m = 0; m < width; m++) {
                low[m] = targets[m] < low[m] ? targets[m] : low[m];
                high[m] = targets[m] > high[m] ? targets[m] : high[m];
            }
        }
    }
    return range;
}
