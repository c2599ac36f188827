#include "linalg/matrix.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static mere_matrix *matrix_new(size_t rows, size_t cols, size_t entries, bool sparse, bool zeroed) {
    mere_matrix *matrix = mere_alloc(1, sizeof *matrix);
    if (!matrix) {
        return NULL;
    }
    matrix->rows = rows;
    matrix->cols = cols;
    atomic_init(&matrix->owners, 1);
    matrix->values = (zeroed ? mere_alloc : mere_alloc_aligned)(entries, sizeof *matrix->values);
    if (matrix->values && sparse) {
        matrix->starts = mere_alloc(rows + 1, sizeof *matrix->starts);
        matrix->columns = mere_alloc(entries, sizeof *matrix->columns);
    }
    if (!matrix->values || (sparse && (!matrix->starts || !matrix->columns))) {
        mere_matrix_free(matrix);
        return NULL;
    }
    return matrix;
}

mere_matrix *mere_matrix_dense(size_t rows, size_t cols) {
    return matrix_new(rows, cols, mere_times(rows, cols), false, true);
}

mere_matrix *mere_matrix_sparse(size_t rows, size_t cols, size_t entries) {
    return matrix_new(rows, cols, entries, true, true);
}

mere_matrix *mere_matrix_copy(mere_array array) {
    const bool sparse = array.starts != NULL;
    const size_t entries = sparse ? array.starts[array.rows] : mere_times(array.rows, array.cols);
    mere_matrix *matrix = matrix_new(array.rows, array.cols, entries, sparse, false);
    if (matrix && entries > 0) {
        memcpy(matrix->values, array.values, entries * sizeof *array.values);
        if (sparse) {
            memcpy(matrix->starts, array.starts, (array.rows + 1) * sizeof *array.starts);
            memcpy(matrix->columns, array.columns, entries * sizeof *array.columns);
        }
    }
    return matrix;
}

mere_matrix *mere_matrix_copy_dense(mere_array array) {
    if (!array.starts) {
        return mere_matrix_copy(array);
    }
    mere_matrix *matrix = mere_matrix_dense(array.rows, array.cols);
    for (size_t i = 0; matrix && i < array.rows; i++) {
        for (size_t k = array.starts[i]; k < array.starts[i + 1]; k++) {
            matrix->values[i * array.cols + array.columns[k]] = array.values[k];
        }
    }
    return matrix;
}

static mere_status check_starts(const mere_array *array) {
    for (size_t i = 0; i < array->rows; i++) {
        if (array->starts[0] != 0 || array->starts[i] > array->starts[i + 1]) {
            return mere_fail(MERE_EINVAL, "a sparse array's row starts must rise from 0");
        }
    }
    return MERE_OK;
}

// `seen` holds, for each column, one more than the last row that used it
static mere_status check_row(const mere_matrix *matrix, size_t row, size_t *seen) {
    size_t k = mere_row_start(matrix, row);
    const size_t end = mere_row_start(matrix, row + 1);
    while (!matrix->starts && k < end && isfinite(matrix->values[k])) {
        k++;
    }
    for (; k < end; k++) {
        const size_t column = mere_column_of(matrix, row, k);
        if (column >= matrix->cols || seen[column] == row + 1) {
            return mere_fail(MERE_EINVAL, "row %zu of a sparse array has column %zu %s", row,
                             column, column >= matrix->cols ? "out of range" : "twice");
        }
        if (!isfinite(matrix->values[k])) {
            return mere_fail(MERE_EINVAL, "an array holds %g at row %zu, column %zu",
                             matrix->values[k], row, column);
        }
        seen[column] = row + 1;
    }
    return MERE_OK;
}

mere_status mere_matrix_import(const mere_array *array, mere_matrix **matrix) {
    *matrix = NULL;
    if (!array || array->rows == 0 || array->cols == 0) {
        return mere_fail(MERE_EINVAL, "an array is empty");
    }
    if (array->starts) {
        MERE_TRY(check_starts(array));
    }
    const bool has_entries = !array->starts || array->starts[array->rows] > 0;
    if (has_entries && (!array->values || (array->starts && !array->columns))) {
        return mere_fail(MERE_EINVAL, "an array has no values");
    }
    mere_matrix *copy = mere_matrix_copy(*array);
    size_t *seen = copy ? mere_alloc(array->cols, sizeof *seen) : NULL;
    mere_status status = seen ? MERE_OK : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < array->rows; i++) {
        status = check_row(copy, i, seen);
    }
    free(seen);
    if (status != MERE_OK) {
        mere_matrix_free(copy);
        return status;
    }
    *matrix = copy;
    return MERE_OK;
}

mere_matrix *mere_matrix_share(mere_matrix *matrix) {
    atomic_fetch_add(&matrix->owners, 1);
    return matrix;
}

void mere_matrix_free(mere_matrix *matrix) {
    if (matrix && atomic_fetch_sub(&matrix->owners, 1) == 1) {
        free(matrix->values);
        free(matrix->starts);
        free(matrix->columns);
        free(matrix);
    }
}
