// Products of matrices and vectors, with each matrix in its smallest form.
#include "layers/code/code.h"

// From this length on, a dense row is worth four running sums, and a sparse one a loop.
enum { LONG_ROW = 16 };

static const char dot_source[] =
    "// Four running sums, so that no addition waits for the one before.\n"
    "static inline real dot(const real *a, const real *b, size_t count) {\n"
    "    const size_t whole = count - count % 4;\n"
    "    real sums[4] = {0};\n"
    "    for (size_t j = 0; j < whole; j += 4) {\n"
    "        sums[0] += a[j] * b[j];\n"
    "        sums[1] += a[j + 1] * b[j + 1];\n"
    "        sums[2] += a[j + 2] * b[j + 2];\n"
    "        sums[3] += a[j + 3] * b[j + 3];\n"
    "    }\n"
    "    real sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);\n"
    "    for (size_t j = whole; j < count; j++) {\n"
    "        sum += a[j] * b[j];\n"
    "    }\n"
    "    return sum;\n"
    "}";

float mere_code_dense_sum(float bias, const double *weights, const double *operand, size_t count) {
    const bool is_long = count >= LONG_ROW;
    const size_t whole = is_long ? count - count % 4 : 0;
    float sums[4] = {0};
    for (size_t j = 0; j < whole; j++) {
        sums[j % 4] += (float)weights[j] * (float)operand[j];
    }
    float sum = is_long ? (sums[0] + sums[2]) + (sums[1] + sums[3]) : bias;
    for (size_t j = whole; j < count; j++) {
        sum += (float)weights[j] * (float)operand[j];
    }
    return is_long ? bias + sum : sum;
}

// The entries of a matrix that are not zero, by rows.
typedef struct {
    size_t rows, cols, count;
    size_t *starts, *columns;
    double *values;
    bool alike;  // all have one value
    bool even;   // every row has as many
} entries;

static bool gather(const mere_matrix *matrix, entries *found) {
    const size_t most = mere_matrix_entries(matrix);
    *found = (entries){.rows = matrix->rows,
                       .cols = matrix->cols,
                       .even = true,
                       .starts = mere_alloc(matrix->rows + 1, sizeof(size_t)),
                       .columns = mere_alloc(most, sizeof(size_t)),
                       .values = mere_alloc(most, sizeof(double))};
    if (!found->starts || !found->columns || !found->values) {
        return false;
    }
    for (size_t i = 0; i < matrix->rows; i++) {
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            if (matrix->values[k] != 0) {
                found->columns[found->count] = mere_column_of(matrix, i, k);
                found->values[found->count++] = matrix->values[k];
            }
        }
        found->starts[i + 1] = found->count;
        found->even &= found->count == (i + 1) * found->starts[1];
    }
    found->alike = mere_all_alike(found->values, found->count);
    return true;
}

// Defines the entries as constants, unless they are all alike.
static void define_entries(mere_code *code, const char *name, const entries *found) {
    if (!found->alike) {
        mere_code_reals(code, name, found->values, found->count);
    }
}

// "factor * " for entry `index`.
static mere_phrase factor(mere_code *code, const char *name, const entries *found,
                          const char *index) {
    if (!found->alike) {
        return mere_phrase_of("$%s[%s] * ", name, index);
    }
    return found->values[0] == 1
               ? (mere_phrase){""}
               : mere_phrase_of("%s * ", mere_code_real(code, found->values[0]).text);
}

static void write_dense(mere_code *code, mere_code_term term) {
    const size_t cols = term.matrix->cols;
    mere_matrix *dense = mere_matrix_copy_dense(mere_matrix_view(term.matrix));
    if (!dense) {
        mere_code_fail(code, MERE_ENOMEM);
        return;
    }
    mere_code_reals(code, term.name, dense->values, dense->rows * cols);
    mere_matrix_free(dense);
    if (cols == 1) {
        mere_code_add(code, "sum += $%s[i] * %s[0];", term.name, term.operand);
    } else if (cols < LONG_ROW) {
        mere_code_add(code,
                      "for (size_t j = 0; j < %zu; j++) {\n sum += $%s[%zu * i + j] * %s[j];\n}",
                      cols, term.name, cols, term.operand);
    } else {
        mere_code_helper(code, dot_source);
        mere_code_add(code, "sum += dot(&$%s[%zu * i], %s, %zu);", term.name, cols, term.operand,
                      cols);
    }
}

