// What the fuzzers of delimited text and of .npy files do with an input.
#ifndef TESTS_FUZZ_TABLES_H
#define TESTS_FUZZ_TABLES_H

#include "fuzz.h"
#include "table/read.h"

#include <math.h>

static inline void check_column(const table *parsed, size_t index) {
    const mere_column *each = &parsed->cells.columns[index];
    const bool sound = each->kind == MERE_COLUMN_NUMBERS && !parsed->about[index].problem;
    for (size_t row = 0; sound && row < parsed->cells.rows; row++) {
        require(!isinf(each->values[row]), "an infinite value in a sound column");
    }
}

// Takes the last column as known ahead, and asks for the times after each series.
static inline void check_series(const table *parsed, mere_arranged *arranged) {
    const size_t last = parsed->cells.width - 1;
    const mere_selection chosen = {&last, .known = &last, .input_count = 1, .known_count = 1,
                                   .input_names = (const char *const[]){"a", "b", NULL}};
    const bool filled = mere_arranged_fill(arranged, &parsed->cells, &chosen) == MERE_OK;
    for (size_t s = 0; filled && s < arranged->data.count; s++) {
        const size_t rows = arranged->data.series[s].rows;
        require(rows > 0 && rows <= 5 * parsed->cells.rows + 400, "a series dwarfs its table");
        char text[MERE_DATE_SIZE];
        mere_format_date(mere_arranged_time(arranged, s, rows + 40), arranged->time.form, text);
    }
}

// The length chooses the options.
static inline void try_table(span bytes) {
    static const char *const missing[] = {NULL, "-200", "err"};
    static const mere_column_role roles[7] = {MERE_ROLE_TIME, MERE_ROLE_ID};
    static const char decimal[] = {0, 0, 0, ',', '.'};
    const size_t size = span_length(bytes);
    const table_options options = {.missing = missing[size % 3], .decimal = decimal[size % 5]};
    table parsed;
    mere_arranged *arranged = NULL;
    if (table_parse(bytes, &options, &parsed)) {
        for (size_t i = 0; i < parsed.cells.width; i++) {
            check_column(&parsed, i);
        }
        parsed.cells.columns[0].role = roles[size % 7];
        parsed.cells.seek_calendar = true;
        parsed.cells.calendar = size % 11 == 0;
        if (table_arrange(&parsed, &arranged)) {
            check_series(&parsed, arranged);
        }
    }
    mere_arranged_free(arranged);
    table_free(&parsed);
}

#endif
