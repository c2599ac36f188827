// Converts the data rows of delimited text, on all threads.
#ifndef CLI_TABLE_ROWS_H
#define CLI_TABLE_ROWS_H

#include "table/layout.h"

// A cell to show in a message.
typedef struct {
    size_t line;  // 0 if there is none
    excerpt cell;
} witness;

// What the cells of one column turned out to be.
typedef struct {
    size_t counts[CELL_KINDS];
    unsigned clues;
    bool offsets;  // some date is not in UTC
    witness first[CELL_KINDS];
    witness point, comma, unsure;  // the first number with each of these clues
} tally;

// Creates the table's columns and fills them, and sets a tally for each.
bool read_rows(const layout *found, table *parsed, tally *tallies);

#endif
