#include "weights/weights.h"

#include "base/memory.h"
#include "internal/watched.h"
#include "linalg/openblas.h"
#include "linalg/spectral.h"
#include "weights/recipe.h"

#include <string.h>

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

void mere_scale_entries(mere_matrix *matrix, double factor) {
    const size_t entries = mere_matrix_entries(matrix);
    for (size_t k = 0; k < entries; k++) {
        matrix->values[k] *= factor;
    }
}

static mere_status check_finite(const mere_matrix *matrix) {
    const size_t entries = mere_matrix_entries(matrix);
    for (size_t k = 0; k < entries; k++) {
        if (!isfinite(matrix->values[k])) {
            return mere_fail(MERE_ENUMERIC, "these options give weights that are not finite");
        }
    }
    return MERE_OK;
}

mere_status mere_scale_to_radius(mere_matrix *matrix, double radius, bool allow_acyclic,
                                 const mere_progress *progress) {
    double found = 0;
    MERE_TRY(check_finite(matrix));
    MERE_TRY(mere_matrix_radius(matrix, progress, &found));
    if (found == 0 && allow_acyclic) {
        return MERE_OK;
    }
    if (found == 0 && radius > 0) {
        return mere_fail(MERE_EINVAL,
                         "no scaling gives a \"radius\" of %g, since these %zu x %zu weights form "
                         "no loop and all their eigenvalues are 0",
                         radius, matrix->rows, matrix->cols);
    }
    mere_scale_entries(matrix, radius > 0 ? radius / found : 0);
    return MERE_OK;
}

const mere_spec *mere_weights_option(const mere_spec *spec, const char *name) {
    const mere_option *option = mere_find_option(spec->kind, name);
    return option ? mere_option_child(spec, option, 0) : NULL;
}

size_t mere_count_option(const mere_spec *spec, const char *name) {
    const mere_option *option = mere_find_option(spec->kind, name);
    return option ? *(const size_t *)mere_option_field(spec, option) : 0;
}

mere_status mere_refuse_both(const mere_spec *spec, const char *one, const char *other) {
    return mere_spec_has(spec, one) && mere_spec_has(spec, other)
               ? mere_fail(MERE_EINVAL, "%s: give \"%s\" or \"%s\", not both", spec->kind->name,
                           one, other)
               : MERE_OK;
}

mere_status mere_draw_dense(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                            mere_matrix **matrix) {
    mere_matrix *drawn = NULL;
    *matrix = NULL;
    MERE_TRY(mere_weights_draw(spec, rows, cols, mere_random_bits(&draw->random), draw->progress,
                               &drawn));
    const bool usable = !drawn->starts && spec->kind != &mere_array_kind;
    *matrix = usable ? mere_matrix_share(drawn) : mere_matrix_copy_dense(mere_matrix_view(drawn));
    mere_matrix_free(drawn);
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static mere_status draw_to_radius(const mere_spec *spec, size_t rows, size_t cols, uint64_t seed,
                                  const mere_progress *progress, mere_matrix **matrix) {
    const mere_weights_ops *ops = (const mere_weights_ops *)spec->kind;
    const mere_option *radius = mere_find_option(spec->kind, "radius");
    const bool scaled = radius && (!radius->optional || mere_spec_has(spec, "radius"));
    if (rows != cols && (ops->square || scaled)) {
        return mere_fail(MERE_EINVAL, "%s a square matrix, but %zu x %zu is needed",
                         ops->square ? "it makes" : "a \"radius\" needs", rows, cols);
    }
    if (rows > UINT32_MAX || cols > UINT32_MAX) {
        return mere_fail(MERE_EINVAL, "%zu x %zu is too large", rows, cols);
    }
    if (rows == 0 || cols == 0) {
        *matrix = mere_matrix_dense(rows, cols);
        return *matrix ? MERE_OK : MERE_ENOMEM;
    }
    mere_drawing draw = {mere_random_from(seed), progress};
    MERE_TRY(ops->draw(spec, rows, cols, &draw, matrix));
    if (scaled && !ops->scales_itself) {
        const double wanted = *(const double *)mere_option_field(spec, radius);
        MERE_TRY(mere_scale_to_radius(*matrix, wanted, false, progress));
    }
    return check_finite(*matrix);
}

mere_status mere_weights_draw(const mere_spec *spec, size_t rows, size_t cols, uint64_t seed,
                              const mere_progress *progress, mere_matrix **matrix) {
    *matrix = NULL;
    if (spec->kind == &mere_array_kind) {
        return fit_shape(mere_spec_held(spec, "values"), rows, cols, matrix);
    }
    const mere_status status = draw_to_radius(spec, rows, cols, seed, progress, matrix);
    if (status == MERE_OK) {
        return MERE_OK;
    }
    mere_matrix_free(*matrix);
    *matrix = NULL;
    return mere_fail(status, "%s: %s", spec->kind->name, mere_last_error());
}

static mere_status check_and_draw(const mere_spec *weights, size_t rows, size_t cols, uint64_t seed,
                                  const mere_progress *progress, mere_matrix **matrix) {
    MERE_TRY(mere_spec_check(weights));
    if (weights->kind->family != MERE_FAMILY_WEIGHTS) {
        return mere_fail(MERE_EINVAL, "%s is not an initialiser", weights->kind->name);
    }
    MERE_TRY(mere_secure_buffers());
    return mere_weights_draw(weights, rows, cols, seed, progress, matrix);
}

mere_spec *mere_weights_drawn_watched(const mere_spec *weights, size_t rows, size_t cols,
                                      uint64_t seed, const mere_progress *progress) {
    mere_matrix *matrix = NULL;
    const mere_status status = check_and_draw(weights, rows, cols, seed, progress, &matrix);
    return status == MERE_OK ? mere_spec_of_matrix(matrix) : mere_spec_failed(NULL, status);
}

mere_spec *mere_weights_drawn(const mere_spec *weights, size_t rows, size_t cols, uint64_t seed) {
    return mere_weights_drawn_watched(weights, rows, cols, seed, NULL);
}

mere_status mere_weights_fill(const mere_spec *weights, size_t rows, size_t cols, uint64_t seed,
                              double *values) {
    if (!values) {
        return mere_fail(MERE_EINVAL, "the array for the weights is NULL");
    }
    mere_matrix *matrix = NULL;
    MERE_TRY(check_and_draw(weights, rows, cols, seed, NULL, &matrix));
    if (!matrix->starts) {
        memcpy(values, matrix->values, rows * cols * sizeof *values);
    } else {
        memset(values, 0, rows * cols * sizeof *values);
        for (size_t i = 0; i < rows; i++) {
            for (size_t k = matrix->starts[i]; k < matrix->starts[i + 1]; k++) {
                values[i * cols + matrix->columns[k]] = matrix->values[k];
            }
        }
    }
    mere_matrix_free(matrix);
    return MERE_OK;
}
