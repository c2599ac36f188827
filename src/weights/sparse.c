// Random sparse weights with equally many entries in each row, which the kernels run fastest.
#include "base/memory.h"
#include "linalg/graph.h"
#include "weights/graphs.h"

// Picks `count` distinct columns (Floyd's method). `taken` is all false before and after.
static void pick_columns(size_t cols, size_t count, mere_drawing *draw, bool *taken,
                         uint32_t *picked) {
    for (size_t k = 0; k < count; k++) {
        const size_t last = cols - count + k;
        const size_t tried = count == cols ? last : mere_random_below(&draw->random, last + 1);
        picked[k] = (uint32_t)(taken[tried] ? last : tried);
        taken[picked[k]] = true;
    }
    for (size_t k = 0; k < count; k++) {
        taken[picked[k]] = false;
    }
}

// What does not divide evenly goes to random rows, one entry each.
static mere_status spread(mere_matrix *matrix, size_t entries, mere_drawing *draw) {
    bool *taken = mere_alloc(matrix->cols, sizeof *taken);
    if (!taken) {
        return MERE_ENOMEM;
    }
    size_t left_over = entries % matrix->rows;
    for (size_t i = 0; i < matrix->rows; i++) {
        const bool longer = mere_random_below(&draw->random, matrix->rows - i) < left_over;
        const size_t count = entries / matrix->rows + longer;
        left_over -= longer;
        pick_columns(matrix->cols, count, draw, taken, matrix->columns + matrix->starts[i]);
        matrix->starts[i + 1] = matrix->starts[i] + count;
    }
    free(taken);
    return MERE_OK;
}

static mere_status draw_sparse(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                               mere_matrix **matrix) {
    const mere_sparse_options *given = spec->options;
    const size_t lines = given->per_column ? cols : rows;
    const size_t length = given->per_column ? rows : cols;
    double degree = 0;
    MERE_TRY(mere_graph_degree(spec, lines, length, &degree));
    const size_t entries = (size_t)round(degree * (double)lines);
    if (entries == 0 && given->density > 0) {
        return mere_fail(MERE_EINVAL, "a \"density\" of %g leaves none of %zu weights",
                         given->density, lines * length);
    }
    *matrix = mere_matrix_sparse(lines, length, entries);
    MERE_TRY(*matrix ? spread(*matrix, entries, draw) : MERE_ENOMEM);
    if (given->per_column) {
        mere_matrix *by_column = *matrix;
        *matrix = mere_matrix_transpose(by_column);
        mere_matrix_free(by_column);
    }
    return mere_weigh_graph(spec, draw, *matrix);
}

static const mere_option sparse_options[] = {
    MERE_GRAPH_OPTIONS,
    {MERE_OPTION(sparse, per_column, MERE_FLAG),
     .help = "give each column, not each row, the same number of entries"},
    {0},
};
const mere_weights_ops mere_sparse_ops = {
    MERE_GRAPH(sparse, "random entries at random places, equally many a row")};
