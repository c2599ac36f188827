#include "export/forms.h"

#include <stdio.h>
#include <string.h>

enum { LANES = 4 };  // of add_dense and add_interleaved in floating point

// The entries of a matrix that are not zero, by rows.
typedef struct {
    size_t rows, cols, count;
    size_t *lengths, *columns;
    double *values;
    bool alike;  // all have one value
    bool even;   // every row has as many
    bool band;   // they make a diagonal, which may be shifted and wrap round
} entries;

static bool gather(const mere_matrix *matrix, entries *found) {
    const size_t most = mere_matrix_entries(matrix);
    *found = (entries){matrix->rows,
                       matrix->cols,
                       .lengths = mere_alloc(matrix->rows, sizeof(size_t)),
                       .columns = mere_alloc(most, sizeof(size_t)),
                       .values = mere_alloc(most, sizeof(double)),
                       .alike = true,
                       .even = true,
                       .band = matrix->rows == matrix->cols};
    if (!found->lengths || !found->columns || !found->values) {
        return false;
    }
    for (size_t i = 0; i < matrix->rows; i++) {
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            if (matrix->values[k] != 0) {
                found->columns[found->count] = mere_column_of(matrix, i, k);
                found->values[found->count++] = matrix->values[k];
                found->alike &= matrix->values[k] == found->values[0];
                found->lengths[i]++;
            }
        }
        found->even &= found->lengths[i] == found->lengths[0];
        found->band = found->band && found->lengths[i] == 1 &&
                      found->columns[i] == (found->columns[0] + i) % matrix->cols;
    }
    return true;
}

// Puts arguments after the three that every product has, and before an integer product's shift.
static void become(mere_operation *operation, const char *routine, const mere_slice *more,
                   size_t count) {
    operation->routine = routine;
    operation->arguments[3 + count] = operation->arguments[3];
    memcpy(operation->arguments + 3, more, count * sizeof *more);
    operation->argument_count += count;
}

#define BECOME(operation, routine, ...)                                                            \
    become(operation, routine, (const mere_slice[]){__VA_ARGS__},                                  \
           MERE_LENGTH(((mere_slice[]){__VA_ARGS__})))

static mere_slice weights_of(mere_program *program, const mere_operation *operation,
                             const double *values, size_t count) {
    return mere_lower_array(program, operation->name, MERE_CONSTANT, MERE_TYPE_WEIGHT, values,
                            count);
}

static void make_dense(mere_program *program, mere_operation *operation, const entries *found) {
    const bool by_columns = program->precision <= MERE_F32 && found->cols < LANES;
    const mere_slice weights = weights_of(program, operation, NULL, found->rows * found->cols);
    for (size_t i = 0, k = 0; program->status == MERE_OK && i < found->rows; i++) {
        for (const size_t end = k + found->lengths[i]; k < end; k++) {
            const size_t j = found->columns[k];
            program->arrays[weights.array]
                .values[by_columns ? j * found->rows + i : i * found->cols + j] = found->values[k];
        }
    }
    operation->multiply_adds = weights.count;
    BECOME(operation, by_columns ? "add_columns" : "add_dense", weights, mere_whole(found->cols));
}

// Transposes each whole group of LANES rows.
static void interleave(mere_program *program, mere_slice slice, const entries *found) {
    const size_t each = found->lengths[0];
    double *rows = mere_lower_doubles(program, LANES * each);
    for (size_t i = 0; rows && i + LANES <= found->rows; i += LANES) {
        double *group = program->arrays[slice.array].values + i * each;
        memcpy(rows, group, LANES * each * sizeof *rows);
        for (size_t k = 0; k < LANES * each; k++) {
            group[k] = rows[k % LANES * each + k / LANES];
        }
    }
    free(rows);
}

static void make_sparse(mere_program *program, mere_operation *operation, const entries *found) {
    const mere_slice weights =
        weights_of(program, operation, found->values, found->alike ? 1 : found->count);
    const mere_slice step = mere_whole(!found->alike);
    const mere_slice each = mere_whole(found->lengths[0]);
    operation->multiply_adds = found->count;
    if (found->band) {
        BECOME(operation, "add_band", weights, step, mere_whole(found->columns[0]));
        return;
    }
    const mere_slice columns = mere_lower_places(program, "columns", found->columns, found->count);
    if (found->even && !found->alike && program->precision <= MERE_F32) {
        interleave(program, weights, found);
        interleave(program, columns, found);
        BECOME(operation, "add_interleaved", weights, columns, each);
        return;
    }
    BECOME(operation, "add_sparse", weights, step, columns,
           mere_lower_places(program, "lengths", found->lengths, found->even ? 0 : found->rows),
           each);
}

void mere_choose_form(mere_program *program, mere_operation *operation) {
    if (!operation->matrix) {
        return;
    }
    program->layer = operation->layer;
    program->number = operation->number;
    entries found;
    if (gather(operation->matrix, &found)) {
        static const size_t weight_sizes[] = {
            [MERE_F64] = 8, [MERE_F32] = 4, [MERE_I16] = 2, [MERE_I8] = 1};
        const size_t weight = weight_sizes[program->precision];
        const size_t place = mere_place_size(mere_max(program->largest_place, found.cols));
        const size_t sparse_bytes = found.count * (place + (found.alike ? 0 : weight)) +
                                    (found.even ? 0 : found.rows * place);
        // a dense row is so much faster that sparseness must save a quarter
        const bool sparse = found.band || sparse_bytes < found.rows * found.cols * weight * 3 / 4;
        (sparse ? make_sparse : make_dense)(program, operation, &found);
    } else {
        mere_lower_fail(program, MERE_ENOMEM);
    }
    free(found.lengths);
    free(found.columns);
    free(found.values);
    mere_matrix_free(operation->matrix);
    operation->matrix = NULL;
}
