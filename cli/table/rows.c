#include "table/rows.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"
#include "table/labels.h"

#include <omp.h>

enum { SMALLEST_PIECE = 1 << 20, PIECE_BYTES_PER_COLUMN = 1 << 13, MOST_PIECES = 256 };

// Whole lines that one thread converts, into rows of the table that are set aside for them.
typedef struct {
    position start;
    size_t first_row, capacity, rows;
    tally *tallies;
    label_set *labels;  // for each column
    witness total;      // a word like "Total" in its last row
} piece;

static void witness_cell(witness *seen, size_t line, span cell) {
    if (seen->line == 0) {
        *seen = (witness){line, excerpt_of(cell)};
    }
}

static void note_clues(tally *counted, unsigned clues, size_t line, span cell) {
    counted->clues |= clues;
    if (clues & POINT_IS_DECIMAL) {
        witness_cell(&counted->point, line, cell);
    } else if (clues & COMMA_IS_DECIMAL) {
        witness_cell(&counted->comma, line, cell);
    } else if (clues & (POINT_IS_UNSURE | COMMA_IS_UNSURE)) {
        witness_cell(&counted->unsure, line, cell);
    }
}

static void convert_record(const layout *found, const record_reader *reader, table *parsed,
                           piece *part) {
    const size_t row = part->first_row + part->rows++;
    part->total.line = 0;
    for (size_t i = 0; i < found->width; i++) {
        const span cell = i < reader->count ? reader->cells[i] : span_of("");
        tally *counted = &part->tallies[i];
        const mere_column *column = &parsed->cells.columns[i];
        mere_moment read;
        const cell_kind kind = read_moment(cell, &found->styles[i], &read);
        const unsigned clues = read.clues;
        if (kind != CELL_TEXT || !column->codes) {  // so that text takes no memory there
            column->values[row] = read.time;
        }
        if (read.offset && column->offsets) {
            column->offsets[row] = read.offset;
            counted->offsets = true;
        }
        if (column->codes) {
            // NA is also Namibia, and None a category
            column->codes[row] = label_code(&part->labels[i], cell);
        }
        if (counted->counts[kind]++ == 0) {
            witness_cell(&counted->first[kind], reader->line, cell);
        }
        if (clues & ~counted->clues) {
            note_clues(counted, clues, reader->line, cell);
        }
        if (kind == CELL_TEXT && i == 0 && is_one_of(cell, "total totals sum mean average")) {
            witness_cell(&part->total, reader->line, cell);
        }
    }
}

static bool check_width(const layout *found, const record_reader *reader) {
    if (reader->count >= found->named_width &&
        (reader->count <= found->width || filled_width(reader) <= found->width)) {
        return true;
    }
    const bool lacking = reader->count < found->named_width;
    const size_t count = lacking ? reader->count : filled_width(reader);
    return fail("line %zu, column %zu: the row has %zu cell%s, but the table has %zu column%s",
                reader->line, (lacking ? count : found->width) + 1, count, plural(count),
                found->named_width, plural(found->named_width));
}

static bool convert_piece(const layout *found, table *parsed, piece *part) {
    record_reader reader = {.next = part->start, .separator = found->separator};
    bool ok = true;
    while (ok && has_records(&reader)) {
        ok = read_record(&reader);
        if (ok && !is_filler(&reader) && (ok = check_width(found, &reader))) {
            convert_record(found, &reader, parsed, part);
        }
    }
    record_reader_free(&reader);
    return ok;
}

// Cuts the data at line ends, and returns how many rows all the pieces could hold.
static size_t cut_pieces(const layout *found, piece *pieces, size_t count) {
    const span text = found->data.rest;
    position next = found->data;
    for (size_t i = 0; i < count; i++) {
        const char *start = next.rest.start;
        const char *aim = text.end - span_length(text) / count * (count - 1 - i);
        if (aim > start) {
            next.rest.start = aim;
            take_line(&next);
        }
        pieces[i].start.rest = (span){start, next.rest.start};
    }
#pragma omp parallel for num_threads((int)smaller(count, mere_threads()))
    for (size_t i = 0; i < count; i++) {
        pieces[i].capacity = count_line_ends(pieces[i].start.rest);
    }
    size_t line = found->data.line;
    size_t rows = 0;
    for (piece *part = pieces; part < pieces + count; part++) {
        part->start.line = line;
        part->first_row = rows;
        line += part->capacity;
        // a row takes a byte or more for each cell, however many blank lines there are
        rows += smaller(part->capacity, span_length(part->start.rest) / found->named_width);
    }
    return rows + 1;  // the last line need not end
}

static void keep_first(witness *first, const witness *later) {
    if (first->line == 0) {
        *first = *later;
    }
}

