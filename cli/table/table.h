// Tables as people have them, read into named columns of numbers, with the rows in time order.
#ifndef CLI_TABLE_TABLE_H
#define CLI_TABLE_TABLE_H

#include "support/text.h"

enum { MOST_COLUMNS = 20000 };

typedef enum {
    COLUMN_EMPTY,
    COLUMN_NUMBERS,
    COLUMN_DATES,
    COLUMN_CLOCK,  // times of day
    COLUMN_TEXT,
} column_kind;

typedef struct {
    // Printable. It is the column's number where the file gives it no name, so a name of digits is
    // put in apostrophes.
    char *name;
    bool named;
    column_kind kind;  // of most of its cells
    bool is_time;      // part of the time axis, or a count of the rows
    double *values;    // NaN where missing
    size_t missing;
    char *problem;   // the first cell that is not of the column's kind, with its line; or NULL
    unsigned clues;  // from its cells' spelling
} column;

typedef enum { ORDER_KEPT, ORDER_REVERSED, ORDER_SORTED } row_order;

typedef struct {
    size_t rows, width;
    column *columns;
    row_order order;            // what it took to put the rows in time order
    const column *unread_time;  // named like a time axis, but in no known spelling; or NULL
    const column *shared_time;  // the time axis, if many rows share their times; or NULL
} table;

// All may be left zero.
typedef struct {
    const char *missing;  // a number or a word that stands for a missing value
    char decimal;         // '.' or ',': the decimal mark in 1,234 and 1.234
    const char *time;     // the column to order the rows by, or "none"
} table_options;

// Reads delimited text or .npy. Free the table whether or not these succeed.
bool table_parse(span bytes, const table_options *options, table *parsed);
bool table_read(const char *path, const table_options *options, table *parsed);
void table_free(table *parsed);

// Releases the values, and keeps all else that is known of the columns.
void table_drop_values(table *parsed);

// Gives a table its columns, with room for `capacity` rows, each named by its number.
bool table_create(table *created, size_t width, size_t capacity);

#endif
