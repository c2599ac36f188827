// A table as it was read: named columns, with the rows in the file's order.
#ifndef CLI_TABLE_TABLE_H
#define CLI_TABLE_TABLE_H

#include "internal/table.h"
#include "table/records.h"

enum { MOST_COLUMNS = 20000 };

// What the command knows of a column, beside what the library takes.
typedef struct {
    // Printable. It is the column's number where the file gives it no name, so a name of digits is
    // put in apostrophes.
    char *name;
    char *problem;  // the first cell that is not of the column's kind, with its line; or NULL
} column_notes;

typedef struct {
    mere_table cells;  // a column's kind is that of most of its cells
    column_notes *about;
    double *values;  // the block that the columns share

    // Where the rows are, while the text lasts. The separator of a .npy file is 0.
    position data;
    char separator;
} table;

// All may be left zero.
typedef struct {
    const char *missing;  // a number or a word that stands for a missing value
    char decimal;         // '.' or ',': the decimal mark in 1,234 and 1.234
} table_options;

// Gives a table its columns, with room for `capacity` rows, each named by its number.
bool table_create(table *created, size_t width, size_t capacity);
void table_free(table *parsed);

// Releases the cells, and keeps all else that is known of the columns.
void table_drop_values(table *parsed);

// Whether a column has a name or any value.
static inline bool is_present(const table *parsed, size_t column) {
    return parsed->cells.columns[column].name ||
           parsed->cells.columns[column].kind != MERE_COLUMN_EMPTY;
}

// The line of the file that holds a row, or the row's number in a .npy file.
size_t line_of_row(const table *parsed, size_t row);

#endif