// Whether the matrix is a diagonal, which may be shifted and wrap round, as a cycle's does.
static bool is_one_band(const entries *found) {
    bool band = found->even && found->count == found->rows && found->rows == found->cols;
    for (size_t i = 0; band && i < found->rows; i++) {
        band = found->columns[i] == (found->columns[0] + i) % found->cols;
    }
    return band;
}

static void write_band(mere_code *code, mere_code_term term, const entries *found) {
    const size_t shift = found->columns[0];
    define_entries(code, term.name, found);
    const size_t wraps = found->cols - shift;
    const mere_phrase column =
        shift ? mere_phrase_of("i < %zu ? i + %zu : i - %zu", wraps, shift, wraps)
              : (mere_phrase){"i"};
    mere_code_add(code, "sum += %s%s[%s];", factor(code, term.name, found, "i").text, term.operand,
                  column.text);
}

static void add_entry(mere_code *code, mere_code_term term, const entries *found,
                      mere_phrase index) {
    mere_code_add(code, "sum += %s%s[$%s_columns[%s]];",
                  factor(code, term.name, found, index.text).text, term.operand, term.name,
                  index.text);
}

static void write_sparse(mere_code *code, mere_code_term term, const entries *found) {
    const size_t each = found->starts[1];
    define_entries(code, term.name, found);
    mere_code_indices(code, mere_phrase_of("%s_columns", term.name).text, found->columns,
                      found->count);
    if (!found->even) {
        mere_code_indices(code, mere_phrase_of("%s_starts", term.name).text, found->starts,
                          found->rows + 1);
        mere_code_add(code, "for (size_t k = $%s_starts[i]; k < $%s_starts[i + 1]; k++) {",
                      term.name, term.name);
        add_entry(code, term, found, (mere_phrase){"k"});
        mere_code_end(code);
    } else if (each >= LONG_ROW) {
        mere_code_add(code, "for (size_t k = %zu * i; k < %zu * (i + 1); k++) {", each, each);
        add_entry(code, term, found, (mere_phrase){"k"});
        mere_code_end(code);
    } else {
        for (size_t k = 0; k < each; k++) {
            add_entry(code, term, found, mere_phrase_of("%zu * i + %zu", each, k));
        }
    }
}

static void write_entries(mere_code *code, mere_code_term term, const entries *found) {
    const size_t real = mere_real_size((mere_target){.precision = code->precision});
    const size_t sparse_bytes =
        found->count * (real + mere_code_index_size(found->cols - 1)) +
        (found->even ? 0 : found->rows * mere_code_index_size(found->count));
    if (is_one_band(found)) {
        write_band(code, term, found);
    } else if (sparse_bytes < found->rows * found->cols * real * 3 / 4) {
        // a dense row is so much faster that sparseness must save a quarter
        write_sparse(code, term, found);
    } else {
        write_dense(code, term);
    }
}

void mere_code_row(mere_code *code, mere_code_term term) {
    entries found;
    if (!gather(term.matrix, &found)) {
        mere_code_fail(code, MERE_ENOMEM);
    } else if (found.count > 0) {
        write_entries(code, term, &found);
    } else {
        mere_code_add(code, "(void)%s;  // its weights are all zero", term.operand);
    }
    free(found.starts);
    free(found.columns);
    free(found.values);
}

void mere_code_affine(mere_code *code, const char *out, const mere_code_term *terms, size_t count,
                      const char *bias_name, const double *bias) {
    const size_t rows = terms[0].matrix->rows;
    mere_code_for(code, rows);
    mere_code_add(code, "real sum = %s;",
                  bias ? mere_code_entry(code, bias_name, bias, rows).text : "0");
    for (size_t t = 0; t < count; t++) {
        mere_code_row(code, terms[t]);
    }
    mere_code_add(code, "%s[i] = sum;", out);
    mere_code_end(code);
}
