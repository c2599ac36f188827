// The public spectral radius.
#include "internal/watched.h"
#include "linalg/spectral.h"

// leak W + (1 - leak) I, sparse; NULL when memory is short.
static mere_matrix *blend_with_identity(const mere_matrix *weights, double leak) {
    const size_t n = weights->rows;
    mere_matrix *blend = mere_matrix_sparse(n, n, mere_matrix_entries(weights) + n);
    for (size_t i = 0, used = 0; blend && i < n; i++) {
        const size_t diagonal = used++;
        blend->columns[diagonal] = (uint32_t)i;
        blend->values[diagonal] = 1 - leak;
        for (size_t k = mere_row_start(weights, i); k < mere_row_start(weights, i + 1); k++) {
            const size_t j = mere_column_of(weights, i, k);
            const size_t place = j == i ? diagonal : used++;
            blend->columns[place] = (uint32_t)j;
            blend->values[place] += leak * weights->values[k];
        }
        blend->starts[i + 1] = used;
    }
    return blend;
}

mere_status mere_spectral_radius_watched(const mere_array *weights, double leak,
                                         const mere_progress *progress, double *radius) {
    if (!weights || !radius) {
        return mere_fail(MERE_EINVAL, "spectral radius: an argument is NULL");
    }
    if (!(leak > 0 && leak <= 1)) {
        return mere_fail(MERE_EINVAL, "the leak must be above 0 and at most 1, not %g", leak);
    }
    mere_matrix *matrix = NULL;
    MERE_TRY(mere_matrix_import(weights, &matrix));
    if (leak < 1 && matrix->rows == matrix->cols) {
        mere_matrix *plain = matrix;
        matrix = blend_with_identity(plain, leak);
        mere_matrix_free(plain);
    }
    const mere_status status = matrix ? mere_matrix_radius(matrix, progress, radius) : MERE_ENOMEM;
    mere_matrix_free(matrix);
    return status;
}

mere_status mere_spectral_radius(const mere_array *weights, double leak, double *radius) {
    return mere_spectral_radius_watched(weights, leak, NULL, radius);
}
