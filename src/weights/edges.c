#include "weights/edges.h"

#include "base/memory.h"

void mere_edges_add(mere_edges *edges, size_t row, size_t column, double value) {
    if (edges->count == edges->room && !edges->failed) {
        const size_t room = mere_max(256, 2 * edges->room);
        mere_edge *items = mere_resize(edges->items, room, sizeof *items);
        edges->failed = !items;
        edges->items = items ? items : edges->items;
        edges->room = room;
    }
    if (!edges->failed) {
        edges->items[edges->count++] = (mere_edge){(uint32_t)row, (uint32_t)column, value};
    }
}

// Leaves each row's entries latest first.
static void sort_into_rows(const mere_edges *edges, mere_matrix *matrix) {
    for (size_t k = 0; k < edges->count; k++) {
        matrix->starts[edges->items[k].row]++;
    }
    for (size_t i = 0; i < matrix->rows; i++) {
        matrix->starts[i + 1] += matrix->starts[i];
    }
    for (size_t k = 0; k < edges->count; k++) {
        const size_t place = --matrix->starts[edges->items[k].row];
        matrix->columns[place] = edges->items[k].column;
        matrix->values[place] = edges->items[k].value;
    }
}

// Drops replaced entries and zeros. `seen_in` holds, for each column, one more than its last row.
static void drop_needless(mere_matrix *matrix, uint32_t *seen_in) {
    for (size_t i = 0, k = 0, kept = 0; i < matrix->rows; i++) {
        for (; k < matrix->starts[i + 1]; k++) {
            const uint32_t j = matrix->columns[k];
            if (seen_in[j] != i + 1 && matrix->values[k] != 0) {
                matrix->columns[kept] = j;
                matrix->values[kept++] = matrix->values[k];
            }
            seen_in[j] = (uint32_t)i + 1;
        }
        matrix->starts[i + 1] = kept;
    }
}

mere_matrix *mere_edges_finish(mere_edges *edges, size_t rows, size_t cols) {
    uint32_t *seen_in = mere_alloc(cols, sizeof *seen_in);
    mere_matrix *matrix =
        seen_in && !edges->failed ? mere_matrix_sparse(rows, cols, edges->count) : NULL;
    if (matrix) {
        sort_into_rows(edges, matrix);
        drop_needless(matrix, seen_in);
    } else {
        mere_set_error("out of memory for %zu weights", edges->count);
    }
    free(seen_in);
    free(edges->items);
    *edges = (mere_edges){0};
    return matrix;
}
