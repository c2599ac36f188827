#include "linalg/greedy.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <math.h>
#include <string.h>

// What the columns so far leave unexplained.
typedef struct {
    double *spread;  // of each column; 0 once it is used
    double *cross;
    double *factor;  // a row for each used column
    size_t used;
} remainder_of;

static size_t best_column(const mere_selection *selection, const remainder_of *left) {
    size_t best = 0;
    double best_gain = -INFINITY;
    for (size_t j = selection->granted; j < selection->width; j++) {
        double gain = 0;
        for (size_t m = 0; m < selection->outputs; m++) {
            gain += left->cross[m * selection->width + j] * left->cross[m * selection->width + j];
        }
        gain = fmax(gain / left->spread[j], 0);
        if (left->spread[j] > 0 && gain > best_gain) {
            best = j;
            best_gain = gain;
        }
    }
    return best;
}

static void use_column(const mere_selection *selection, remainder_of *left, size_t column) {
    const size_t width = selection->width;
    const double root = sqrt(left->spread[column]);
    double *row = left->factor + left->used * width;
    for (size_t j = 0; j < width; j++) {
        row[j] = selection->gram[mere_min(j, column) * width + mere_max(j, column)] / root;
    }
    cblas_dgemv(CblasRowMajor, CblasTrans, (int)left->used++, (int)width, -1 / root, left->factor,
                (int)width, left->factor + column, (int)width, 1, row, 1);
    for (double *cross = left->cross; cross < left->cross + selection->outputs * width;
         cross += width) {
        cblas_daxpy((int)width, -cross[column] / root, row, 1, cross, 1);
    }
    left->spread[column] = 0;
    for (size_t j = 0; j < width; j++) {
        if (left->spread[j] > 0) {
            left->spread[j] = fmax(left->spread[j] - row[j] * row[j], selection->floor);
        }
    }
}

mere_status mere_select_columns(const mere_selection *selection, size_t count, size_t *picked) {
    const size_t width = selection->width;
    double *room =
        mere_alloc((1 + selection->outputs + selection->granted + count) * width, sizeof *room);
    if (!room) {
        return MERE_ENOMEM;
    }
    remainder_of left = {room, room + width, room + (1 + selection->outputs) * width, 0};
    memcpy(left.cross, selection->cross, selection->outputs * width * sizeof *room);
    for (size_t j = 0; j < width; j++) {
        left.spread[j] = selection->gram[j * width + j] * (1 + 1e-13) + selection->floor;
    }
    for (size_t j = 0; j < selection->granted; j++) {
        use_column(selection, &left, j);
    }
    for (size_t k = 0; k < count; k++) {
        const size_t column = best_column(selection, &left);
        use_column(selection, &left, column);
        picked[k] = column - selection->granted;
    }
    free(room);
    return MERE_OK;
}
