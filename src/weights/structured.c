// Sparse reservoirs with a regular shape: blocks, permutations and bands.
#include "base/memory.h"
#include "weights/edges.h"
#include "weights/recipe.h"

static mere_status draw_block_diagonal(const mere_spec *spec, size_t n, size_t cols,
                                       mere_drawing *draw, mere_matrix **matrix) {
    const mere_block_diagonal_options *given = spec->options;
    const size_t size = given->size;
    if (size > n) {
        return mere_fail(MERE_EINVAL, "a block of \"size\" %zu does not fit %zu neurons", size, n);
    }
    const size_t used = n / size * size;
    mere_matrix *weights = NULL;
    MERE_TRY(mere_draw_list(given->weight, n / size, draw, &weights));
    mere_matrix *blocks = *matrix = mere_matrix_sparse(n, cols, used * size);
    for (size_t i = 0, k = 0; blocks && i < n; i++) {
        for (size_t j = 0; i < used && j < size; j++, k++) {
            blocks->columns[k] = (uint32_t)(i / size * size + j);
            blocks->values[k] = weights->values[i / size];
        }
        blocks->starts[i + 1] = k;
    }
    mere_matrix_free(weights);
    return blocks ? MERE_OK : MERE_ENOMEM;
}

static mere_spec *one(void) {
    return mere_constant(1);
}

static const mere_option block_diagonal_options[] = {
    {MERE_OPTION(block_diagonal, weight, MERE_WEIGHTS), .fallback_spec = one,
     .help = "one weight for each block"},
    {MERE_OPTION(block_diagonal, size, MERE_COUNT), .fallback = 1, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "neurons in a block; any left over stay unconnected"},
    {MERE_OPTIONAL_RADIUS(block_diagonal)},
    {0},
};
const mere_weights_ops mere_block_diagonal_ops = {
    MERE_INITIALISER(block_diagonal, .help = "constant blocks along the diagonal (Ma 2023)"),
    .square = true};

// Fisher and Yates's shuffle. If no item may stay in place, it gives a single cycle (Sattolo 1986).
static void shuffle(uint32_t *items, size_t count, bool one_cycle, mere_drawing *draw) {
    for (size_t i = 1; i < count; i++) {
        const size_t j = mere_random_below(&draw->random, one_cycle ? i : i + 1);
        items[i] = items[j];
        items[j] = (uint32_t)i;
    }
}

static mere_status read_order(const mere_spec *order, mere_drawing *draw, mere_matrix *matrix) {
    const size_t n = matrix->rows;
    mere_matrix *sources = NULL;
    MERE_TRY(mere_draw_list(order, n, draw, &sources));
    bool *seen = mere_alloc(n, sizeof *seen);
    mere_status status = seen ? MERE_OK : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < n; i++) {
        const double j = sources->values[i];
        if (j >= 0 && j < (double)n && j == floor(j) && !seen[(size_t)j]) {
            seen[(size_t)j] = true;
            matrix->columns[i] = (uint32_t)j;
        } else {
            status = mere_fail(MERE_EINVAL,
                               "\"order\" must hold each of 0 to %zu once, but has %g "
                               "in place %zu",
                               n - 1, j, i + 1);
        }
    }
    free(seen);
    mere_matrix_free(sources);
    return status;
}

static mere_status draw_permutation(const mere_spec *spec, size_t n, size_t cols,
                                    mere_drawing *draw, mere_matrix **matrix) {
    const mere_permutation_options *given = spec->options;
    mere_matrix *weights = NULL;
    MERE_TRY(mere_draw_list(given->weight, n, draw, &weights));
    mere_matrix *links = *matrix = mere_matrix_sparse(n, cols, n);
    for (size_t i = 0; links && i < n; i++) {
        links->values[i] = weights->values[i];
        links->starts[i + 1] = i + 1;
    }
    mere_matrix_free(weights);
    MERE_TRY(links ? MERE_OK : MERE_ENOMEM);
    if (given->order) {
        MERE_TRY(read_order(given->order, draw, links));
    } else {
        shuffle(links->columns, n, given->connected, draw);
    }
    if (mere_spec_has(spec, "radius")) {
        MERE_TRY(mere_scale_to_radius(links, given->radius, false, draw->progress));
    }
    links->starts[n] -= given->cut;
    return MERE_OK;
}

