// What one cell of a table holds.
#ifndef CLI_TABLE_CELL_H
#define CLI_TABLE_CELL_H

#include "internal/dates.h"
#include "support/text.h"

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_DATE, CELL_CLOCK, CELL_TEXT, CELL_KINDS } cell_kind;

// What the spelling of a number tells about its column. These share a word with the clues of dates.
enum {
    POINT_IS_DECIMAL = 128,  // 1.5 or 1,234.5
    COMMA_IS_DECIMAL = 256,  // 1,5 or 1.234,5
    POINT_IS_UNSURE = 512,   // 1.234
    COMMA_IS_UNSURE = 1024,  // 1,234
    HAS_HUNDREDS = 2048,     // 987, which would be an odd neighbour for 1.234
    IS_CODE = 4096,          // 007, or more digits than a double holds
};

// How to read what could be read in two ways.
typedef struct {
    char thousands;        // the mark in 1,234 or 1.234 that groups digits; 0 if neither does
    bool month_first;      // 01/02/2024
    bool clock;            // 10.11.12
    bool labels, offsets;  // keep each cell's text too; and each date's offset from UTC
    const char *missing;   // a further spelling of a missing value, or NULL
} cell_style;

// Sets *value, which is NaN for text and for a missing value, and adds to *clues.
cell_kind read_cell(span text, const cell_style *style, double *value, unsigned *clues);

// The same, and a date's offset.
cell_kind read_moment(span text, const cell_style *style, mere_moment *read);

#endif
