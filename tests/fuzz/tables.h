// What the fuzzers of delimited text and of .npy files do with an input.
#ifndef TESTS_FUZZ_TABLES_H
#define TESTS_FUZZ_TABLES_H

#include "fuzz.h"
#include "table/table.h"

#include <math.h>

static inline void check_column(const column *each, size_t rows) {
    require(each->missing <= rows, "more gaps than rows");
    for (size_t row = 0; each->kind == COLUMN_NUMBERS && !each->problem && row < rows; row++) {
        require(!isinf(each->values[row]), "an infinite value in a sound column");
    }
}

// The length chooses the options.
static inline void try_table(span bytes) {
    static const char *const missing[] = {NULL, "-200", "err"};
    static const char *const time[] = {NULL, NULL, NULL, NULL, "1", "t", "none"};
    static const char decimal[] = {0, 0, 0, ',', '.'};
    const size_t size = span_length(bytes);
    const table_options options = {
        .missing = missing[size % 3], .decimal = decimal[size % 5], .time = time[size % 7]};
    table parsed;
    if (table_parse(bytes, &options, &parsed)) {
        for (size_t i = 0; i < parsed.width; i++) {
            check_column(&parsed.columns[i], parsed.rows);
        }
    }
    table_free(&parsed);
}

#endif
