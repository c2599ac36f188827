// Reads a table as the reading options say, and has the library lay out its rows.
#ifndef CLI_SHARED_READING_H
#define CLI_SHARED_READING_H

#include "support/options.h"
#include "table/selection.h"
#include "table/source.h"

// Parses the file, and gives their roles to the columns of --time and --id. `missing` stands in for
// --missing, and may be NULL. Close the file and free the table whether or not this succeeds.
bool open_table(const arguments *given, const char *path, const char *missing, source *file,
                table *read);

// Gives a role to the columns of a list that the user typed. NULL and "none" are empty lists.
bool assign_role(table *read, const char *list, mere_column_role role);

// Prints the library's notes on a table, which are lines of text.
void note_lines(const char *name, const char *notes);

#endif