static mere_status check_permutation(const mere_spec *spec) {
    return mere_refuse_both(spec, "order", "connected");
}

static const mere_option permutation_options[] = {
    {MERE_OPTION(permutation, weight, MERE_WEIGHTS), .fallback_spec = mere_one_tenth,
     .help = "the weight into each neuron"},
    {MERE_OPTION(permutation, order, MERE_WEIGHTS), .optional = true,
     .help = "the source of each neuron, counted from 0; random if absent"},
    {MERE_OPTION(permutation, connected, MERE_FLAG), .help = "one cycle runs through all neurons"},
    {MERE_OPTION(permutation, cut, MERE_FLAG),
     .help = "remove one link, after any scaling (Griffith 2019)"},
    {MERE_OPTIONAL_RADIUS(permutation)},
    {0},
};
const mere_weights_ops mere_permutation_ops = {
    MERE_INITIALISER(permutation, .check = check_permutation,
                     .help = "each neuron has one source and one target (Boedecker 2009)"),
    .square = true, .scales_itself = true};

// Fills `count` random places of the diagonal that starts at (row, column).
static mere_status fill_diagonal(const mere_band_options *given, size_t row, size_t column,
                                 size_t length, size_t count, mere_drawing *draw,
                                 mere_edges *edges) {
    mere_matrix *weights = NULL;
    MERE_TRY(mere_draw_list(given->entries, given->toeplitz ? 1 : count, draw, &weights));
    for (size_t e = 0; count > 0; e++) {
        if (mere_random_below(&draw->random, length - e) < count) {
            count--;
            mere_edges_add(edges, row + e, column + e,
                           weights->values[given->toeplitz ? 0 : count]);
        }
    }
    mere_matrix_free(weights);
    return MERE_OK;
}

static mere_status draw_band(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                             mere_matrix **matrix) {
    const mere_band_options *given = spec->options;
    const double wanted = fmax(1, round(given->density * (double)n * (double)cols));
    MERE_TRY(mere_require_memory(wanted * 2 * sizeof(mere_edge), "the band"));
    size_t budget = (size_t)wanted;
    mere_edges edges = {0};
    mere_status status = MERE_OK;
    // the main diagonal, then the first below, the first above, the second below ...
    for (size_t d = 0; status == MERE_OK && budget > 0 && d < 2 * n - 1; d++) {
        const size_t offset = (d + 1) / 2;
        const bool above = d > 0 && d % 2 == 0;
        const size_t count = mere_min(budget, n - offset);
        if (!above || !given->lower) {
            status = fill_diagonal(given, above ? 0 : offset, above ? offset : 0, n - offset, count,
                                   draw, &edges);
            budget -= count;
        }
    }
    *matrix = mere_edges_finish(&edges, n, n);
    return *matrix ? status : MERE_ENOMEM;
}

static const mere_option band_options[] = {
    {MERE_UNIT_RADIUS(band)},
    {MERE_OPTION(band, density, MERE_REAL), .fallback = 0.1, MERE_SHARE, .above_min = true,
     .help = "the share of entries that are not zero, as far as they fit"},
    {MERE_OPTION(band, entries, MERE_WEIGHTS), .fallback_spec = mere_unit_uniform,
     .help = "the distribution of the weights"},
    {MERE_OPTION(band, lower, MERE_FLAG), .help = "nothing lies above the main diagonal"},
    {MERE_OPTION(band, toeplitz, MERE_FLAG), .help = "each diagonal has a single value"},
    {0},
};
const mere_weights_ops mere_band_ops = {
    MERE_INITIALISER(band, .help = "random weights near the diagonal (Cossu 2024)"),
    .square = true};
