// The first records of a file, split by the separator that suits them best.
#ifndef CLI_TABLE_SAMPLE_H
#define CLI_TABLE_SAMPLE_H

#include "table/cell.h"
#include "table/records.h"
#include "table/table.h"

enum { SAMPLE_RECORDS = 400 };

typedef struct {
    position start;
    bool after_gap;                 // an empty row lies above it
    size_t count, filled;           // cells: all, and up to the last that is not empty
    size_t values, numbers, texts;  // cells of each sort, in the columns that hold values
    unsigned char *kinds;           // a cell_kind for each cell
} sampled_record;

typedef struct {
    char separator;
    sampled_record records[SAMPLE_RECORDS];  // without empty rows and comments
    size_t count;
    position comment;  // the last one above the first record; line 0 if there is none
    size_t width;      // of most of the later records
    size_t regular;    // records of that width
    cell_kind *kinds;  // of most of the later cells, for each column
    size_t value_columns, text_columns;
} sample;

sample *take_sample(position start, const table_options *options);
void sample_free(sample *taken);

// A reader that holds the record at a position. Free it.
record_reader reread(const sample *taken, position start);

#endif
