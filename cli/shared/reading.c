#include "shared/reading.h"

#include "support/failure.h"
#include "support/terminal.h"
#include "table/read.h"

static bool is_none(const char *list) {
    return list && strcmp(list, "none") == 0;
}

bool assign_role(table *read, const char *list, mere_column_role role) {
    selection chosen = {0};
    bool ok = !list || is_none(list) || select_columns(read, list, &chosen);
    for (size_t i = 0; ok && i < chosen.count; i++) {
        mere_column *each = &read->cells.columns[chosen.indices[i]];
        ok = each->role == MERE_ROLE_DATA ||
             misuse("column %s can be only one of --time, --id and --known", chosen.names[i]);
        each->role = role;
    }
    ok = ok && (role != MERE_ROLE_TIME || chosen.count <= 1 ||
                misuse("--time takes one column; for a date in parts, name that of the years"));
    selection_free(&chosen);
    return ok;
}

bool open_table(const arguments *given, const char *path, const char *missing, source *file,
                table *read) {
    const char *decimal = option_text(given, "decimal");
    const char *time = option_text(given, "time");
    const char *id = option_text(given, "id");
    const table_options options = {
        .missing = option_given(given, "missing") ? option_text(given, "missing") : missing,
        .decimal = (char)(!decimal                        ? '\0'
                          : strcmp(decimal, "comma") == 0 ? ','
                                                          : '.'),
    };
    *read = (table){0};
    if (!source_open(path, file) || !table_parse(file->bytes, &options, read)) {
        return false;
    }
    read->cells.no_time = is_none(time);
    read->cells.no_id = is_none(id);
    return assign_role(read, time, MERE_ROLE_TIME) && assign_role(read, id, MERE_ROLE_ID);
}

void note_lines(const char *name, const char *notes) {
    for (span rest = span_of(notes); rest.start;) {
        const span line = next_piece(&rest, '\n');
        if (span_length(line) > 0) {
            note("%s: %.*s", name, (int)span_length(line), line.start);
        }
    }
}
