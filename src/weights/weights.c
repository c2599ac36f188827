#include "weights/weights.h"

#include "base/memory.h"

static mere_status fit_shape(mere_matrix *given, size_t rows, size_t cols, mere_matrix **matrix) {
    if (given->rows == rows && given->cols == cols) {
        *matrix = mere_matrix_share(given);
        return MERE_OK;
    }
    if (given->rows != cols || given->cols != rows || (rows != 1 && cols != 1)) {
        return mere_fail(MERE_EINVAL, "the array is %zu x %zu, but %zu x %zu is needed",
                         given->rows, given->cols, rows, cols);
    }
    // a vector may be given as a row or as a column
    *matrix = mere_matrix_copy_dense(mere_matrix_view(given));
    if (!*matrix) {
        return MERE_ENOMEM;
    }
    (*matrix)->rows = rows;
    (*matrix)->cols = cols;
    return MERE_OK;
}

mere_status mere_weights_draw(const mere_spec *spec, size_t rows, size_t cols, uint64_t seed,
                              mere_matrix **matrix) {
    *matrix = NULL;
    if (spec->kind == &mere_array_kind) {
        return fit_shape(mere_spec_held(spec, "values"), rows, cols, matrix);
    }
    mere_random random = mere_random_from(seed);
    return ((const mere_weights_ops *)spec->kind)->draw(spec, rows, cols, &random, matrix);
}

static mere_status draw_constant(const mere_spec *spec, size_t rows, size_t cols,
                                 mere_random *random, mere_matrix **matrix) {
    (void)random;
    const double value = ((const mere_constant_options *)spec->options)->value;
    *matrix = value == 0 ? mere_matrix_sparse(rows, cols, 0) : mere_matrix_dense(rows, cols);
    for (size_t k = 0; *matrix && k < mere_matrix_entries(*matrix); k++) {
        (*matrix)->values[k] = value;
    }
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static mere_status draw_uniform(const mere_spec *spec, size_t rows, size_t cols,
                                mere_random *random, mere_matrix **matrix) {
    const double scale = ((const mere_uniform_options *)spec->options)->scale;
    *matrix = mere_matrix_dense(rows, cols);
    for (size_t k = 0; *matrix && k < rows * cols; k++) {
        (*matrix)->values[k] = mere_random_between(random, -scale, scale);
    }
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static const mere_option constant_options[] = {
    {MERE_OPTION(constant, value, MERE_REAL), .required = true, .help = "the value of each entry"},
    {0},
};
static const mere_weights_ops constant_ops = {
    .kind = {MERE_KIND(constant, MERE_FAMILY_WEIGHTS, constant_options),
             .help = "the same value everywhere"},
    .draw = draw_constant,
};

static const mere_option uniform_options[] = {
    {MERE_OPTION(uniform, scale, MERE_REAL), .fallback = 1, .min = 0, .max = INFINITY,
     .help = "entries lie between -scale and scale"},
    {0},
};
static const mere_weights_ops uniform_ops = {
    .kind = {MERE_KIND(uniform, MERE_FAMILY_WEIGHTS, uniform_options),
             .help = "independent, uniformly distributed entries"},
    .draw = draw_uniform,
};

const mere_weights_ops *const mere_all_weights[] = {&constant_ops, &uniform_ops, NULL};
