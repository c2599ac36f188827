#include "table/layout.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "table/sample.h"

static bool is_clean_data(const sample *taken, const sampled_record *record) {
    return record->count >= taken->width && record->texts == 0 && record->numbers > 0;
}

static bool is_names(const sample *taken, const sampled_record *record) {
    return record->count >= taken->width && record->values == 0 && record->texts > 0;
}

static bool has_dates(const sample *taken) {
    bool found = false;
    for (size_t i = 0; i < taken->width; i++) {
        found |= taken->kinds[i] == CELL_DATE;
    }
    return found;
}

// pandas heads unnamed columns 0, 1, 2, after an empty cell if it writes its index.
static bool is_numbered_header(const sample *taken) {
    record_reader first = reread(taken, taken->records[0].start);
    const size_t skipped = first.count > 0 && span_length(first.cells[0]) == 0;
    bool numbered = first.count > 1 && taken->count > 1;
    for (size_t i = skipped; numbered && i < first.count; i++) {
        double value = 0;
        numbered = parse_number(first.cells[i], &value) && value == (double)(i - skipped) &&
                   !memchr(first.cells[i].start, '.', span_length(first.cells[i]));
    }
    record_reader_free(&first);
    if (!numbered || skipped) {
        return numbered;
    }
    record_reader second = reread(taken, taken->records[1].start);
    for (size_t i = 0; i < second.count; i++) {
        numbered &= memchr(second.cells[i].start, '.', span_length(second.cells[i])) != NULL;
    }
    record_reader_free(&second);
    return numbered;
}

static size_t first_data_record(const sample *taken) {
    const sampled_record *records = taken->records;
    if (is_numbered_header(taken)) {
        return 1;
    }
    size_t clean = 0;
    while (clean < taken->count && !is_clean_data(taken, &records[clean])) {
        clean++;
    }
    if (clean == taken->count) {
        return 1;
    }

    // damaged rows and rows of missing values just above are data too, and must not pass as titles
    size_t first = clean;
    while (first > 0 && (records[first - 1].values > 0 || records[first - 1].texts == 0)) {
        first--;
    }
    if (first > 0 && is_names(taken, &records[first - 1])) {
        // a row of dashes, without even a date, stands for units
        return first + (first < clean && records[first].values == 0 && has_dates(taken));
    }
    while (clean > first && records[clean - 1].texts == 0 && !records[clean].after_gap) {
        clean--;
    }
    return clean;
}

static bool is_unit(span cell) {
    return span_length(cell) == 0 || *cell.start == '(' || *cell.start == '[' ||
           skip_prefix(&cell, "°") || skip_prefix(&cell, "deg") || skip_prefix(&cell, "yyyy") ||
           memchr(cell.start, '/', span_length(cell)) ||
           is_one_of(cell, "- % unit units count s ms sec min h m mm cm km g kg V mV A mA W kW MW "
                           "kWh MWh Pa hPa kPa bar C F K Hz ppm ppb USD EUR UTC");
}

// Whether a row under a full row of names gives their units.
static bool is_units_row(const sample *taken, const sampled_record *record) {
    if (record == taken->records || record->after_gap || !is_names(taken, record - 1) ||
        record[-1].texts < taken->value_columns) {
        return false;
    }
    record_reader reader = reread(taken, record->start);
    size_t units = 0;
    for (size_t i = 0; i < smaller(reader.count, taken->width); i++) {
        units += taken->kinds[i] == CELL_NUMBER && is_unit(reader.cells[i]);
    }
    record_reader_free(&reader);
    return units > 0 && 2 * units + 1 >= taken->value_columns;
}

// A header may leave out the name of R's row names, or give one name to "date time". Gives the
// column that has no name, or SIZE_MAX.
static size_t unnamed_column(const sample *taken, size_t names, position data) {
    const bool blanks = taken->separator == SEPARATOR_BLANKS || taken->separator == '\t';
    if (!blanks || names + 1 != taken->width || names == 0) {
        return SIZE_MAX;
    }
    if (taken->kinds[0] == CELL_DATE && taken->kinds[1] == CELL_CLOCK) {
        return 1;
    }
    record_reader reader = reread(taken, data);
    const bool row_names = reader.count > 0 && is_one_of(reader.cells[0], "0 1");
    record_reader_free(&reader);
    return row_names ? 0 : SIZE_MAX;
}

