#include "table/sequences.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "table/cell.h"
#include "table/records.h"
#include "table/source.h"

#include <ctype.h>
#include <math.h>

enum { UCR_SHORTEST = 12, UCR_SAMPLE = 128, UCR_LARGEST_LABEL = 64, UCR_MOST_TITLES = 4 };

// The next line that is neither blank nor a comment; empty at the end.
static span next_content(position *next) {
    while (span_length(next->rest) > 0) {
        const span line = trimmed(take_line(next));
        if (span_length(line) > 0 && *line.start != '#' && *line.start != '%') {
            return line;
        }
    }
    return next->rest;
}

bool is_ts(span text) {
    skip_prefix(&text, "\xef\xbb\xbf");
    position next = {text, 1};
    span line = next_content(&next);
    return skip_prefix(&line, "@") &&
           is_one_of(next_piece(&line, ' '),
                     "problemName timeStamps missing univariate dimensions "
                     "equalLength seriesLength classLabel targetLabel data");
}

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

static size_t count_pieces(span text, char separator) {
    size_t count = 1;
    for (const char *at = text.start; at < text.end; at++) {
        count += *at == separator;
    }
    return count;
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
        if (span_length(line) > 0 && (!isalpha((unsigned char)*line.start) || is_wide(line))) {
            break;
        }
    }
    return (record_reader){.next = start, .separator = ucr_separator(start)};
}

// As the values are read, so that a typeset minus sign counts.
static bool read_label(span text, double *value) {
    unsigned clues = 0;
    return read_cell(text, &(cell_style){0}, value, &clues) == CELL_NUMBER;
}

// Whether a record is a small whole number and then a long run of measurements. Tables are commoner
// with other separators than tabs, so there the run must be longer.
static bool is_ucr_record(const record_reader *reader, double *label) {
    const size_t shortest = reader->separator == '\t' ? UCR_SHORTEST : 2 * UCR_SHORTEST;
    return reader->count > shortest && read_label(reader->cells[0], label) &&
           *label == floor(*label) && fabs(*label) <= UCR_LARGEST_LABEL;
}

bool is_ucr(span text) {
    skip_prefix(&text, "\xef\xbb\xbf");
    record_reader reader = ucr_reader(text);
    bool alike = true;
    bool rising = true;
    size_t count = 0;
    for (double label = 0, before = -INFINITY;
         alike && count < UCR_SAMPLE && has_records(&reader);) {
        alike = read_record(&reader);
        if (alike && !is_filler(&reader)) {
            alike = is_ucr_record(&reader, &label);
            rising &= label > before;
            before = label;
            count++;
        }
    }
    // a set with one sequence of each class may be sorted, but it is far wider than it is long
    const bool wide = count > 1 && reader.count > 8 * count;
    record_reader_free(&reader);
    return alike && (!rising || wide);
}

// Adds a sequence, and returns the place for its values.
static double *add_sequence(sequence_set *set, size_t rows) {
    set->series = reserve(set->series, &set->capacity, set->count + 1, sizeof *set->series);
    set->series[set->count++] = (mere_series){.rows = rows};
    set->value_count += rows * set->channels;
    set->values = reserve(set->values, &set->value_capacity, set->value_count, sizeof(double));
    return set->values + set->value_count - rows * set->channels;
}

// The archives pad short sequences with missing values.
static bool trim_padding(sequence_set *set, size_t line) {
    mere_series *last = &set->series[set->count - 1];
    size_t gaps = 0;
    while (gaps < last->rows * set->channels && isnan(set->values[set->value_count - 1 - gaps])) {
        gaps++;
    }
    last->rows -= gaps / set->channels;
    set->value_count -= gaps / set->channels * set->channels;
    return last->rows > 0 || fail("line %zu: the sequence has no values", line);
}

// Whole numbers are one label however they are spelled, as in 1 and 1.0000000e+00.
static char *label_of(span text) {
    double value = 0;
    const bool whole = read_label(text, &value) && value == floor(value) && fabs(value) < 1e15;
    return whole && (value < 0 || memchr(text.start, '.', span_length(text)))
               ? format_text("%.0f", value)
               : printable_copy(text);
}

static bool add_label(sequence_set *set, span text, size_t line) {
    // there is a label for every sequence so far, so this doubles the room at each power of two
    if ((set->count & (set->count - 1)) == 0) {
        set->labels = resize(set->labels, 2 * set->count, sizeof *set->labels);
    }
    set->labels[set->count - 1] = label_of(text);
    double value = 0;
    if (set->regression && !parse_number(text, &value)) {
        return fail("line %zu: the target \"%s\" is not a number", line, excerpt_of(text).text);
    }
    return span_length(text) > 0 || fail("line %zu: the label is missing", line);
}

