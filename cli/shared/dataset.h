// A DATA operand: its table, the columns in use, and their values as the library takes them.
#ifndef CLI_SHARED_DATASET_H
#define CLI_SHARED_DATASET_H

#include "mere.h"
#include "support/options.h"
#include "table/selection.h"

// Reads a table as the reading options say, and notes any change to the order of its rows.
// `missing` stands in for --missing, and may be NULL.
bool read_table(const arguments *given, const char *path, const char *missing, table *read);

#endif
