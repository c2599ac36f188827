#include "data/target_group.h"

#include "base/memory.h"

#include <math.h>

bool mere_targets_known(const mere_targets *chosen, const mere_series *series, size_t row) {
    bool known = true;
    for (size_t k = 0; k < chosen->count; k++) {
        known &= !isnan(series->targets[row * chosen->width + chosen->columns[k]]);
    }
    return known;
}

size_t mere_targets_complete(const mere_targets *chosen, const mere_series *series, size_t count) {
    size_t known = 0;
    for (const mere_series *s = series; s < series + count; s++) {
        for (size_t row = 0; row < s->rows; row++) {
            known += mere_targets_known(chosen, s, row);
        }
    }
    return known;
}

mere_targets mere_targets_choose(const mere_series *series, size_t count, size_t width) {
    const size_t stride = mere_divide_up(width, MERE_MOST_SAMPLED_COLUMNS);
    mere_targets chosen = {.count = 1, .width = width};
    size_t most = 0;
    for (size_t column = 0; column < width; column += stride) {
        const size_t known =
            mere_targets_complete(&(mere_targets){{column}, 1, width}, series, count);
        chosen.columns[0] = known > most ? column : chosen.columns[0];
        most = mere_max(most, known);
    }
    for (size_t column = 0; column < width; column += stride) {
        if (column != chosen.columns[0]) {
            chosen.columns[chosen.count++] = column;
            chosen.count -= 2 * mere_targets_complete(&chosen, series, count) < most;
        }
    }
    return chosen;
}