static size_t needed_width(const sample *taken) {
    size_t width = taken->width;
    while (width > 1 && taken->kinds[width - 1] == CELL_MISSING) {
        width--;
    }
    return width;
}

static void set_width(layout *found, size_t width) {
    found->width = width;
    found->names = allocate(width, sizeof *found->names);
    found->styles = allocate(width, sizeof *found->styles);
}

static char *name_in(span cell) {
    char *name = printable_copy(cell);
    if (!is_digits(name)) {
        return name;
    }
    char *quoted = format_text("'%s'", name);
    free(name);
    return quoted;
}

// Takes the names from the line at `start`. A line of another width is a title; where it could not
// well be one, it is still the header, and the first row will be refused for not matching it.
static void read_names(const sample *taken, position start, bool may_be_title, layout *found) {
    record_reader reader = reread(taken, start);
    const size_t names = filled_width(&reader);
    const size_t gap = unnamed_column(taken, names, found->data);
    const size_t width = names + (gap <= names);
    const bool fits = width >= needed_width(taken) && width <= taken->width;
    if (fits || (!may_be_title && names > 1) || (names > 0 && reader.count == taken->width)) {
        set_width(found, width >= needed_width(taken) || reader.count == taken->width
                             ? larger(width, taken->width)
                             : width);
        found->named_width = width;
        for (size_t i = 0; i < names; i++) {
            if (span_length(reader.cells[i]) > 0) {
                found->names[i + (i >= gap)] = name_in(reader.cells[i]);
            }
        }
    }
    record_reader_free(&reader);
}

static void find_header(const sample *taken, size_t first, layout *found) {
    if (first > 0) {
        const sampled_record *header = &taken->records[first - 1];
        header -= is_units_row(taken, header);
        const bool may_be_title =
            taken->records[first].after_gap || taken->separator == SEPARATOR_BLANKS;
        read_names(taken, header->start, may_be_title, found);
    } else if (taken->comment.line > 0) {
        // as NumPy and gnuplot write their headers
        position names = taken->comment;
        names.rest.start++;
        read_names(taken, names, true, found);
    }
    if (!found->names) {
        set_width(found, taken->width);
        found->named_width = needed_width(taken);
    }
}

// Finds out why a file gave no sample of data.
static bool explain_no_data(const sample *taken, position start) {
    record_reader reader = {.next = start, .separator = taken->separator};
    bool readable = true;
    while (readable && has_records(&reader)) {
        readable = read_record(&reader);
    }
    record_reader_free(&reader);
    return readable && fail("it has no rows of data");
}

bool find_layout(span text, const table_options *options, layout *found) {
    position start = {text, 1};
    if (skip_prefix(&text, "sep=")) {
        take_line(&start);
    }
    sample *taken = take_sample(start, options);
    *found = (layout){.separator = taken->separator};
    const size_t first = taken->count > 0 ? first_data_record(taken) : 0;
    const bool ok = first < taken->count || explain_no_data(taken, start);
    if (ok) {
        found->data = taken->records[first].start;
        find_header(taken, first, found);
    }
    for (size_t i = 0; i < found->width; i++) {
        found->styles[i].missing = options->missing;
        const cell_kind kind = i < taken->width ? taken->kinds[i] : CELL_MISSING;
        found->styles[i].clock = kind == CELL_CLOCK;
        found->styles[i].offsets = kind == CELL_DATE;
        found->styles[i].labels = kind == CELL_TEXT;
    }
    sample_free(taken);
    return ok;
}

void layout_free(layout *found) {
    for (size_t i = 0; i < found->width; i++) {
        free(found->names[i]);
    }
    free(found->names);
    free(found->styles);
}