static void add_tally(tally *sum, const tally *later) {
    for (size_t kind = 0; kind < CELL_KINDS; kind++) {
        sum->counts[kind] += later->counts[kind];
        keep_first(&sum->first[kind], &later->first[kind]);
    }
    sum->clues |= later->clues;
    sum->offsets |= later->offsets;
    keep_first(&sum->point, &later->point);
    keep_first(&sum->comma, &later->comma);
    keep_first(&sum->unsure, &later->unsure);
}

// Closes up the pieces of a column, and numbers its labels alike in all of them.
static void join_column(const piece *pieces, size_t count, size_t index, mere_column *column,
                        tally *sum) {
    label_set labels = {0};
    *sum = (tally){0};
    size_t rows = 0;
    for (const piece *part = pieces; part < pieces + count; rows += part++->rows) {
        add_tally(sum, &part->tallies[index]);
        if (rows < part->first_row && part->tallies[index].counts[CELL_TEXT] < part->rows) {
            memmove(column->values + rows, column->values + part->first_row,
                    part->rows * sizeof *column->values);
        }
        if (rows < part->first_row && column->offsets && sum->offsets) {
            memmove(column->offsets + rows, column->offsets + part->first_row,
                    part->rows * sizeof *column->offsets);
        }
        if (column->codes) {
            const label_set *own = &part->labels[index];
            uint32_t *codes = allocate(own->count, sizeof *codes);
            for (size_t code = 0; code < own->count; code++) {
                codes[code] = label_code(&labels, label_text(own, code));
            }
            for (size_t row = 0; row < part->rows; row++) {
                column->codes[rows + row] = codes[column->codes[part->first_row + row]];
            }
            free(codes);
        }
    }
    column->labels = column->codes ? allocate(labels.count, sizeof *column->labels) : NULL;
    for (; column->codes && column->label_count < labels.count; column->label_count++) {
        column->labels[column->label_count] =
            printable_copy(label_text(&labels, column->label_count));
    }
    label_set_free(&labels);
    if (!sum->offsets) {
        free(column->offsets);
        column->offsets = NULL;
    }
}

static bool join_pieces(const piece *pieces, size_t count, table *parsed, tally *tallies) {
    witness total = {0};
    for (size_t i = 0; i < parsed->cells.width; i++) {
        join_column(pieces, count, i, &parsed->cells.columns[i], &tallies[i]);
    }
    for (const piece *part = pieces; part < pieces + count; part++) {
        parsed->cells.rows += part->rows;
        total = part->rows > 0 ? part->total : total;
    }
    return total.line == 0 ||
           fail("line %zu, column 1: \"%s\" starts a summary, not a row of data; remove that line",
                total.line, total.cell.text);
}

static bool read_pieces(const layout *found, size_t count, table *parsed, tally *tallies) {
    piece *pieces = allocate(count, sizeof *pieces);
    table_free(parsed);
    const size_t capacity = cut_pieces(found, pieces, count);
    if (!table_create(parsed, found->width, capacity)) {
        free(pieces);
        return false;
    }
    for (size_t i = 0; i < found->width; i++) {
        mere_column *each = &parsed->cells.columns[i];
        each->codes = found->styles[i].labels ? allocate(capacity, sizeof *each->codes) : NULL;
        each->offsets = found->styles[i].offsets ? allocate(capacity, sizeof *each->offsets) : NULL;
    }
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok)                                      \
    num_threads((int)smaller(count, mere_threads()))
    for (size_t i = 0; i < count; i++) {
        piece part = pieces[i];  // off the cache lines of its neighbours
        part.tallies = allocate(found->width, sizeof(tally));
        part.labels = allocate(found->width, sizeof(label_set));
        ok = ok && convert_piece(found, parsed, &part);
        pieces[i] = part;
        if (omp_get_thread_num() == 0) {
            show_progress("reading", (double)(i + 1) / (double)count);
        }
    }
    ok = ok && join_pieces(pieces, count, parsed, tallies);
    for (size_t i = 0; i < count; i++) {
        for (size_t column = 0; column < found->width; column++) {
            label_set_free(&pieces[i].labels[column]);
        }
        free(pieces[i].labels);
        free(pieces[i].tallies);
    }
    free(pieces);
    return ok;
}

bool read_rows(const layout *found, table *parsed, tally *tallies) {
    const size_t piece_size = larger(SMALLEST_PIECE, found->width * PIECE_BYTES_PER_COLUMN);
    const size_t count = smaller(span_length(found->data.rest) / piece_size, MOST_PIECES);

    // a cut inside a quoted cell fails the piece before it, so only one piece can tell of a fault
    return (count > 1 && read_pieces(found, count, parsed, tallies)) ||
           read_pieces(found, 1, parsed, tallies);
}
