#include "kernels/fanout.h"

#include "base/memory.h"

#include <string.h>

// above this share of non-zeros, adding whole columns is cheaper than finding each place
static const double dense_from = 0.3;

static size_t row_start(const mere_array *matrix, size_t row) {
    return matrix->starts ? matrix->starts[row] : row * matrix->cols;
}

static void put(const mere_fanout *fanout, size_t slot, size_t place) {
    if (fanout->wide) {
        ((uint32_t *)fanout->places)[slot] = (uint32_t)place;
    } else {
        ((uint16_t *)fanout->places)[slot] = (uint16_t)place;
    }
}

// Moves each column's cursor on by its entries, and stores them once there is room for them.
static void sweep(const mere_fanout *fanout, mere_target target, const mere_fanout_source *source,
                  uint32_t *cursors) {
    const mere_array *matrix = &source->matrix;
    for (size_t row = 0; row < matrix->rows; row++) {
        const size_t part = row / fanout->part_rows;
        const size_t first = row_start(matrix, row);
        for (size_t k = first, end = row_start(matrix, row + 1); k < end; k++) {
            if (!matrix->starts && matrix->values[k] == 0) {
                continue;
            }
            const size_t column = matrix->starts ? matrix->columns[k] : k - first;
            const uint32_t slot = cursors[part * fanout->sources + column]++;
            if (!fanout->weights) {
                continue;
            }
            const size_t place =
                source->first_places ? source->first_places[row] + (k - first) * MERE_TILE : row;
            put(fanout, slot, place - fanout->origins[part]);
            mere_real_set(target, fanout->weights, slot, matrix->values[k]);
            if (source->slots) {
                source->slots[k] = slot;
            }
        }
    }
}

static void find_origins(mere_fanout *fanout, const mere_fanout_source *source) {
    const size_t rows = mere_round_up(source->matrix.rows, MERE_TILE);
    for (size_t part = 0; part <= fanout->parts; part++) {
        const size_t row = mere_min(part * fanout->part_rows, rows);
        fanout->origins[part] = source->first_places ? source->first_places[row] : row;
        fanout->wide |= part > 0 && fanout->origins[part] - fanout->origins[part - 1] > 1 << 16;
    }
}

static mere_status fill(mere_fanout *fanout, mere_target target, const mere_fanout_source *source,
                        uint32_t *cursors) {
    const size_t columns = fanout->parts * fanout->sources;
    sweep(fanout, target, source, cursors);
    size_t slots = 0;
    for (size_t c = 0; c < columns; c++) {
        const size_t count = mere_round_up(cursors[c], MERE_BURST);
        fanout->starts[c] = cursors[c] = (uint32_t)slots;
        slots += count;
    }
    if (slots > UINT32_MAX) {
        return mere_fail(MERE_EINVAL, "a spiking layer takes at most 4e9 connections");
    }
    fanout->starts[columns] = (uint32_t)slots;
    fanout->weights = mere_alloc_aligned(slots, mere_real_size(target));
    fanout->places = mere_alloc(slots, fanout->wide ? sizeof(uint32_t) : sizeof(uint16_t));
    if (!fanout->weights || !fanout->places) {
        return MERE_ENOMEM;
    }
    // padding adds its zeros to different places, so that no addition waits for another
    for (size_t slot = 0; slot < slots; slot++) {
        put(fanout, slot, slot % MERE_TILE);
        mere_real_set(target, fanout->weights, slot, 0);
    }
    sweep(fanout, target, source, cursors);
    return MERE_OK;
}

static bool is_dense(const mere_array *matrix) {
    size_t non_zeros = 0;
    for (size_t k = 0, end = row_start(matrix, matrix->rows); k < end; k++) {
        non_zeros += matrix->values[k] != 0;
    }
    const size_t height = mere_round_up(matrix->rows, MERE_TILE);
    return (double)non_zeros >= dense_from * (double)height * (double)matrix->cols;
}

static mere_status fill_dense(mere_fanout *fanout, mere_target target, const mere_array *matrix) {
    const size_t height = fanout->origins[fanout->parts];
    fanout->weights = mere_alloc_aligned(height * matrix->cols, mere_real_size(target));
    if (!fanout->weights) {
        return MERE_ENOMEM;
    }
    memset(fanout->weights, 0, height * matrix->cols * mere_real_size(target));
    for (size_t row = 0; row < matrix->rows; row++) {
        const size_t first = row_start(matrix, row);
        for (size_t k = first, end = row_start(matrix, row + 1); k < end; k++) {
            const size_t column = matrix->starts ? matrix->columns[k] : k - first;
            mere_real_set(target, fanout->weights, column * height + row, matrix->values[k]);
        }
    }
    return MERE_OK;
}

mere_status mere_fanout_init(mere_fanout *fanout, mere_target target,
                             const mere_fanout_source *source) {
    *fanout = (mere_fanout){.sources = source->matrix.cols,
                            .parts = mere_divide_up(source->matrix.rows, source->part_rows),
                            .part_rows = source->part_rows};
    find_origins(fanout, source);
    if (!source->first_places && !source->slots && is_dense(&source->matrix)) {
        return fill_dense(fanout, target, &source->matrix);
    }
    const size_t columns = fanout->parts * fanout->sources;
    fanout->starts = mere_alloc(columns + 1, sizeof *fanout->starts);
    uint32_t *cursors = mere_alloc(columns, sizeof *cursors);
    const mere_status status =
        fanout->starts && cursors ? fill(fanout, target, source, cursors) : MERE_ENOMEM;
    free(cursors);
    return status;
}

void mere_fanout_release(mere_fanout *fanout) {
    free(fanout->starts);
    free(fanout->weights);
    free(fanout->places);
}
