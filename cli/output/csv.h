// Results as CSV.
#ifndef CLI_OUTPUT_CSV_H
#define CLI_OUTPUT_CSV_H

#include <stdbool.h>
#include <stdio.h>

// Writes one cell of the user's text, so that a spreadsheet does not take it for a formula.
void write_text_cell(FILE *stream, const char *text);
char *text_cell(const char *text);  // the same cell, to be freed

// Writes a header and a row-major matrix, with NaN as an empty cell. A path of NULL is standard
// output.
bool write_csv(const char *path, const char *const *names, size_t width, const double *values,
               size_t rows);

// Cells that go before the numbers of each row. Several threads call `put` at once.
typedef struct {
    size_t columns;
    size_t longest;  // the bytes that `put` may write
    char *(*put)(const void *context, size_t row,
                 char *at);  // with a comma after each; gives the end
    const void *context;
} row_labels;

// The names are those of the labels, and then of the numbers.
bool write_labelled_csv(const char *path, const char *const *names, const row_labels *labels,
                        size_t width, const double *values, size_t rows);

#endif
