// Results as CSV.
#ifndef CLI_OUTPUT_CSV_H
#define CLI_OUTPUT_CSV_H

#include <stdbool.h>
#include <stdio.h>

// Writes one cell of the user's text, so that a spreadsheet does not take it for a formula.
void write_text_cell(FILE *stream, const char *text);

// Writes a header and a row-major matrix, with NaN as an empty cell. A path of NULL is standard
// output.
bool write_csv(const char *path, const char *const *names, size_t width, const double *values,
               size_t rows);

#endif
