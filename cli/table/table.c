#include "table/table.h"

#include "support/failure.h"
#include "support/memory.h"

bool table_create(table *created, size_t width, size_t capacity) {
    if (width > MOST_COLUMNS) {
        return fail("it has %zu columns, and the limit is %d; time must run down the rows", width,
                    MOST_COLUMNS);
    }
    *created = (table){.cells = {allocate(width, sizeof(mere_column)), .width = width},
                       .about = allocate(width, sizeof(column_notes)),
                       .values = allocate(capacity, width * sizeof(double))};
    for (size_t i = 0; i < width; i++) {
        created->about[i].name = format_text("%zu", i + 1);
        created->cells.columns[i].values = created->values + i * capacity;
    }
    return true;
}

void table_drop_values(table *parsed) {
    free(parsed->values);
    parsed->values = NULL;
    for (size_t i = 0; i < parsed->cells.width; i++) {
        mere_column *each = &parsed->cells.columns[i];
        for (size_t code = 0; code < each->label_count; code++) {
            free(each->labels[code]);
        }
        free(each->labels);
        free(each->codes);
        free(each->offsets);
        *each = (mere_column){each->name, each->kind, .role = each->role};
    }
}

void table_free(table *parsed) {
    table_drop_values(parsed);
    for (size_t i = 0; i < parsed->cells.width; i++) {
        free(parsed->about[i].name);
        free(parsed->about[i].problem);
    }
    free(parsed->about);
    free(parsed->cells.columns);
    *parsed = (table){0};
}

size_t line_of_row(const table *parsed, size_t row) {
    if (!parsed->separator) {
        return row + 1;
    }
    record_reader reader = {.next = parsed->data, .separator = parsed->separator};
    for (size_t seen = 0; seen <= row && has_records(&reader) && read_record(&reader);) {
        seen += !is_filler(&reader);
    }
    record_reader_free(&reader);
    return reader.line;
}
