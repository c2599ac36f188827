#include "table/sample.h"

#include "support/memory.h"

// Very long lines are sampled more thinly.
enum { SAMPLE_BYTES = 1 << 18, FEWEST_RECORDS = 16 };

static bool is_value(cell_kind kind) {
    return kind != CELL_MISSING && kind != CELL_TEXT;
}

static void classify(const record_reader *reader, const char *missing, sampled_record *record) {
    const cell_style style = {.missing = missing};
    record->count = reader->count;
    record->filled = filled_width(reader);
    record->kinds = allocate(reader->count, 1);
    for (size_t i = 0; i < reader->count; i++) {
        double value = 0;
        unsigned clues = 0;
        record->kinds[i] = (unsigned char)read_cell(reader->cells[i], &style, &value, &clues);
    }
}

static void read_records(sample *taken, position start, const char *missing) {
    record_reader reader = {.next = start, .separator = taken->separator};
    bool gap = false;
    while (has_records(&reader) && taken->count < SAMPLE_RECORDS) {
        const position before = reader.next;
        const bool enough =
            taken->count >= FEWEST_RECORDS && before.rest.start - start.rest.start > SAMPLE_BYTES;
        if (enough || !read_record(&reader)) {
            break;
        }
        if (!is_filler(&reader)) {
            sampled_record *record = &taken->records[taken->count++];
            *record = (sampled_record){.start = before, .after_gap = gap};
            classify(&reader, missing, record);
        } else if (taken->count == 0 && *before.rest.start == '#') {
            taken->comment = before;
        }
        gap = filled_width(&reader) == 0;
    }
    record_reader_free(&reader);
}

// Titles may fill the first half of the sample, so only the second half has a say.
static size_t usual_width(const sample *taken) {
    size_t width = 0;
    size_t most = 0;
    for (size_t i = taken->count / 2; i < taken->count; i++) {
        size_t votes = 0;
        for (size_t j = taken->count / 2; j < taken->count; j++) {
            votes += taken->records[j].count == taken->records[i].count;
        }
        if (votes > most) {
            most = votes;
            width = taken->records[i].count;
        }
    }
    return width;
}

static cell_kind usual_kind(const sample *taken, size_t index) {
    size_t votes[CELL_KINDS] = {0};
    for (size_t i = taken->count / 2; i < taken->count; i++) {
        if (taken->records[i].count == taken->width) {
            votes[taken->records[i].kinds[index]]++;
        }
    }
    votes[CELL_MISSING] = 0;
    cell_kind usual = CELL_MISSING;
    for (cell_kind kind = CELL_NUMBER; kind < CELL_KINDS; kind++) {
        usual = votes[kind] > votes[usual] ? kind : usual;
    }
    // 10.11.12 alone is a date, but not among cells like 18.00.00
    return usual == CELL_DATE && votes[CELL_CLOCK] > 0 ? CELL_CLOCK : usual;
}

static sample *sample_with(char separator, position start, const char *missing) {
    sample *taken = allocate(1, sizeof *taken);
    taken->separator = separator;
    read_records(taken, start, missing);
    taken->width = usual_width(taken);
    taken->kinds = allocate(taken->width, sizeof *taken->kinds);
    for (size_t i = 0; i < taken->width; i++) {
        taken->kinds[i] = usual_kind(taken, i);
        taken->value_columns += is_value(taken->kinds[i]);
        taken->text_columns += taken->kinds[i] == CELL_TEXT;
    }
    for (sampled_record *each = taken->records; each < taken->records + taken->count; each++) {
        taken->regular += each->count == taken->width;
        for (size_t i = 0; i < smaller(each->count, taken->width); i++) {
            each->values += taken->kinds[i] != CELL_TEXT && is_value(each->kinds[i]);
            each->numbers += taken->kinds[i] != CELL_TEXT && each->kinds[i] == CELL_NUMBER;
            each->texts += is_value(taken->kinds[i]) && each->kinds[i] == CELL_TEXT;
        }
    }
    return taken;
}

void sample_free(sample *taken) {
    for (size_t i = 0; i < taken->count; i++) {
        free(taken->records[i].kinds);
    }
    free(taken->kinds);
    free(taken);
}

record_reader reread(const sample *taken, position start) {
    record_reader reader = {.next = start, .separator = taken->separator};
    if (!read_record(&reader)) {
        reader.count = 0;
    }
    return reader;
}

// Lines like 12,5 are two columns, unless a lone name, a 12 or a 12,05 shows them to be one.
static bool commas_are_decimal(const sample *commas, const sample *whole) {
    if (commas->width != 2 || whole->kinds[0] != CELL_NUMBER) {
        return false;
    }
    bool shown = false;
    for (size_t i = 0; i < smaller(commas->count, whole->count); i++) {
        const sampled_record *record = &commas->records[i];
        if (record->count > 1 && whole->records[i].kinds[0] != CELL_NUMBER) {
            return false;
        }
        record_reader reader = reread(commas, record->start);
        shown |=
            reader.count == 2 && span_length(reader.cells[1]) > 1 && *reader.cells[1].start == '0';
        shown |= record->count == 1 && i + 1 < commas->count && !record[1].after_gap;
        record_reader_free(&reader);
    }
    return shown;
}

enum { TABS, SEMICOLONS, BARS, COMMAS, BLANKS, WHOLE, CANDIDATES };

static size_t best_candidate(sample *const *tried, char decimal) {
    const sample *blanks = tried[BLANKS];
    const sample *commas = tried[COMMAS];
    const bool all_values = blanks->text_columns == 0 && blanks->width > 1;
    for (size_t i = TABS; i < COMMAS; i++) {
        if (tried[i]->width > 1 && tried[i]->value_columns > 0) {
            // columns lined up with tabs and spaces together
            const bool worse = tried[i]->text_columns > 0 || tried[i]->regular < blanks->regular;
            return i == TABS && all_values && worse ? BLANKS : i;
        }
    }
    const bool one_number = tried[WHOLE]->width == 1 && tried[WHOLE]->kinds[0] == CELL_NUMBER;
    if (one_number && (decimal == ',' || commas_are_decimal(commas, tried[WHOLE]))) {
        return WHOLE;
    }
    if (commas->width > 1 && commas->value_columns > 0) {
        return all_values && commas->text_columns > 0 ? BLANKS : COMMAS;
    }
    if (blanks->width > 1 && blanks->value_columns > 0) {
        return BLANKS;
    }
    for (size_t i = TABS; i <= COMMAS; i++) {
        if (tried[i]->width != 1) {
            return i;
        }
    }
    return WHOLE;
}

sample *take_sample(position start, const table_options *options) {
    static const char separators[CANDIDATES] = {'\t',          ';', '|', ',', SEPARATOR_BLANKS,
                                                SEPARATOR_NONE};
    sample *tried[CANDIDATES];
    for (size_t i = 0; i < CANDIDATES; i++) {
        tried[i] = sample_with(separators[i], start, options->missing);
    }
    const size_t best = best_candidate(tried, options->decimal);
    for (size_t i = 0; i < CANDIDATES; i++) {
        if (i != best) {
            sample_free(tried[i]);
        }
    }
    return tried[best];
}
