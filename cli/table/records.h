// Splits delimited text into records and cells, and knows which line it is on.
#ifndef CLI_TABLE_RECORDS_H
#define CLI_TABLE_RECORDS_H

#include "support/text.h"

#include <csv.h>

enum {
    MOST_CELLS = 1000000,
    SEPARATOR_BLANKS = ' ',  // any run of spaces and tabs
    SEPARATOR_NONE = 0x1f,   // one column
};

typedef struct {
    span rest;
    size_t line;  // of the start of `rest`, from 1
} position;

// Set `next` and `separator`, and leave the rest zero.
typedef struct {
    position next;
    char separator;

    size_t line;  // where the latest record starts
    span *cells;  // trimmed and unquoted; they last until the next record is read
    size_t count;
    bool quoted;

    size_t capacity;
    struct csv_parser parser;
    bool parser_ready, record_ended;
    char *unquoted;
    size_t unquoted_size, unquoted_capacity;
} record_reader;

static inline bool has_records(const record_reader *reader) {
    return reader->next.rest.start < reader->next.rest.end;
}

// Reads the next record. A blank line has no cells.
bool read_record(record_reader *reader);
void record_reader_free(record_reader *reader);

// The number of cells up to the last that is not empty.
size_t filled_width(const record_reader *reader);

// Whether the record is an empty row, or a line that starts with "#" or a Markdown fence.
bool is_filler(const record_reader *reader);

// Takes one line, without its end, which may be LF, CRLF or CR.
span take_line(position *next);
size_t count_line_ends(span text);

#endif
