// Dense weights whose entries are independent.
#include "weights/recipe.h"

static mere_status draw_constant(const mere_spec *spec, size_t rows, size_t cols,
                                 mere_drawing *draw, mere_matrix **matrix) {
    (void)draw;
    const double value = ((const mere_constant_options *)spec->options)->value;
    *matrix = value == 0 ? mere_matrix_sparse(rows, cols, 0) : mere_matrix_dense(rows, cols);
    for (size_t k = 0; *matrix && value != 0 && k < rows * cols; k++) {
        (*matrix)->values[k] = value;
    }
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

mere_spec *mere_one_tenth(void) {
    return mere_constant(0.1);
}

static const mere_option constant_options[] = {
    {MERE_OPTION(constant, value, MERE_REAL), .required = true, .help = "the value of each entry"},
    {0},
};
const mere_weights_ops mere_constant_ops = {
    MERE_INITIALISER(constant, .help = "the same value everywhere")};

static mere_status check_order(const mere_spec *spec, double low, double high) {
    return low <= high ? MERE_OK
                       : mere_fail(MERE_EINVAL, "%s: \"low\" (%g) must not exceed \"high\" (%g)",
                                   spec->kind->name, low, high);
}

static mere_status check_uniform(const mere_spec *spec) {
    const mere_uniform_options *given = spec->options;
    MERE_TRY(mere_refuse_both(spec, "scale", "radius"));
    MERE_TRY(mere_refuse_both(spec, "scale", "low"));
    if (mere_spec_has(spec, "low") != mere_spec_has(spec, "high")) {
        return mere_fail(MERE_EINVAL, "uniform: give \"low\" and \"high\" together");
    }
    return check_order(spec, given->low, given->high);
}

static mere_status fill_between(double low, double high, size_t rows, size_t cols,
                                mere_drawing *draw, mere_matrix **matrix) {
    *matrix = mere_matrix_dense(rows, cols);
    for (size_t k = 0; *matrix && k < rows * cols; k++) {
        (*matrix)->values[k] = mere_random_between(&draw->random, low, high);
    }
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static mere_status draw_uniform(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                                mere_matrix **matrix) {
    const mere_uniform_options *given = spec->options;
    return mere_spec_has(spec, "low")
               ? fill_between(given->low, given->high, rows, cols, draw, matrix)
               : fill_between(-given->scale, given->scale, rows, cols, draw, matrix);
}

mere_spec *mere_unit_uniform(void) {
    return mere_uniform(1);
}

static const mere_option uniform_options[] = {
    {MERE_OPTION(uniform, scale, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,
     .help = "entries lie between -scale and scale"},
    {MERE_OPTION(uniform, low, MERE_REAL), .optional = true,
     .help = "the lower end; -scale if absent"},
    {MERE_OPTION(uniform, high, MERE_REAL), .optional = true,
     .help = "the upper end; scale if absent"},
    {MERE_OPTIONAL_RADIUS(uniform)},
    {0},
};
const mere_weights_ops mere_uniform_ops = {
    MERE_INITIALISER(uniform, .check = check_uniform,
                     .help = "independent, uniformly distributed entries"),
    .dense = true};

static mere_status draw_normal(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                               mere_matrix **matrix) {
    const mere_normal_options *given = spec->options;
    *matrix = mere_matrix_dense(rows, cols);
    if (!*matrix) {
        return MERE_ENOMEM;
    }
    double *values = (*matrix)->values;
    mere_random_normals(&draw->random, rows * cols, values);
    for (size_t k = 0; k < rows * cols; k++) {
        values[k] = given->mean + given->scale * values[k];
    }
    return MERE_OK;
}

static const mere_option normal_options[] = {
    {MERE_OPTION(normal, scale, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,
     .help = "the standard deviation"},
    {MERE_OPTION(normal, mean, MERE_REAL), .help = "the mean"},
    {MERE_OPTIONAL_RADIUS(normal)},
    {0},
};
const mere_weights_ops mere_normal_ops = {
    MERE_INITIALISER(normal, .help = "independent, normally distributed entries"), .dense = true};

static mere_status check_log_uniform(const mere_spec *spec) {
    const mere_log_uniform_options *given = spec->options;
    return check_order(spec, given->low, given->high);
}

static mere_status draw_log_uniform(const mere_spec *spec, size_t rows, size_t cols,
                                    mere_drawing *draw, mere_matrix **matrix) {
    const mere_log_uniform_options *given = spec->options;
    MERE_TRY(fill_between(log(given->low), log(given->high), rows, cols, draw, matrix));
    for (size_t k = 0; k < rows * cols; k++) {
        // rounding must not carry a leak past 1
        (*matrix)->values[k] = fmax(given->low, fmin(given->high, exp((*matrix)->values[k])));
    }
    return MERE_OK;
}

static const mere_option log_uniform_options[] = {
    {MERE_OPTION(log_uniform, low, MERE_REAL), .required = true, MERE_POSITIVE,
     .help = "the lower end"},
    {MERE_OPTION(log_uniform, high, MERE_REAL), .fallback = 1, MERE_POSITIVE,
     .help = "the upper end"},
    {0},
};
const mere_weights_ops mere_log_uniform_ops = {
    MERE_INITIALISER(log_uniform, .check = check_log_uniform,
                     .help = "entries spread evenly over orders of magnitude, as for leaks"),
    .dense = true};
