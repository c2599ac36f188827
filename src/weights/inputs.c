// Input weights with a structure.
#include "base/memory.h"
#include "weights/edges.h"
#include "weights/recipe.h"

// Each input has a block of neurons: those from this row up to the next input's.
static size_t block_start(size_t input, size_t rows, size_t cols) {
    return input * rows / cols;
}

static mere_status check_blocks(size_t rows, size_t cols) {
    return rows >= cols
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "%zu inputs need as many neurons, but there are %zu", cols,
                           rows);
}

static mere_status draw_weighted(const mere_spec *spec, size_t rows, size_t cols,
                                 mere_drawing *draw, mere_matrix **matrix) {
    MERE_TRY(check_blocks(rows, cols));
    mere_matrix *full = NULL;
    const mere_weighted_options *given = spec->options;
    MERE_TRY(mere_draw_dense(given->entries, rows, cols, draw, &full));
    mere_edges edges = {0};
    for (size_t j = 0; j < cols; j++) {
        for (size_t i = block_start(j, rows, cols); i < block_start(j + 1, rows, cols); i++) {
            mere_edges_add(&edges, i, j, full->values[i * cols + j]);
        }
    }
    mere_matrix_free(full);
    *matrix = mere_edges_finish(&edges, rows, cols);
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static mere_spec *small_uniform(void) {
    return mere_uniform(0.1);
}

static const mere_option weighted_options[] = {
    {MERE_OPTION(weighted, entries, MERE_WEIGHTS), .fallback_spec = small_uniform,
     .help = "the full matrix, of which the blocks are kept"},
    {0},
};
const mere_weights_ops mere_weighted_ops = {
    MERE_INITIALISER(weighted, .help = "each input feeds its own block of neurons (Lu 2017)")};

static mere_status draw_informed(const mere_spec *spec, size_t rows, size_t cols,
                                 mere_drawing *draw, mere_matrix **matrix) {
    const mere_informed_options *given = spec->options;
    const size_t modelled = given->model_inputs;
    if (modelled >= cols) {
        return mere_fail(MERE_EINVAL,
                         "\"model_inputs\" is %zu, which leaves none of the %zu inputs", modelled,
                         cols);
    }
    mere_matrix *weights = NULL;
    MERE_TRY(mere_draw_list(given->entries, rows, draw, &weights));
    mere_matrix *links = *matrix = mere_matrix_sparse(rows, cols, rows);
    size_t raw_left = (size_t)(given->gamma * (double)rows);
    for (size_t i = 0; links && i < rows; i++) {
        const bool raw = mere_random_below(&draw->random, rows - i) < raw_left;
        raw_left -= raw;
        const size_t j = raw ? modelled + mere_random_below(&draw->random, cols - modelled)
                             : mere_random_below(&draw->random, modelled);
        links->columns[i] = (uint32_t)(given->model_first ? j : cols - 1 - j);
        links->values[i] = weights->values[i];
        links->starts[i + 1] = i + 1;
    }
    mere_matrix_free(weights);
    return links ? MERE_OK : MERE_ENOMEM;
}

static const mere_option informed_options[] = {
    {MERE_OPTION(informed, model_inputs, MERE_COUNT), .required = true, .min = 1,
     .max = MERE_MOST_WIDTH, .help = "how many inputs, the last ones, come from the model"},
    {MERE_OPTION(informed, gamma, MERE_REAL), .fallback = 0.5, MERE_SHARE,
     .help = "the share of neurons that hear a raw input"},
    {MERE_OPTION(informed, entries, MERE_WEIGHTS), .fallback_spec = small_uniform,
     .help = "the weight into each neuron"},
    {MERE_OPTION(informed, model_first, MERE_FLAG),
     .help = "the model's inputs come first instead"},
    {0},
};
const mere_weights_ops mere_informed_ops = {MERE_INITIALISER(
    informed, .help = "each neuron hears one raw input or one from a model (Pathak 2018)")};

typedef double (*iterated_map)(double x, double parameter);

static double chebyshev(double x, double degree) {
    return cos(degree * acos(x));
}

static double logistic(double x, double rate) {
    return rate * x * (1 - x);
}

// Column j holds an orbit of the map, in all rows or only in its block.
static mere_status fill_orbits(const mere_spec *spec, iterated_map map, bool in_blocks, size_t rows,
                               size_t cols, mere_matrix **matrix) {
    const mere_mapping_options *given = spec->options;
    mere_matrix *orbits = *matrix =
        in_blocks ? mere_matrix_sparse(rows, cols, rows) : mere_matrix_dense(rows, cols);
    const double angle = M_PI / (given->divisor * (double)(in_blocks ? rows : cols));
    for (size_t j = 0; orbits && j < cols; j++) {
        double x = given->amplitude * sin((double)(j + 1) * angle);
        const size_t end = in_blocks ? block_start(j + 1, rows, cols) : rows;
        for (size_t i = in_blocks ? block_start(j, rows, cols) : 0; i < end; i++) {
            orbits->values[in_blocks ? i : i * cols + j] = x;
            if (in_blocks) {
                orbits->columns[i] = (uint32_t)j;
                orbits->starts[i + 1] = i + 1;
            }
            x = map(x, given->parameter);
        }
    }
    return orbits ? MERE_OK : MERE_ENOMEM;
}

static mere_status draw_chebyshev_mapping(const mere_spec *spec, size_t rows, size_t cols,
                                          mere_drawing *draw, mere_matrix **matrix) {
    (void)draw;
    return fill_orbits(spec, chebyshev, false, rows, cols, matrix);
}

static mere_status draw_logistic_mapping(const mere_spec *spec, size_t rows, size_t cols,
                                         mere_drawing *draw, mere_matrix **matrix) {
    (void)draw;
    return fill_orbits(spec, logistic, false, rows, cols, matrix);
}

static mere_status draw_block_logistic_mapping(const mere_spec *spec, size_t rows, size_t cols,
                                               mere_drawing *draw, mere_matrix **matrix) {
    (void)draw;
    MERE_TRY(check_blocks(rows, cols));
    return fill_orbits(spec, logistic, true, rows, cols, matrix);
}

// clang-format off
#define MAPPING_OPTIONS(usual_parameter, most, meaning) {                                          \
    {MERE_OPTION(mapping, amplitude, MERE_REAL), .fallback = 0.3, MERE_SHARE,                      \
     .help = "the height of the sine from which the columns start"},                               \
    {MERE_OPTION(mapping, divisor, MERE_REAL), .fallback = 5.9, MERE_POSITIVE,                     \
     .help = "divides the sine's angle"},                                                          \
    {MERE_OPTION(mapping, parameter, MERE_REAL), .fallback = (usual_parameter), .max = (most),     \
     .help = (meaning)},                                                                           \
    {0}}
// clang-format on

static const mere_option chebyshev_mapping_options[] =
    MAPPING_OPTIONS(3.8, INFINITY, "k in cos(k acos x); chaotic from 2");
const mere_weights_ops mere_chebyshev_mapping_ops = {MERE_INITIALISER(
    chebyshev_mapping, .help = "each column is an orbit of a Chebyshev map (Xie 2024)")};

static const mere_option logistic_mapping_options[] = MAPPING_OPTIONS(3.7, 4, "r in r x (1 - x)");
const mere_weights_ops mere_logistic_mapping_ops = {MERE_INITIALISER(
    logistic_mapping, .help = "each column is an orbit of the logistic map (Wang 2022)")};

static const mere_option block_logistic_mapping_options[] =
    MAPPING_OPTIONS(2.35, 4, "r in r x (1 - x)");
const mere_weights_ops mere_block_logistic_mapping_ops = {MERE_INITIALISER(
    block_logistic_mapping, .help = "each input feeds a block by a logistic orbit (Viehweg 2025)")};
