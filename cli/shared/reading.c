#include "shared/reading.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"
#include "table/read.h"

static bool is_none(const char *list) {
    return list && strcmp(list, "none") == 0;
}

static bool assign_role(table *read, const char *list, mere_column_role role) {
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

static bool is_calendar(const table *read, const char *name) {
    size_t index = 0;
    return strcmp(name, MERE_CALENDAR) == 0 && !find_column(read, name, &index);
}

bool assign_known(table *read, const char *list) {
    char *columns = allocate(strlen(list) + 2, 1);
    char *end = columns;
    for (span rest = span_of(list); rest.start;) {
        const span piece = next_piece(&rest, ',');
        char *name = printable_copy(trimmed(piece));
        if (is_calendar(read, name)) {
            read->cells.calendar = true;
        } else {
            end += sprintf(end, ",%.*s", (int)span_length(piece), piece.start);
        }
        free(name);
    }
    const bool ok = end == columns || assign_role(read, columns + 1, MERE_ROLE_KNOWN);
    free(columns);
    return ok;
}

bool assign_known_names(table *read, const char *const *names, selection *chosen) {
    size_t count = count_names(names);
    read->cells.calendar = count > 0 && is_calendar(read, names[count - 1]);
    count -= read->cells.calendar;
    const bool ok = select_named(read, names, count, chosen);
    for (size_t i = 0; i < chosen->count; i++) {
        read->cells.columns[chosen->indices[i]].role = MERE_ROLE_KNOWN;
    }
    return ok;
}

// A table of one series need not have the id, nor any other its time under the old name.
static void assign_if_present(table *read, const char *name, mere_column_role role) {
    size_t index = 0;
    if (name && find_column(read, name, &index) &&
        read->cells.columns[index].role == MERE_ROLE_DATA) {
        read->cells.columns[index].role = role;
    }
}

bool open_table(const arguments *given, const char *path, const reading_habits *habits,
                source *file, table *read) {
    const reading_habits usual = habits ? *habits : (reading_habits){0};
    const char *decimal = option_text(given, "decimal");
    const char *time = option_text(given, "time");
    const char *id = option_text(given, "id");
    const table_options options = {
        .missing = option_given(given, "missing") ? option_text(given, "missing") : usual.missing,
        .decimal = (char)(!decimal                        ? '\0'
                          : strcmp(decimal, "comma") == 0 ? ','
                                                          : '.'),
    };
    *read = (table){0};
    if (!source_open(path, file) || !table_parse(file->bytes, &options, read)) {
        return false;
    }
    source_set_aside(file);
    read->cells.no_time = is_none(time ? time : usual.time_name);
    read->cells.no_id = is_none(id);
    read->cells.steps = option_count(given, "steps", 0);
    if (!assign_role(read, time, MERE_ROLE_TIME) || !assign_role(read, id, MERE_ROLE_ID)) {
        return false;
    }
    assign_if_present(read, time || read->cells.no_time ? NULL : usual.time_name, MERE_ROLE_TIME);
    for (size_t i = 0; !id && usual.id_names && usual.id_names[i]; i++) {
        assign_if_present(read, usual.id_names[i], MERE_ROLE_ID);
    }
    return true;
}

void note_lines(const char *name, const char *notes) {
    for (span rest = span_of(notes); rest.start;) {
        const span line = next_piece(&rest, '\n');
        if (span_length(line) > 0) {
            note("%s: %.*s", name, (int)span_length(line), line.start);
        }
    }
}
