#include "shared/dataset.h"

#include "support/terminal.h"
#include "table/source.h"

bool read_table(const arguments *given, const char *path, const char *missing, table *read) {
    const char *decimal = option_text(given, "decimal");
    const table_options options = {
        .missing = option_given(given, "missing") ? option_text(given, "missing") : missing,
        .decimal = (char)(!decimal                        ? '\0'
                          : strcmp(decimal, "comma") == 0 ? ','
                                                          : '.'),
        .time = option_text(given, "time"),
    };
    if (!table_read(path, &options, read)) {
        return false;
    }
    if (read->order != ORDER_KEPT) {
        note("%s %s; its rows are taken in time order", source_name(path),
             read->order == ORDER_REVERSED ? "has the newest row first" : "is not sorted");
    }
    if (read->unread_time) {
        note("%s: the times in column %s are in no known spelling; the first row is taken as the "
             "oldest",
             source_name(path), read->unread_time->name);
    }
    return true;
}
