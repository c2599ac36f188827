// The UCR archive's files: a sequence of one channel on each line, after its label. Nothing in one
// says that it is no table, or that it has labels, so both are told from the first column.
#include "table/sequences.h"

#include "internal/names.h"
#include "support/failure.h"
#include "support/memory.h"
#include "table/cell.h"

#include <math.h>
#include <stdio.h>

enum { UCR_SHORTEST = 12, UCR_SAMPLE = 16384, UCR_SMALL_LABEL = 64, UCR_MOST_TITLES = 4 };

// The archive has used tabs, commas and spaces in turn.
static char ucr_separator(position start) {
    const span line = next_content(&start);
    for (const char *separator = "\t;,"; *separator; separator++) {
        if (memchr(line.start, *separator, span_length(line))) {
            return *separator;
        }
    }
    return SEPARATOR_BLANKS;
}

// Whether it has as many cells as a table's header might, with any separator.
static bool is_wide(span line) {
    return count_pieces(line, '\t') + count_pieces(line, ',') + count_pieces(line, ';') >
           UCR_SHORTEST;
}

static bool has_separated_value(span line) {
    for (const char *at = line.start; at + 1 < line.end; at++) {
        if (strchr("\t;,", *at) && (is_digit(at[1]) || strchr("+-.", at[1]))) {
            return true;
        }
    }
    return false;
}

// A reader at the first sequence, past a few lines of title that hold no values.
static record_reader ucr_reader(span text) {
    position start = {text, 1};
    position next = start;
    for (size_t titles = 0; titles <= UCR_MOST_TITLES; titles++) {
        const position before = next;
        span line = next_content(&next);
        while (span_length(line) > 0 && strchr(";,", line.end[-1])) {
            line.end--;  // a spreadsheet pads a title to the table's width
        }
        if (has_separated_value(line)) {
            start = before;
            break;
        }
        if (span_length(line) > 0 && (!is_letter(*line.start) || is_wide(line))) {
            break;
        }
    }
    return (record_reader){.next = start, .separator = ucr_separator(start)};
}

// ---- The first column, beside the second

typedef struct {
    char **cells;  // of the first lines
    size_t count, capacity;
    size_t texts, fractions, gaps;
    double least, most;
    bool rising;
} column_survey;

typedef struct {
    column_survey first, second;
    size_t widest;     // in cells
    size_t fractions;  // among the last cells, should the second column be a constant
    bool table;        // it has what no UCR file has, such as a header or dates
} survey;

static void survey_cell(survey *found, column_survey *column, span text) {
    double value = 0;
    unsigned clues = 0;
    const cell_kind kind = read_cell(text, &(cell_style){0}, &value, &clues);
    found->table |= kind == CELL_DATE || kind == CELL_CLOCK;
    column->texts += kind > CELL_NUMBER;
    column->gaps += kind == CELL_MISSING;
    if (kind == CELL_NUMBER) {
        column->fractions += value != floor(value);
        column->rising &= value > column->most;
        column->least = fmin(column->least, value);
        column->most = fmax(column->most, value);
    }
    column->cells = reserve(column->cells, &column->capacity, column->count + 1, sizeof(char *));
    column->cells[column->count++] = printable_copy(text);
}

static void survey_record(survey *found, const record_reader *reader) {
    const size_t width = larger(filled_width(reader), 1);
    found->widest = larger(found->widest, width);
    survey_cell(found, &found->first, reader->cells[0]);
    survey_cell(found, &found->second, reader->cells[width > 1]);
    double last = 0;
    found->fractions += read_label_number(reader->cells[width - 1], &last) && last != floor(last);
    found->table |= found->second.texts > 0;
}

// It stops at the first sign of a table if `telling` one from sequences.
static survey survey_of(span text, bool telling) {
    record_reader reader = ucr_reader(text);
    const column_survey empty = {.least = INFINITY, .most = -INFINITY, .rising = true};
    survey found = {.first = empty, .second = empty};
    // tables are commoner with other separators than tabs, so there a line must be longer
    const size_t shortest = reader.separator == '\t' ? UCR_SHORTEST : 2 * UCR_SHORTEST;
    while (found.first.count < UCR_SAMPLE && has_records(&reader) && !(telling && found.table)) {
        if (!read_record(&reader)) {
            found.table = true;
            break;
        }
        if (!is_filler(&reader)) {
            survey_record(&found, &reader);
            found.table |= found.first.fractions > 0;
        }
        found.table |= found.first.count >= UCR_SHORTEST && found.widest <= shortest;
    }
    found.table |= found.widest <= shortest;
    record_reader_free(&reader);
    return found;
}

