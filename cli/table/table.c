#include "table/table.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "table/delimited.h"
#include "table/npy.h"
#include "table/sequences.h"
#include "table/source.h"
#include "table/time_axis.h"

#include <math.h>

bool table_create(table *created, size_t width, size_t capacity) {
    if (width > MOST_COLUMNS) {
        return fail("it has %zu columns, and the limit is %d; time must run down the rows", width,
                    MOST_COLUMNS);
    }
    *created = (table){.width = width, .columns = allocate(width, sizeof(column))};
    double *values = resize(NULL, capacity, width * sizeof *values);
    for (size_t i = 0; i < width; i++) {
        created->columns[i].name = format_text("%zu", i + 1);
        created->columns[i].values = values + i * capacity;
    }
    return true;
}

void table_drop_values(table *parsed) {
    if (parsed->width > 0) {
        free(parsed->columns[0].values);  // the columns share one block
    }
    for (size_t i = 0; i < parsed->width; i++) {
        parsed->columns[i].values = NULL;
    }
}

void table_free(table *parsed) {
    for (size_t i = 0; i < parsed->width; i++) {
        free(parsed->columns[i].name);
        free(parsed->columns[i].problem);
    }
    table_drop_values(parsed);
    free(parsed->columns);
    *parsed = (table){0};
}

static void mark_missing(table *parsed, const char *spelling) {
    double marker = NAN;
    const char *mark = NULL;
    if (!spelling || !parse_decimal(span_of(spelling), &marker, &mark)) {
        return;
    }
    for (column *each = parsed->columns; each < parsed->columns + parsed->width; each++) {
        for (size_t row = 0; each->kind == COLUMN_NUMBERS && !each->is_time && row < parsed->rows;
             row++) {
            if (each->values[row] == marker) {
                each->values[row] = NAN;
                each->missing++;
            }
        }
        each->kind = each->missing == parsed->rows ? COLUMN_EMPTY : each->kind;
    }
}

bool table_parse(span bytes, const table_options *options, table *parsed) {
    *parsed = (table){0};
    if (is_ts(bytes)) {
        return fail("it holds sequences in the .ts format, not a table");
    }
    const bool ok = is_npy(bytes)
                        ? parse_npy(bytes, parsed) && put_in_time_order(parsed, options->time, NULL)
                        : require_text(&bytes) && parse_delimited(bytes, options, parsed);
    if (ok) {
        mark_missing(parsed, options->missing);
    }
    return ok;
}

bool table_read(const char *path, const table_options *options, table *parsed) {
    *parsed = (table){0};
    source file;
    const bool ok = source_open(path, &file) && table_parse(file.bytes, options, parsed);
    source_close(&file);
    return ok || fail_in(source_name(path));
}
