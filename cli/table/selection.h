// Choosing a table's columns, and laying them out for the library.
#ifndef CLI_TABLE_SELECTION_H
#define CLI_TABLE_SELECTION_H

#include "table/table.h"

// Columns that hold nothing but numbers and gaps. Free it whether or not it was made.
typedef struct {
    size_t count;
    size_t *indices;
    const char **names;  // the table's own; the list ends with NULL
} selection;

// Finds a column by its name, then by a similar name, then by its number from 1.
bool find_column(const table *from, const char *name, size_t *index);
bool has_header(const table *read);

// Selects a list that a user typed, with commas between the columns; NULL selects as below.
bool select_columns(const table *from, const char *list, selection *chosen);
bool select_named(const table *from, const char *const *names, size_t count, selection *chosen);

// Selects the numeric columns that are not the time axis.
bool select_numeric(const table *from, selection *chosen);

void selection_copy(const selection *from, selection *copy);
void deselect(selection *chosen, size_t first, size_t count);
void selection_free(selection *chosen);
bool is_selected(const selection *chosen, size_t index);
bool same_selection(const selection *a, const selection *b);
size_t count_missing(const table *from, const selection *chosen);

// A new row-major matrix of the columns.
double *gather(const table *from, const selection *chosen);

#endif
