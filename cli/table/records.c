#include "table/records.h"

#include "support/failure.h"
#include "support/memory.h"

#include <stdint.h>

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

// Moves past the line end at `at`.
static void finish_line(position *next, const char *at) {
    const char *end = next->rest.end;
    at += at + 1 < end && at[0] == '\r' && at[1] == '\n';
    next->rest.start = at + (at < end);
    next->line++;
}

// Has the top bit set in the first byte of `word` that is c, and in no byte before it.
static uint64_t bytes_equal(uint64_t word, char c) {
    const uint64_t ones = UINT64_MAX / 0xff;
    const uint64_t difference = word ^ (ones * (unsigned char)c);
    return (difference - ones) & ~difference & (ones << 7);
}

// Finds the first line end, `a` or `b`, eight bytes at a time.
static inline const char *find_stop(const char *at, const char *end, char a, char b) {
    for (; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && end - at >= 8; at += 8) {
        uint64_t word = 0;
        memcpy(&word, at, sizeof word);
        const uint64_t found = bytes_equal(word, '\n') | bytes_equal(word, '\r') |
                               bytes_equal(word, a) | bytes_equal(word, b);
        if (found) {
            return at + __builtin_ctzll(found) / 8;
        }
    }
    while (at < end && !is_line_end(*at) && *at != a && *at != b) {
        at++;
    }
    return at;
}

span take_line(position *next) {
    const span line = {next->rest.start, find_stop(next->rest.start, next->rest.end, '\n', '\n')};
    finish_line(next, line.end);
    return line;
}

size_t count_line_ends(span text) {
    const size_t size = span_length(text);
    size_t count = size > 0 && is_line_end(text.end[-1]);

    // blocks short enough to be counted in byte-wide vector lanes
    for (size_t first = 0; first + 1 < size; first += 224) {
        const char *block = text.start + first;
        const size_t length = smaller(224, size - 1 - first);
        unsigned char found = 0;
        for (size_t i = 0; i < length; i++) {
            found += (block[i] == '\n') | ((block[i] == '\r') & (block[i + 1] != '\n'));
        }
        count += found;
    }
    return count;
}

// Past the limit, cells are only counted.
static inline void add_cell(record_reader *reader, span cell) {
    if (reader->count < MOST_CELLS) {
        if (reader->count == reader->capacity) {
            reader->cells =
                reserve(reader->cells, &reader->capacity, reader->count + 1, sizeof(span));
        }
        reader->cells[reader->count] = cell;
    }
    reader->count++;
}

// Splits a line where it lies. Gives up on a cell that is in quotes, unless they are mere wrapping.
static bool split_in_place(record_reader *reader) {
    const bool by_blanks = reader->separator == SEPARATOR_BLANKS;
    const char other = (char)(by_blanks ? '\t' : reader->separator);
    const char *end = reader->next.rest.end;
    for (const char *at = reader->next.rest.start;; at++) {
        const char *stop = find_stop(at, end, reader->separator, other);
        const bool last = stop == end || is_line_end(*stop);
        span cell = trimmed((span){at, stop});
        if (cell.start < cell.end && *cell.start == '"') {
            if (memchr(cell.start + 1, '"', span_length(cell) - 1) != cell.end - 1) {
                return false;
            }
            reader->quoted = true;
            add_cell(reader, trimmed((span){cell.start + 1, cell.end - 1}));
        } else if (cell.start < cell.end || !(by_blanks || (last && reader->count == 0))) {
            add_cell(reader, cell);
        }
        if (last) {
            finish_line(&reader->next, stop);
            return true;
        }
        at = stop;
    }
}

// Keeps the cells that libcsv unquotes one after another, each after its length.
static void keep_cell(void *text, size_t length, void *context) {
    record_reader *reader = context;
    if (!text && reader->separator == SEPARATOR_BLANKS) {
        return;
    }
    const size_t size = reader->unquoted_size + sizeof length + length;
    reader->unquoted = reserve(reader->unquoted, &reader->unquoted_capacity, size, 1);
    memcpy(reader->unquoted + reader->unquoted_size, &length, sizeof length);
    if (text) {
        memcpy(reader->unquoted + size - length, text, length);
    }
    reader->unquoted_size = size;
}

static void end_record(int terminator, void *context) {
    (void)terminator;
    ((record_reader *)context)->record_ended = true;
}

static bool split_quoted(record_reader *reader) {
    struct csv_parser *parser = &reader->parser;
    if (!reader->parser_ready) {
        reader->parser_ready = csv_init(parser, CSV_EMPTY_IS_NULL) == 0;
        csv_set_delim(parser, (unsigned char)reader->separator);
    }
    reader->quoted = true;
    reader->record_ended = false;
    reader->count = reader->unquoted_size = 0;
    while (!reader->record_ended && has_records(reader)) {
        const span line = take_line(&reader->next);
        csv_set_blk_size(parser, larger(csv_get_buffer_size(parser), 128));  // so that it doubles
        csv_parse(parser, line.start, span_length(line), keep_cell, end_record, reader);
        csv_parse(parser, "\n", 1, keep_cell, end_record, reader);
        if (csv_error(parser) != CSV_SUCCESS) {
            out_of_memory((double)csv_get_buffer_size(parser));
        }
    }
    for (size_t at = 0, length = 0; at < reader->unquoted_size; at += sizeof length + length) {
        memcpy(&length, reader->unquoted + at, sizeof length);
        const char *text = reader->unquoted + at + sizeof length;
        add_cell(reader, trimmed((span){text, text + length}));
    }
    return reader->record_ended ||
           fail("line %zu, column %zu: a quote is never closed", reader->line, reader->count + 1);
}

bool read_record(record_reader *reader) {
    reader->line = reader->next.line;
    reader->count = 0;
    reader->quoted = false;
    if (!split_in_place(reader) && !split_quoted(reader)) {
        return false;
    }
    return reader->count <= MOST_CELLS || fail("line %zu has %zu cells, and the limit is %d",
                                               reader->line, reader->count, MOST_CELLS);
}

void record_reader_free(record_reader *reader) {
    if (reader->parser_ready) {
        csv_free(&reader->parser);
    }
    free(reader->cells);
    free(reader->unquoted);
}

size_t filled_width(const record_reader *reader) {
    size_t width = reader->count;
    while (width > 0 && span_length(reader->cells[width - 1]) == 0) {
        width--;
    }
    return width;
}

bool is_filler(const record_reader *reader) {
    if (filled_width(reader) == 0) {
        return !(reader->count == 1 && reader->quoted);  // "" is how one column spells a gap
    }
    span first = reader->cells[0];
    if (span_length(first) == 0 || reader->quoted) {
        return false;
    }
    if (*first.start == '#') {
        // not #N/A, #DIV/0! or #12, which are cells
        const bool error = first.end[-1] == '!' || first.end[-1] == '?' || is_one_of(first, "#N/A");
        return span_length(first) == 1 || is_blank(first.start[1]) ||
               !(error || is_digit(first.start[1]));
    }
    return *first.start == '`' && skip_prefix(&first, "```");
}
