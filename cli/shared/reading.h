// Reads a table as the reading options say, and has the library lay out its rows.
#ifndef CLI_SHARED_READING_H
#define CLI_SHARED_READING_H

#include "support/options.h"
#include "table/selection.h"
#include "table/source.h"

// What a model remembers of how its table was read. All may be NULL.
typedef struct {
    const char *missing, *time_name;
    const char *const *id_names;
} reading_habits;

// Parses the file, and gives their roles to the columns of --time and --id. The habits, which may
// be NULL, stand in for options. Close the file and free the table whether or not this succeeds.
bool open_table(const arguments *given, const char *path, const reading_habits *habits,
                source *file, table *read);

// Takes a list that the user typed as the columns known ahead; "calendar" is one too.
bool assign_known(table *read, const char *list);

// The same for a model's names, which end with NULL.
bool assign_known_names(table *read, const char *const *names, selection *chosen);

// Prints the library's notes on a table, which are lines of text.
void note_lines(const char *name, const char *notes);

#endif
