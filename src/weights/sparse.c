// Random sparse weights with equally many entries in each row, which the kernels run fastest.
#include "base/memory.h"
#include "linalg/graph.h"
#include "weights/recipe.h"

enum { USUAL_DEGREE = 10 };
static const double usual_radius = 0.9;

// Picks `count` distinct columns (Floyd's method). `taken` is all false before and after.
static void pick_columns(size_t cols, size_t count, mere_random *random, bool *taken,
                         uint32_t *picked) {
    for (size_t k = 0; k < count; k++) {
        const size_t last = cols - count + k;
        const size_t tried = count == cols ? last : mere_random_below(random, last + 1);
        picked[k] = (uint32_t)(taken[tried] ? last : tried);
        taken[picked[k]] = true;
    }
    for (size_t k = 0; k < count; k++) {
        taken[picked[k]] = false;
    }
}

// What does not divide evenly goes to random rows, one entry each.
static mere_status spread(mere_matrix *matrix, size_t entries, mere_random *random) {
    bool *taken = mere_alloc(matrix->cols, sizeof *taken);
    if (!taken) {
        return MERE_ENOMEM;
    }
    size_t left_over = entries % matrix->rows;
    for (size_t i = 0; i < matrix->rows; i++) {
        const bool longer = mere_random_below(random, matrix->rows - i) < left_over;
        const size_t count = entries / matrix->rows + longer;
        left_over -= longer;
        pick_columns(matrix->cols, count, random, taken, matrix->columns + matrix->starts[i]);
        matrix->starts[i + 1] = matrix->starts[i] + count;
    }
    free(taken);
    return MERE_OK;
}

static mere_status count_entries(const mere_spec *spec, size_t lines, size_t length,
                                 size_t *entries) {
    const mere_sparse_options *given = spec->options;
    if (given->degree > length) {
        return mere_fail(MERE_EINVAL, "\"degree\" is %zu, but a %s has only %zu places",
                         given->degree, given->per_column ? "column" : "row", length);
    }
    const size_t degree = given->degree ? given->degree : mere_min(USUAL_DEGREE, length);
    const double per_line = given->density > 0 ? given->density * (double)length : (double)degree;
    const double count = round(per_line * (double)lines);
    if (count == 0) {
        return mere_fail(MERE_EINVAL, "a \"density\" of %g leaves none of %zu weights",
                         given->density, lines * length);
    }
    MERE_TRY(mere_require_memory(20 * count, "sparse weights"));
    *entries = (size_t)count;
    return MERE_OK;
}

static mere_status draw_sparse(const mere_spec *spec, size_t rows, size_t cols, mere_random *random,
                               mere_matrix **matrix) {
    const mere_sparse_options *given = spec->options;
    const size_t lines = given->per_column ? cols : rows;
    const size_t length = given->per_column ? rows : cols;
    size_t entries = 0;
    MERE_TRY(count_entries(spec, lines, length, &entries));
    *matrix = mere_matrix_sparse(lines, length, entries);
    MERE_TRY(*matrix ? spread(*matrix, entries, random) : MERE_ENOMEM);

    mere_matrix *values = NULL;
    MERE_TRY(mere_draw_list(given->entries, entries, random, &values));
    for (size_t k = 0; k < entries; k++) {
        (*matrix)->values[k] = given->scale * values->values[k];
    }
    mere_matrix_free(values);

    if (given->per_column) {
        mere_matrix *by_column = *matrix;
        *matrix = mere_matrix_transpose(by_column);
        mere_matrix_free(by_column);
        MERE_TRY(*matrix ? MERE_OK : MERE_ENOMEM);
    }
    const bool sized = mere_spec_has(spec, "radius") || mere_spec_has(spec, "scale") ||
                       mere_spec_has(spec, "entries");
    return rows == cols && !sized ? mere_scale_to_radius(*matrix, usual_radius) : MERE_OK;
}

static mere_status check_sparse(const mere_spec *spec) {
    MERE_TRY(mere_refuse_both(spec, "density", "degree"));
    return mere_refuse_both(spec, "radius", "scale");
}

mere_spec *mere_unit_uniform(void) {
    return mere_uniform(1);
}

static const mere_option sparse_options[] = {
    {MERE_OPTION(sparse, radius, MERE_REAL), .optional = true, MERE_NOT_NEGATIVE,
     .help = "the spectral radius; 0.9 for a square matrix given neither scale nor entries"},
    {MERE_OPTION(sparse, density, MERE_REAL), .optional = true, MERE_SHARE, .above_min = true,
     .help = "the share of entries that are not zero; degree decides if absent"},
    {MERE_OPTION(sparse, degree, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "entries in each row; 10, or as many as fit, if absent"},
    {MERE_OPTION(sparse, per_column, MERE_FLAG),
     .help = "give each column, not each row, the same number of entries"},
    {MERE_OPTION(sparse, entries, MERE_WEIGHTS), .fallback_spec = mere_unit_uniform,
     .help = "the distribution of the entries"},
    {MERE_OPTION(sparse, scale, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,
     .help = "multiplies the entries"},
    {0},
};
const mere_weights_ops mere_sparse_ops = {MERE_INITIALISER(
    sparse, .check = check_sparse, .help = "random entries at random places, equally many a row")};
