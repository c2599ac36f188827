// Choosing a table's columns.
#ifndef CLI_TABLE_SELECTION_H
#define CLI_TABLE_SELECTION_H

#include "table/table.h"

// Free it whether or not it was made.
typedef struct {
    size_t count;
    size_t *indices;
    const char **names;  // the table's own; the list ends with NULL
} selection;

// Finds a column by its name, then by a similar name, then by its number from 1.
bool find_column(const table *from, const char *name, size_t *index);
bool has_header(const table *read);

// Selects a list that a user typed: columns, or ranges such as 1-50, with commas between them.
bool select_columns(const table *from, const char *list, selection *chosen);
bool select_named(const table *from, const char *const *names, size_t count, selection *chosen);

// Of the columns that are data, only the numeric ones count.
void select_role(const table *from, mere_column_role role, selection *chosen);

// Selects those, and fails if there are none.
bool select_numeric(const table *from, selection *chosen);

// Refuses a column that holds anything but numbers and gaps.
bool require_numbers(const table *from, const selection *chosen);

void select_also(const table *from, size_t index, selection *chosen);
void selection_copy(const selection *from, selection *copy);
void deselect(selection *chosen, size_t first, size_t count);
void selection_free(selection *chosen);
bool is_selected(const selection *chosen, size_t index);

#endif
