// Given weights as JSON: dense as lists, sparse as [row, column, value] entries.
#include "base/memory.h"
#include "io/description.h"

#include <string.h>

static mere_status read_numbers(const json_t *list, size_t row, double *values) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_number(json_array_get(list, i))) {
            return row == SIZE_MAX
                       ? mere_fail(MERE_EINVAL, "entry [%zu] of the array is not a number", i)
                       : mere_fail(MERE_EINVAL, "entry [%zu][%zu] of the array is not a number",
                                   row, i);
        }
        values[i] = json_number_value(json_array_get(list, i));
    }
    return MERE_OK;
}

static mere_status read_dense(const json_t *list, mere_matrix **matrix) {
    const bool nested = json_is_array(json_array_get(list, 0));
    const size_t rows = json_array_size(list);
    const size_t cols = nested ? json_array_size(json_array_get(list, 0)) : 1;
    if (rows == 0 || cols == 0) {
        return mere_fail(MERE_EINVAL, "an array must be a list of numbers or of rows, not empty");
    }
    for (size_t i = 0; nested && i < rows; i++) {
        if (json_array_size(json_array_get(list, i)) != cols) {
            return mere_fail(MERE_EINVAL,
                             "row %zu of the array is not a list of %zu like the first", i, cols);
        }
    }
    *matrix = mere_matrix_dense(rows, cols);
    if (!*matrix) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; nested && i < rows; i++) {
        MERE_TRY(read_numbers(json_array_get(list, i), i, (*matrix)->values + i * cols));
    }
    return nested ? MERE_OK : read_numbers(list, SIZE_MAX, (*matrix)->values);
}

static bool read_place(const json_t *entry, const mere_matrix *matrix, size_t *row,
                       size_t *column) {
    return mere_json_size(json_array_get(entry, 0), matrix->rows - 1, row) &&
           mere_json_size(json_array_get(entry, 1), matrix->cols - 1, column) &&
           json_is_number(json_array_get(entry, 2)) && json_array_size(entry) == 3;
}

// A counting sort by row, which keeps the order within each.
static mere_status read_entries(const json_t *entries, mere_matrix *matrix) {
    size_t row = 0;
    size_t column = 0;
    for (size_t k = 0; k < json_array_size(entries); k++) {
        if (!read_place(json_array_get(entries, k), matrix, &row, &column)) {
            return mere_fail(
                MERE_EINVAL,
                "entries[%zu] must be [row, column, value], counted from 0 within %zu x %zu", k,
                matrix->rows, matrix->cols);
        }
        matrix->starts[row]++;
    }
    for (size_t i = 0; i < matrix->rows; i++) {
        matrix->starts[i + 1] += matrix->starts[i];
    }
    for (size_t k = json_array_size(entries); k-- > 0;) {
        const json_t *entry = json_array_get(entries, k);
        read_place(entry, matrix, &row, &column);
        const size_t at = --matrix->starts[row];
        matrix->columns[at] = (uint32_t)column;
        matrix->values[at] = json_number_value(json_array_get(entry, 2));
    }
    return MERE_OK;
}

static mere_status read_object(const json_t *object, mere_matrix **matrix) {
    const json_t *values = json_object_get(object, "values");
    if (values && json_object_size(object) == 2) {
        return read_dense(values, matrix);
    }
    const json_t *entries = json_object_get(object, "entries");
    size_t rows = 0;
    size_t cols = 0;
    if (json_object_size(object) != 4 || !json_is_array(entries) ||
        !mere_json_size(json_object_get(object, "rows"), MERE_MOST_WIDTH, &rows) ||
        !mere_json_size(json_object_get(object, "cols"), MERE_MOST_WIDTH, &cols) || !rows ||
        !cols) {
        return mere_fail(MERE_EINVAL,
                         "array takes either \"values\", or \"rows\" and \"cols\" from 1 to %d and "
                         "a list of \"entries\"",
                         MERE_MOST_WIDTH);
    }
    mere_matrix *unchecked = mere_matrix_sparse(rows, cols, json_array_size(entries));
    mere_status status = unchecked ? read_entries(entries, unchecked) : MERE_ENOMEM;
    if (status == MERE_OK) {
        const mere_array view = mere_matrix_view(unchecked);
        status = mere_matrix_import(&view, matrix);
    }
    mere_matrix_free(unchecked);
    return status;
}

mere_status mere_array_from_json(json_t *json, mere_matrix **matrix) {
    *matrix = NULL;
    const mere_status status =
        json_is_object(json) ? read_object(json, matrix) : read_dense(json, matrix);
    if (status != MERE_OK) {
        mere_matrix_free(*matrix);
        *matrix = NULL;
    }
    return status;
}

// Gives up the whole list if an item cannot be added.
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) {
        return list;
    }
    json_decref(list);
    return NULL;
}

static json_t *list_of_numbers(const double *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++) {
        list = append(list, json_real(values[i]));
    }
    return list;
}

static json_t *list_of_rows(const mere_matrix *matrix) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < matrix->rows; i++) {
        list = append(list, list_of_numbers(matrix->values + i * matrix->cols, matrix->cols));
    }
    return list;
}

static json_t *list_of_entries(const mere_matrix *matrix) {
    json_t *list = json_array();
    for (size_t i = 0; i < matrix->rows; i++) {
        for (size_t k = matrix->starts[i]; list && k < matrix->starts[i + 1]; k++) {
            list = append(list, json_pack("[IIf]", (json_int_t)i, (json_int_t)matrix->columns[k],
                                          matrix->values[k]));
        }
    }
    return list;
}

json_t *mere_array_to_json(const mere_matrix *matrix, bool bare) {
    if (matrix->starts) {
        return json_pack("{sssIsIso}", "type", "array", "rows", (json_int_t)matrix->rows, "cols",
                         (json_int_t)matrix->cols, "entries", list_of_entries(matrix));
    }
    json_t *values =
        matrix->cols == 1 ? list_of_numbers(matrix->values, matrix->rows) : list_of_rows(matrix);
    return bare ? values : json_pack("{ssso}", "type", "array", "values", values);
}