static bool read_value(const sequence_set *set, span text, size_t line, size_t number,
                       double *value) {
    const cell_style style = {.missing = set->missing};
    unsigned clues = 0;
    const cell_kind kind = read_cell(text, &style, value, &clues);
    *value = *value == set->marker ? NAN : *value;
    return kind <= CELL_NUMBER || fail("line %zu, column %zu: \"%s\" is not a number", line, number,
                                       excerpt_of(text).text);
}

// The line that has just been taken from `next`.
static size_t line_before(position next) {
    return next.line - 1;
}

static bool parse_ts_header(position *next, bool *labelled, bool *values) {
    for (;;) {
        span line = next_content(next);
        if (!skip_prefix(&line, "@")) {
            return fail("line %zu: the data starts without @data", line_before(*next));
        }
        const span key = next_piece(&line, ' ');
        span value = line.start ? trimmed(line) : span_of("");
        const bool on = skip_prefix(&value, "true");
        if (is_one_of(key, "data")) {
            return true;
        }
        if (on && is_one_of(key, "timeStamps")) {
            return fail("line %zu: sequences with time stamps cannot be read", line_before(*next));
        }
        *labelled |= on && is_one_of(key, "classLabel targetLabel");
        *values |= on && is_one_of(key, "targetLabel");
    }
}

static bool check_ts_shape(span text, size_t line, size_t channels, size_t rows) {
    for (size_t channel = 0; channel < channels; channel++) {
        const size_t length = count_pieces(next_piece(&text, ':'), ',');
        if (length != rows) {
            return fail("line %zu: channel %zu has %zu values, but channel 1 has %zu", line,
                        channel + 1, length, rows);
        }
    }
    return true;
}

static bool parse_ts_line(span text, size_t line, bool labelled, sequence_set *set) {
    const size_t channels = count_pieces(text, ':') - labelled;
    set->channels = set->count == 0 ? channels : set->channels;
    if (channels == 0) {
        return fail("line %zu: the label is missing", line);
    }
    if (channels != set->channels) {
        return fail("line %zu has %zu channel%s, but the first sequence has %zu", line, channels,
                    plural(channels), set->channels);
    }
    span first = text;
    const size_t rows = count_pieces(next_piece(&first, ':'), ',');
    if (!check_ts_shape(text, line, channels, rows)) {
        return false;
    }
    double *values = add_sequence(set, rows);
    bool ok = true;
    for (size_t channel = 0; channel < channels; channel++) {
        span cells = next_piece(&text, ':');
        for (size_t row = 0; ok && row < rows; row++) {
            ok = read_value(set, trimmed(next_piece(&cells, ',')), line, channel * rows + row + 1,
                            &values[row * channels + channel]);
        }
    }
    return (!labelled || add_label(set, trimmed(text), line)) && ok && trim_padding(set, line);
}

static bool parse_ts(span text, bool as_stated, sequence_set *set) {
    position next = {text, 1};
    bool labelled = false;
    bool values = false;
    bool ok = parse_ts_header(&next, &labelled, &values);
    set->regression |= as_stated && values;
    for (span line; ok && span_length(line = next_content(&next)) > 0;) {
        ok = parse_ts_line(line, line_before(next), labelled, set);
    }
    return ok;
}

static bool parse_ucr_record(const record_reader *reader, sequence_set *set) {
    double *values = add_sequence(set, reader->count - 1);
    bool ok = add_label(set, reader->cells[0], reader->line);
    for (size_t i = 1; ok && i < reader->count; i++) {
        ok = read_value(set, reader->cells[i], reader->line, i + 1, &values[i - 1]);
    }
    return ok && trim_padding(set, reader->line);
}

static bool parse_ucr(span text, sequence_set *set) {
    record_reader reader = ucr_reader(text);
    set->channels = 1;
    bool ok = true;
    while (ok && has_records(&reader)) {
        ok = read_record(&reader) && (is_filler(&reader) || parse_ucr_record(&reader, set));
    }
    record_reader_free(&reader);
    return ok;
}

bool sequences_parse(span bytes, const sequence_options *options, sequence_set *parsed) {
    *parsed =
        (sequence_set){.regression = options->labels == LABELS_VALUES, .missing = options->missing};
    if (!options->missing || !parse_number(span_of(options->missing), &parsed->marker)) {
        parsed->marker = NAN;
    }
    if (!require_text(&bytes) ||
        !(is_ts(bytes) ? parse_ts(bytes, options->labels == LABELS_AS_STATED, parsed)
                       : parse_ucr(bytes, parsed))) {
        return false;
    }
    const double *values = parsed->values;
    for (size_t i = 0; i < parsed->count; i++) {
        parsed->series[i].inputs = values;
        values += parsed->series[i].rows * parsed->channels;
    }
    return parsed->count > 0 || fail("it has no sequences");
}

void sequences_free(sequence_set *parsed) {
    for (size_t i = 0; parsed->labels && i < parsed->count; i++) {
        free(parsed->labels[i]);
    }
    free(parsed->labels);
    free(parsed->series);
    free(parsed->values);
    *parsed = (sequence_set){0};
}
