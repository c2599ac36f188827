// Dense and sparse matrices of doubles. Once shared, a matrix is never changed.
#ifndef MERE_LINALG_MATRIX_H
#define MERE_LINALG_MATRIX_H

#include "base/error.h"

#include <stdatomic.h>

// Laid out as mere_array. In a sparse matrix, each row's columns are distinct.
typedef struct {
    size_t rows, cols;
    double *values;
    size_t *starts;  // NULL if dense
    uint32_t *columns;
    atomic_size_t owners;
} mere_matrix;

// These return a matrix of zeros, or NULL when memory is short. The caller fills in `starts`.
mere_matrix *mere_matrix_dense(size_t rows, size_t cols);
mere_matrix *mere_matrix_sparse(size_t rows, size_t cols, size_t entries);

// Copies an array that is known to be sound; NULL when memory is short.
mere_matrix *mere_matrix_copy(mere_array array);
mere_matrix *mere_matrix_copy_dense(mere_array array);

// Copies an array from outside, after checking its structure and that every value is finite.
mere_status mere_matrix_import(const mere_array *array, mere_matrix **matrix);

mere_matrix *mere_matrix_share(mere_matrix *matrix);
void mere_matrix_free(mere_matrix *matrix);

static inline mere_array mere_matrix_view(const mere_matrix *matrix) {
    return (mere_array){matrix->rows, matrix->cols, matrix->values, matrix->starts,
                        matrix->columns};
}

// Entries k from mere_row_start(m, i) up to mere_row_start(m, i + 1) make up row i, in either form.
static inline size_t mere_row_start(const mere_matrix *matrix, size_t row) {
    return matrix->starts ? matrix->starts[row] : row * matrix->cols;
}

static inline size_t mere_column_of(const mere_matrix *matrix, size_t row, size_t entry) {
    return matrix->starts ? matrix->columns[entry] : entry - row * matrix->cols;
}

static inline size_t mere_matrix_entries(const mere_matrix *matrix) {
    return mere_row_start(matrix, matrix->rows);
}

#endif