static void survey_free(survey *found) {
    for (size_t i = 0; i < found->first.count; i++) {
        free(found->first.cells[i]);
        free(found->second.cells[i]);
    }
    free(found->first.cells);
    free(found->second.cells);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static size_t count_distinct(column_survey *column) {
    qsort(column->cells, column->count, sizeof *column->cells, compare_texts);
    size_t distinct = 1;
    for (size_t i = 1; i < column->count; i++) {
        distinct += strcmp(column->cells[i], column->cells[i - 1]) != 0;
    }
    return distinct;
}

static ucr_likeness judge(survey *found) {
    column_survey *first = &found->first;
    if (found->table || first->gaps == first->count) {
        return UCR_NO;
    }
    // a count of the rows, unless it is a sorted set with one sequence of each class
    if (first->texts == 0 && first->rising) {
        const bool wide = first->count > 1 && found->widest > 8 * first->count;
        return wide && first->most <= (double)larger(first->count, UCR_SMALL_LABEL) ? UCR_YES
                                                                                    : UCR_NO;
    }
    if (first->texts == 0 && fmax(-first->least, first->most) <= UCR_SMALL_LABEL) {
        return UCR_YES;
    }
    const size_t classes = count_distinct(first);
    if (classes == 1 || classes == first->count) {
        return UCR_NO;
    }
    const bool measured = found->second.fractions + found->fractions > 0;
    const bool numbered = first->texts == 0 && fabs(first->least) <= 1 &&
                          first->most - first->least < 1.25 * (double)classes;
    const bool repeated = 2 * classes <= count_distinct(&found->second);
    if (first->texts > 0 ? 2 * classes <= first->count : numbered && (measured || repeated)) {
        return UCR_YES;
    }
    return repeated || numbered ? UCR_PERHAPS : UCR_NO;
}

ucr_likeness looks_like_ucr(span text) {
    skip_prefix(&text, "\xef\xbb\xbf");
    survey found = survey_of(text, true);
    const ucr_likeness likeness = judge(&found);
    survey_free(&found);
    return likeness;
}

static size_t count_classes(const column_survey *column, const char *const *classes) {
    size_t *indices = allocate(column->count + 1, sizeof *indices);
    if (mere_match_labels(classes, (const char *const *)column->cells, column->count, indices)) {
        out_of_memory(BUFSIZ);
    }
    size_t known = 0;
    for (size_t i = 0; i < column->count; i++) {
        known += classes[indices[i]] != NULL;
    }
    free(indices);
    return known;
}

typedef enum { FIRST_UNSURE, FIRST_VALUE, FIRST_LABEL } first_column;

// By the length that the model was fitted to, or else by whether it is unlike the values.
static first_column tell_first(const survey *found, const sequence_options *options) {
    const column_survey *first = &found->first;
    const bool measured = found->second.fractions + found->fractions > 0;
    const bool known =
        options->classes && 2 * count_classes(first, options->classes) > first->count;
    if (first->texts > 0 || first->gaps == first->count ||
        (options->steps && found->widest == options->steps + 1)) {
        return FIRST_LABEL;
    }
    // values may all start from a number that is also a class, such as 0
    const bool varied = first->least < first->most;
    if (options->steps && found->widest == options->steps) {
        return known && measured && varied && first->fractions == 0 ? FIRST_UNSURE : FIRST_VALUE;
    }
    if (options->classes && first->fractions > 0) {
        return known ? FIRST_LABEL : FIRST_VALUE;
    }
    const bool unlike = first->fractions == 0 && measured;
    return unlike || (known && 2 * count_classes(&found->second, options->classes) <= first->count)
               ? FIRST_LABEL
               : FIRST_UNSURE;
}

static bool find_labels(span text, const sequence_options *options, bool *labelled) {
    const char *stated = options->label_column;
    *labelled = !stated || strcmp(stated, "none") != 0;
    if (stated || !options->fitted) {
        return !stated || !*labelled || strcmp(stated, "1") == 0 ||
               misuse("a line's label comes first, so --label can be only 1 or none");
    }
    survey found = survey_of(text, false);
    const first_column first = tell_first(&found, options);
    survey_free(&found);
    *labelled = first != FIRST_VALUE;
    return first != FIRST_UNSURE || options->labelled ||
           fail("the first column could hold labels or the first values; give --label 1 or "
                "--label none");
}

// ---- Reading

static bool parse_record(const record_reader *reader, bool labelled, sequence_set *set) {
    double *values = add_sequence(set, reader->count - labelled);
    for (size_t i = labelled; i < reader->count; i++) {
        if (!read_sequence_value(set, reader->cells[i], &values[i - labelled])) {
            return fail("line %zu, column %zu: %s", reader->line, i + 1, failure_message());
        }
    }
    return ((!labelled || add_label(set, reader->cells[0])) && trim_padding(set)) ||
           fail("line %zu: %s", reader->line, failure_message());
}

bool parse_ucr(span text, sequence_set *set) {
    record_reader reader = ucr_reader(text);
    set->channels = 1;
    bool labelled = true;
    bool ok = find_labels(text, &set->options, &labelled);
    while (ok && has_records(&reader)) {
        ok = read_record(&reader) && (is_filler(&reader) || parse_record(&reader, labelled, set));
    }
    record_reader_free(&reader);
    return ok;
}
